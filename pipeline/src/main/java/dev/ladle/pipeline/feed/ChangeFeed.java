package dev.ladle.pipeline.feed;

import dev.ladle.common.model.Consistency;
import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.model.WhenMissing;
import dev.ladle.common.run.RunContext;
import dev.ladle.extractor.source.ReadOptions;
import dev.ladle.extractor.source.ReadPlan;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.FileLayout;
import dev.ladle.formats.dataset.MergeBase;
import dev.ladle.pipeline.source.LatestSnapshot;
import dev.ladle.pipeline.source.SourceServer;
import dev.ladle.pipeline.source.SourceTable;
import dev.ladle.tables.PendingWrite;
import dev.ladle.tables.Table;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds what changed in one table. It writes only working files, and commits nothing. */
public interface ChangeFeed {
  /** Opens a source of changes for one run. */
  interface Factory {
    ChangeFeed open(Request request);

    /**
     * True if the changes come from a log. It needs no check column, and gives a period the same
     * changes however often it is read.
     */
    default boolean readsLog() {
      return false;
    }
  }

  /**
   * What to read.
   *
   * @param deletes what happens to rows that are gone; under KEEP they are not looked for
   * @param snapshots the table that the changes are for
   */
  record Request(
      SourceTable table,
      List<SourceServer> servers,
      Timing timing,
      ReadOptions reading,
      WhenMissing deletes,
      Table snapshots,
      RunContext context) {}

  /** A partition being written, and the layout that its rows must have. */
  record Output(FileLayout layout, PendingWrite write) {}

  /** One day's changes. The increment and the snapshot may need them in different layouts. */
  record Changes(
      PeriodPlan period, ChangeSet forIncrement, ChangeSet forSnapshot, List<String> unfilled) {}

  /**
   * Plans the given days so that together they miss no change.
   *
   * @param previous null if there is no snapshot to go on from
   * @param reload whether the first day must read every row
   */
  List<PeriodPlan> plan(List<SyncPeriod> days, @Nullable LatestSnapshot previous, boolean reload)
      throws IOException;

  /** Warns of anything that makes the planned reads slow or unsure. */
  void warn(List<PeriodPlan> periods) throws IOException;

  /** Returns the statements that a day's read would run, for a dry run. */
  List<ReadPlan> explain(PeriodPlan period, FileLayout layout) throws IOException;

  /** Returns the day of an interrupted full load that {@link #readAll} could resume. */
  Optional<SyncPeriod> unfinishedLoad(FileLayout layout) throws IOException;

  ChangeSet readAll(PeriodPlan period, Output snapshot) throws IOException;

  /** Reads what must be merged onto {@code previous} to make the day's snapshot. */
  Changes readSince(MergeBase previous, PeriodPlan period, Output increment, Output snapshot)
      throws IOException;

  /** Turns rows that an earlier run read for this day into changes to {@code previous}. */
  default ChangeSet replay(MergeBase previous, PeriodPlan period, Dataset rows, Output snapshot)
      throws IOException {
    return new ChangeSet(rows, List.of(), 0, 0, Consistency.PER_SPLIT, period.completeUntil());
  }
}
