package dev.ladle.pipeline.feed;

import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.model.WhenMissing;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.RunContext;
import dev.ladle.extractor.source.ReadOptions;
import dev.ladle.extractor.source.ReadPlan;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.FileLayout;
import dev.ladle.formats.dataset.MergeBase;
import dev.ladle.formats.dataset.Workspace;
import dev.ladle.pipeline.source.AuditRequest;
import dev.ladle.pipeline.source.ColumnRequest;
import dev.ladle.pipeline.source.LatestSnapshot;
import dev.ladle.pipeline.source.SourceServer;
import dev.ladle.pipeline.source.SourceTable;
import dev.ladle.tables.TableState;
import dev.ladle.tables.manifest.Audit;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds what changed in one table. It writes only working files, and commits nothing. */
public interface ChangeFeed {
  /** Opens a feed for one run. */
  interface Factory {
    ChangeFeed open(Request request) throws IOException;

    /**
     * True if the changes come from a log. It needs no check column, and gives a period the same
     * changes however often it is read.
     */
    default boolean readsLog() {
      return false;
    }

    /**
     * True if each night reads every row by choice, so that its increment needs only those that
     * differ.
     */
    default boolean readsWhole() {
      return false;
    }

    /**
     * Returns empty unless the table's definition has changed, and the log shows what it was at the
     * first period's end.
     */
    default Optional<FollowedTable> follow(
        SourceTable present, LatestSnapshot previous, List<SyncPeriod> periods) throws IOException {
      return Optional.empty();
    }
  }

  /**
   * What to read.
   *
   * @param deletes what happens to rows that are gone; under KEEP they are not looked for
   * @param snapshots the table that the changes are for, as it was before the run
   * @param followed set if {@code table} is as the log shows it
   */
  record Request(
      SourceTable table,
      ColumnRequest columns,
      List<SourceServer> servers,
      Timing timing,
      ReadOptions reading,
      WhenMissing deletes,
      TableState snapshots,
      RunContext context,
      @Nullable FollowedTable followed) {
    public Request silent() {
      return in(context.reportingTo(Reporter.NONE));
    }

    /** Returns it for work on local files. */
    public Request here() {
      return in(context.local());
    }

    private Request in(RunContext other) {
      return new Request(
          table, columns, servers, timing, reading, deletes, snapshots, other, followed);
    }

    public Request of(SourceTable other) {
      return new Request(
          other, columns, servers, timing, reading, deletes, snapshots, context, followed);
    }
  }

  /** Where rows go, and the layout that they must have. */
  record Output(FileLayout layout, Workspace write) {}

  /**
   * The rows that changes will be merged onto, and where the increment's go. {@code toFill} are new
   * columns that those rows need values for.
   */
  record Onto(MergeBase rows, Output increment, List<String> toFill) {}

  /**
   * One period's changes. The increment and the snapshot may need the rows in different layouts.
   *
   * @param period as it was read, which may be as a whole table
   * @param unfilled the columns that an earlier run may have stored as NULL
   */
  record Changes(
      PeriodPlan period, Dataset forIncrement, ChangeSet forSnapshot, List<String> unfilled) {
    public static Changes of(PeriodPlan period, ChangeSet all) {
      return new Changes(period, all.data(), all, List.of());
    }
  }

  /**
   * Gives the periods bounds that together miss no change. It may add periods that have gained
   * rows, and pass over those that it cannot give.
   *
   * @param previous null if there is no snapshot to go on from
   * @param reload whether the first period must read every row
   */
  List<PeriodPlan> plan(List<SyncPeriod> periods, @Nullable LatestSnapshot previous, boolean reload)
      throws IOException;

  /** Warns of anything that makes the planned reads slow or unsure. */
  void warn(List<PeriodPlan> periods) throws IOException;

  /** Returns the statements that a period's read would run, for a dry run. */
  List<ReadPlan> explain(PeriodPlan period, FileLayout layout) throws IOException;

  /** Returns the period of an interrupted full load that {@link #read} could resume. */
  default Optional<SyncPeriod> unfinishedLoad(FileLayout layout) throws IOException {
    return Optional.empty();
  }

  /**
   * Reads what must be merged {@code onto} earlier rows. Without those, it reads all of the
   * period's rows.
   */
  Changes read(PeriodPlan period, Output snapshot, @Nullable Onto onto) throws IOException;

  /**
   * Returns rows or keys for all that has changed in the source since the period which it last
   * read, unless their stamps show that. It throws {@link ReloadNeededException} if it cannot tell.
   *
   * @param rows the table at that period's end
   */
  default List<Dataset> laterKeys(MergeBase rows, Output working) throws IOException {
    return List.of();
  }

  /** The periods of an append table's run, with those that its audit wants read again. */
  record Audited(List<PeriodPlan> periods, Audit audit) {}

  /** Compares a turn of an append table's stored partitions with the source, if it goes by them. */
  default Audited auditPartitions(List<PeriodPlan> planned, FileLayout layout, AuditRequest request)
      throws IOException {
    return new Audited(planned, request.before().carried());
  }

  /** Rows to add to the period that was last read. */
  record Lacking(Dataset rows, Audit audit) {}

  /**
   * Looks for rows of the source that an append table has in no partition, if it cannot tell their
   * periods. {@code read} are those that the last period is about to add.
   */
  default Optional<Lacking> auditRows(Dataset read, Output output, AuditRequest request)
      throws IOException {
    return Optional.empty();
  }

  /** Is told that the last period which it read has been committed. */
  default void committed() throws IOException {}
}
