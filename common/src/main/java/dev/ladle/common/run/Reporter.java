package dev.ladle.common.run;

import com.google.errorprone.annotations.FormatMethod;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Where a run tells its operator what is happening. Safe to call from any thread. */
public interface Reporter {

  Reporter NONE =
      new Reporter() {
        @Override
        public void notice(String message) {}

        @Override
        public void warning(Warning kind, String message) {}

        @Override
        public Progress progress(String phase, long expectedRows) {
          return rows -> {};
        }
      };

  void notice(String message);

  void warning(Warning kind, String message);

  @FormatMethod
  default void notice(String format, @Nullable Object... values) {
    notice(String.format(Locale.ROOT, format, values));
  }

  @FormatMethod
  default void warning(Warning kind, String format, @Nullable Object... values) {
    warning(kind, String.format(Locale.ROOT, format, values));
  }

  /** Returns a reporter that starts each message with this, such as a table's name. */
  default Reporter prefixed(String prefix) {
    Reporter all = this;
    return new Reporter() {
      @Override
      public void notice(String message) {
        all.notice(prefix + message);
      }

      @Override
      public void warning(Warning kind, String message) {
        all.warning(kind, prefix + message);
      }

      @Override
      public Progress progress(String phase, long expectedRows) {
        return all.progress(phase, expectedRows);
      }
    };
  }

  /** True if a person is watching, and not a log. */
  default boolean isInteractive() {
    return false;
  }

  /** Is called before a line goes to standard output, which may be the same terminal. */
  default void makeRoom() {}

  /** Starts a phase. {@code expectedRows} is an estimate. */
  Progress progress(String phase, long expectedRows);

  /** One phase of a run. */
  interface Progress extends AutoCloseable {
    void advance(long rows);

    /** Says what is going on, where there is room for that. */
    default void show(String detail) {}

    @Override
    default void close() {}
  }
}
