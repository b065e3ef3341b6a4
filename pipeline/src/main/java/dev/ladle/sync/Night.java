package dev.ladle.sync;

import dev.ladle.extract.CheckColumns;
import dev.ladle.extract.Selection;
import dev.ladle.mysql.Sql;
import dev.ladle.mysql.Zone;
import dev.ladle.table.Shard;
import java.time.Instant;
import java.time.LocalDate;
import org.jspecify.annotations.Nullable;

/**
 * One day's work.
 *
 * @param open whether the day has yet to end
 * @param from where the window starts; null if there is none
 * @param completeUntil every change stamped before this will have been read
 * @param heldBackBy why that is earlier than the day's end and the clock
 * @param wholeTable whether the snapshot gets every row, whatever the increment gets
 */
public record Night(
    LocalDate day,
    boolean open,
    Zone.@Nullable Moment from,
    Zone.Moment to,
    Instant completeUntil,
    @Nullable String heldBackBy,
    boolean wholeTable) {
  Night readingWholeTable() {
    return new Night(day, open, from, to, completeUntil, heldBackBy, true);
  }

  /** The rows of the increment: those of the window, and those that meet {@code also}. */
  Selection changed(Shard shard, Sql also) {
    CheckColumns checks = shard.checks();
    if (from == null) {
      return shard.selection();
    }
    Sql window = checks.between(from, to).or(checks.unstamped());
    return shard.selection().and(also.equals(Sql.FALSE) ? window : window.or(also));
  }

  /** The rows that are merged into the snapshot. */
  Selection merged(Shard shard) {
    return wholeTable ? shard.selection() : changed(shard, Sql.FALSE);
  }
}
