package dev.ladle.run;

/** Where a run tells its operator what is happening. Safe to call from any thread. */
public interface Reporter {
  /** Reports nothing. */
  Reporter NONE =
      new Reporter() {
        @Override
        public void notice(String message) {}

        @Override
        public void warning(String message) {}

        @Override
        public Progress progress(String phase, long expectedRows) {
          return rows -> {};
        }
      };

  void notice(String message);

  void warning(String message);

  /** Starts a phase. {@code expectedRows} is an estimate. */
  Progress progress(String phase, long expectedRows);

  /** One phase of a run. */
  interface Progress extends AutoCloseable {
    void advance(long rows);

    @Override
    default void close() {}
  }
}
