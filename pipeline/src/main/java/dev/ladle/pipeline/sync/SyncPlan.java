package dev.ladle.pipeline.sync;

import dev.ladle.common.dataset.FileLayout;
import dev.ladle.common.table.DayLayout;
import dev.ladle.common.table.DayPartition;
import dev.ladle.merger.merge.MergeBase;
import dev.ladle.pipeline.changes.ChangeSource;
import dev.ladle.pipeline.changes.PeriodPlan;
import dev.ladle.pipeline.source.LatestSnapshot;
import dev.ladle.pipeline.source.SourceTable;
import java.time.LocalDate;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a run will do for one table.
 *
 * @param base the snapshot to merge onto; it has no files for a first load, or a rebuild
 * @param addedColumns those that old rows have no values for
 * @param previous the latest snapshot before this run
 * @param rebuild whether there is nothing to merge onto
 */
public record SyncPlan(
    SyncRequest request,
    SourceTable table,
    ChangeSource changes,
    DayLayout layout,
    List<PeriodPlan> periods,
    MergeBase base,
    FileLayout snapshot,
    FileLayout increment,
    List<String> addedColumns,
    @Nullable LatestSnapshot previous,
    boolean rebuild) {
  /** True if the night merges onto an earlier snapshot of its own day. */
  boolean repeats(PeriodPlan period) {
    return !rebuild && previous != null && previous.day().equals(period.day());
  }

  @Nullable LocalDate lastRebuild() {
    return previous == null ? null : rebuild ? periods.get(0).day() : previous.lastRebuild();
  }

  DayPartition snapshotOf(PeriodPlan period) {
    return request.target().snapshots().day(layout, period.day());
  }

  DayPartition incrementOf(PeriodPlan period) {
    return request.target().increments().day(layout, period.day());
  }
}
