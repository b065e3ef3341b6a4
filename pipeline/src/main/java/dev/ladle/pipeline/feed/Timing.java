package dev.ladle.pipeline.feed;

import java.time.Duration;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/**
 * Which periods to read.
 *
 * @param last null for the latest that has ended
 * @param first set to fill in a past range of the append mode
 * @param hourly null to follow the latest partition
 * @param zone null for that of the latest snapshot, or else the server's
 */
public record Timing(
    @Nullable AskedPeriod last,
    @Nullable AskedPeriod first,
    @Nullable Boolean hourly,
    @Nullable ZoneId zone,
    Duration lookback,
    boolean force,
    boolean full) {
  public Timing between(@Nullable AskedPeriod from, @Nullable AskedPeriod to) {
    return new Timing(to, from, hourly, zone, lookback, force, full);
  }

  public Timing plain() {
    return new Timing(last, first, hourly, zone, lookback, false, false);
  }
}
