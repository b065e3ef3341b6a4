package dev.ladle.pipeline.sync;

import dev.ladle.common.dataset.FileLayout;
import dev.ladle.common.rows.Projection;
import dev.ladle.common.rows.Schema;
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
 * @param keptColumns those that the snapshot has of its own, and that no read may clear
 * @param newColumns those that old rows have no values for
 * @param previous the latest snapshot before this run
 * @param rebuild whether there is nothing to merge onto
 */
public record SyncPlan(
    SyncRequest request,
    SyncTarget target,
    SourceTable table,
    ChangeSource changes,
    DayLayout layout,
    List<PeriodPlan> periods,
    MergeBase base,
    FileLayout snapshot,
    FileLayout increment,
    List<String> keptColumns,
    List<String> newColumns,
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
    return target.snapshots().day(layout, period.day());
  }

  DayPartition incrementOf(PeriodPlan period) {
    return target.increments().day(layout, period.day());
  }

  /** Returns the old side of a merge whose result has the snapshot's columns. */
  MergeBase withSnapshotColumns(MergeBase old) {
    // Where readers go by name, the old order stays, so that row groups can be copied.

    Schema columns =
        snapshot.format().matchesColumnsByName()
            ? Projection.union(old.data().schema(), snapshot.schema(), "the snapshot")
            : snapshot.schema();
    return new MergeBase(old.data(), old.rules().withAddedColumns(keptColumns), columns);
  }
}
