package dev.ladle.extractor.source;

import dev.failsafe.RateLimiter;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Holds the threads that share it to a rate of rows. */
public final class Throttle {
  private final @Nullable RateLimiter<Object> limiter;

  public Throttle(double rowsPerSecond) {
    limiter =
        rowsPerSecond == 0
            ? null
            : RateLimiter.smoothBuilder(Duration.ofNanos((long) Math.ceil(1e9 / rowsPerSecond)))
                .build();
  }

  /** Waits until these rows are due, or the thread is interrupted. */
  public void pass(long rows) {
    if (limiter != null && rows > 0) {
      LockSupport.parkNanos(
          limiter.reservePermits((int) Math.min(Integer.MAX_VALUE, rows)).toNanos());
    }
  }
}
