package dev.ladle.pipeline.feed;

import dev.ladle.common.model.SyncPeriod;
import dev.ladle.extractor.schema.Zone;
import dev.ladle.tables.manifest.Provenance;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One period's work.
 *
 * @param open whether the day has yet to end
 * @param from where the window starts, or null if there is no window
 * @param completeUntil every change stamped before this will have been read
 * @param heldBackBy why that is earlier than both the day's end and the clock
 * @param wholeTable whether the snapshot gets every row, whatever the increment gets
 * @param last whether it is the last day of its run
 * @param newest how the table's newest stamps stood, if they are older than {@code completeUntil}
 */
public record PeriodPlan(
    SyncPeriod when,
    boolean open,
    Zone.@Nullable Moment from,
    Zone.Moment to,
    Instant completeUntil,
    @Nullable String heldBackBy,
    boolean wholeTable,
    boolean last,
    ShardChanges shards,
    Provenance.@Nullable NewestStamps newest) {
  /** The shards that have come or gone since the snapshot before. */
  public record ShardChanges(List<String> added, List<String> dropped) {
    public static final ShardChanges NONE = new ShardChanges(List.of(), List.of());
  }

  public PeriodPlan readingFrom(Zone.Moment start) {
    return new PeriodPlan(
        when, open, start, to, completeUntil, heldBackBy, wholeTable, last, shards, newest);
  }

  public PeriodPlan readingWholeTable() {
    return new PeriodPlan(
        when, open, from, to, completeUntil, heldBackBy, true, last, shards, newest);
  }

  public PeriodPlan with(ShardChanges changes) {
    return new PeriodPlan(
        when, open, from, to, completeUntil, heldBackBy, wholeTable, last, changes, newest);
  }

  public PeriodPlan with(Provenance.@Nullable NewestStamps stamps) {
    return new PeriodPlan(
        when, open, from, to, completeUntil, heldBackBy, wholeTable, last, shards, stamps);
  }

  /** Returns it as a period in which the increment, too, gets every row. */
  public PeriodPlan withoutWindow() {
    return new PeriodPlan(
        when, open, null, to, completeUntil, heldBackBy, true, last, shards, newest);
  }
}
