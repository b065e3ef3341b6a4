package dev.ladle.pipeline.run;

import dev.ladle.pipeline.plan.SyncTarget;
import dev.ladle.pipeline.plan.SyncRequest;
import dev.ladle.pipeline.plan.ColumnChanges;
import static java.util.Objects.requireNonNull;

import dev.ladle.common.rows.Projection;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.storage.Location;
import dev.ladle.formats.dataset.FileLayout;
import dev.ladle.formats.dataset.MergeBase;
import dev.ladle.pipeline.feed.ChangeFeed;
import dev.ladle.pipeline.feed.PeriodPlan;
import dev.ladle.pipeline.source.LatestSnapshot;
import dev.ladle.pipeline.source.SourceTable;
import dev.ladle.pipeline.verify.Verification;
import dev.ladle.pipeline.verify.VerificationRecord;
import dev.ladle.tables.Partition;
import dev.ladle.tables.PendingWrite;
import dev.ladle.tables.PeriodLayout;
import dev.ladle.tables.PeriodPartition;
import dev.ladle.tables.manifest.Manifest;
import dev.ladle.tables.manifest.Provenance;
import dev.ladle.tables.manifest.SyncMode;
import java.io.IOException;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a run will do for one table.
 *
 * @param base the snapshot to merge onto; it has no files for a first load, or a rebuild
 * @param cleaner what must be done to its rows first, if anything
 * @param keptColumns those that the snapshot has of its own, and that no read may clear
 * @param newColumns those that old rows have no values for
 * @param previous the latest snapshot before this run
 * @param rebuild whether there is nothing to merge onto
 */
record SyncPlan(
    SyncRequest request,
    SyncTarget target,
    SourceTable table,
    ChangeFeed.Request reading,
    ChangeFeed changes,
    PeriodLayout layout,
    List<PeriodPlan> periods,
    MergeBase base,
    @Nullable ColumnChanges cleaner,
    FileLayout snapshot,
    FileLayout increment,
    List<String> keptColumns,
    List<String> newColumns,
    @Nullable LatestSnapshot previous,
    boolean rebuild) {
  SyncMode mode() {
    return request.mode();
  }

  /** True if the night merges onto an earlier snapshot of its own period. */
  boolean repeats(PeriodPlan period) {
    return !rebuild && previous != null && previous.period().equals(period.when());
  }

  private @Nullable LocalDate lastRebuild() {
    return previous == null || (mode() != SyncMode.MERGE && previous.mode() == mode())
        ? null
        : rebuild ? periods.get(0).when().day() : previous.lastRebuild();
  }

  PeriodPartition snapshotOf(PeriodPlan period) {
    return target.snapshots().place(layout, period.when());
  }

  PeriodPartition incrementOf(PeriodPlan period) {
    return requireNonNull(target.increments()).place(layout, period.when());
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

  Provenance provenance(
      PeriodPlan period,
      Provenance.Window window,
      Instant startedAt,
      List<Location> inputs,
      boolean skipsPast) {
    boolean withholds = period.open() && request.storing().withholdsSuccess();
    return Provenance.ofFiles("sync", startedAt, inputs)
        .withRead(table.source().withSettings(request.settings().toStore(table)), window)
        .withDay(
            new Provenance.Day(
                period.when().day(),
                period.open(),
                layout.column(),
                layout.pattern(),
                lastRebuild(),
                period.when().hour(),
                mode() == SyncMode.MERGE ? null : mode(),
                withholds ? true : null,
                skipsPast ? true : null));
  }

  /** Publishes a snapshot that has passed the gates. */
  Partition commit(
      PeriodPlan period,
      PendingWrite write,
      Manifest manifest,
      @Nullable Verification verified,
      Reporter reporter)
      throws IOException {
    Partition published = write.commit(manifest);
    if (verified != null) {
      VerificationRecord.record(
          verified, new LatestSnapshot(target.snapshots(), snapshotOf(period), manifest), reporter);
    }
    return published;
  }
}
