package dev.ladle.pipeline.source;

import dev.ladle.tables.manifest.Audit;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/**
 * One run's chance to audit a table.
 *
 * @param before how far earlier runs have come
 * @param day the day whose turn it would take
 * @param forced whether it takes one even if that day has had its own
 */
public record AuditRequest(
    AuditShare share, Audit before, LocalDate day, Instant at, boolean forced) {
  // A turn is rounded up to whole buckets, so only one of many shares shows that the table has
  // none.
  private static final int SHARES_OF_A_LONG_TURN = 3;

  /**
   * A table that cannot be divided is compared whole, and then rests for as many days as that stood
   * for.
   */
  public boolean isDue(long rows) {
    if (share.isOff()) {
      return false;
    }
    Audit.Turn last = before.last().orElse(null);
    if (last == null || forced) {
      return true;
    }
    long shares = last.rows() / Math.max(share.of(rows), AuditShare.WHOLE_UP_TO);
    return Math.abs(ChronoUnit.DAYS.between(last.day(), day))
        >= (shares < SHARES_OF_A_LONG_TURN ? 1 : shares);
  }

  public Audit.Turn turn(long rows, Audit.@Nullable Place next) {
    return new Audit.Turn(at, day, rows, next);
  }
}
