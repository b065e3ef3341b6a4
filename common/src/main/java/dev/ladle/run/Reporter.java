package dev.ladle.run;

/** Where a run tells its operator what is happening. Safe to call from any thread. */
public interface Reporter {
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
