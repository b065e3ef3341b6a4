package dev.ladle.pipeline.changes;

import dev.ladle.extractor.schema.Zone;
import java.time.Instant;
import java.time.LocalDate;
import org.jspecify.annotations.Nullable;

/**
 * One day's work.
 *
 * @param open whether the day has yet to end
 * @param from where the window starts, or null if there is no window
 * @param completeUntil every change stamped before this will have been read
 * @param heldBackBy why that is earlier than both the day's end and the clock
 * @param wholeTable whether the snapshot gets every row, whatever the increment gets
 * @param last whether it is the last day of its run
 */
public record PeriodPlan(
    LocalDate day,
    boolean open,
    Zone.@Nullable Moment from,
    Zone.Moment to,
    Instant completeUntil,
    @Nullable String heldBackBy,
    boolean wholeTable,
    boolean last) {
  public PeriodPlan readingWholeTable() {
    return new PeriodPlan(day, open, from, to, completeUntil, heldBackBy, true, last);
  }
}
