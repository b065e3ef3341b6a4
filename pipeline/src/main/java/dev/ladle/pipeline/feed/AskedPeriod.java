package dev.ladle.pipeline.feed;

import static java.util.Objects.requireNonNullElse;

import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.run.Problem;
import dev.ladle.common.run.UsageException;
import java.time.LocalDateTime;
import org.jspecify.annotations.Nullable;

/**
 * A day or an hour as the user names it.
 *
 * @param fixed null for today or yesterday
 */
public record AskedPeriod(@Nullable SyncPeriod fixed, int daysBack) {
  public static final AskedPeriod TODAY = new AskedPeriod(null, 0);
  public static final AskedPeriod YESTERDAY = new AskedPeriod(null, 1);

  public static AskedPeriod of(SyncPeriod period) {
    return new AskedPeriod(period, 0);
  }

  /** In a table of hours, a day stands for its first hour. */
  public SyncPeriod first(LocalDateTime now, boolean hourly) {
    SyncPeriod period =
        requireNonNullElse(fixed, SyncPeriod.of(now.toLocalDate().minusDays(daysBack)));
    if (period.isHour() && !hourly) {
      throw new UsageException("%s is an hour, and the table is kept by day.", period)
          .as(Problem.HOUR_OF_DAILY_TABLE);
    }
    return SyncPeriod.containing(period.start(), hourly);
  }

  /** In a table of hours, a day stands for its last hour that has begun. */
  public SyncPeriod last(LocalDateTime now, boolean hourly) {
    SyncPeriod first = first(now, hourly);
    if (!hourly || (fixed != null && fixed.isHour())) {
      return first;
    }
    return first.day().equals(now.toLocalDate())
        ? SyncPeriod.containing(now, true)
        : first.plus(23);
  }
}
