package dev.ladle.sync;

import dev.ladle.extract.CheckColumns;
import dev.ladle.extract.Selection;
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
 * @param wholeTable whether the snapshot gets every row, whatever the increment gets
 */
public record Night(
    LocalDate day,
    boolean open,
    Zone.@Nullable Moment from,
    Zone.Moment to,
    Instant completeUntil,
    boolean wholeTable) {
  /** The rows of the increment. */
  Selection changed(Shard shard) {
    CheckColumns checks = shard.checks();
    return from == null
        ? shard.selection()
        : shard.selection().and(checks.between(from, to).or(checks.unstamped()));
  }

  /** The rows that are merged into the snapshot. */
  Selection merged(Shard shard) {
    return wholeTable ? shard.selection() : changed(shard);
  }
}
