package dev.ladle.pipeline.plan;

import dev.ladle.common.model.MergeRules;
import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.model.WhenMissing;
import dev.ladle.common.run.UsageException;
import dev.ladle.extractor.schema.ValueStyle;
import dev.ladle.extractor.source.ReadOptions;
import dev.ladle.formats.FileFormat;
import dev.ladle.formats.dataset.ForeignText;
import dev.ladle.pipeline.feed.AskedPeriod;
import dev.ladle.pipeline.feed.ChangeFeed;
import dev.ladle.pipeline.feed.Timing;
import dev.ladle.pipeline.source.AuditShare;
import dev.ladle.pipeline.source.LatestSnapshot;
import dev.ladle.pipeline.source.SourceRequest;
import dev.ladle.tables.manifest.SyncMode;
import java.io.IOException;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** All that the user asks of one table. */
public record SyncRequest(
    SourceRequest source,
    Timing timing,
    ChangeFeed.Factory changes,
    StorageSettings storage,
    DailyRules policy,
    OldRows oldRows,
    ReadOptions reading,
    Gates gates,
    AuditShare audit,
    SharedColumns shared,
    TableSettings settings) {

  /**
   * What may become of rows that the source no longer has.
   *
   * @param mayDiscard whether a fresh start may leave them behind
   * @param keepsDroppedShards whether the rows of a shard that is gone simply stay
   * @param periodsKept how many partitions of the append mode stay; null for all
   * @param startsAtFirst whether the user wants no appended rows from before the first period that
   *     is asked for
   * @param keepsForeignChanges whether the night starts from the rows as another engine left them
   */
  public record OldRows(
      boolean mayDiscard,
      boolean keepsDroppedShards,
      @Nullable Integer periodsKept,
      boolean startsAtFirst,
      boolean keepsForeignChanges) {}

  /** The masks and exclusions that are given for several tables at once. */
  public interface SharedColumns {

    /** True if it is one of those, and some table has such a column. */
    boolean isUsedElsewhere(String name) throws IOException;
  }

  public SyncRequest {
    if (source.mode() == SyncMode.APPEND
        && changes.readsLog()
        && (oldRows.periodsKept != null || gates.verifyFirst())) {
      throw new UsageException(
          "%s does not work for an append table that follows the log, whose rows only all its"
              + " partitions together account for. Leave it out, or use a --check-column.",
          gates.verifyFirst() ? "--verify-first" : "--keep-increments");
    }
    if (source.mode() == SyncMode.APPEND
        && !changes.readsLog()
        && source.checkColumns().size() != 1) {
      throw new UsageException(
          "--mode append needs one --check-column: the time at which a row was made, or an id that"
              + " grows. Name it, or follow the log with --changes.");
    }
    if (oldRows.mayDiscard && !timing.full()) {
      throw new UsageException(
          "--allow-discard applies to a fresh start, which needs --full. Give that too, or leave it"
              + " out.");
    }
    if (oldRows.keepsForeignChanges && (timing.full() || source.mode() != SyncMode.MERGE)) {
      throw new UsageException(
          "--keep-foreign-changes applies to a merge without --full, since any other run takes"
              + " every row from the source. Leave it out.");
    }
    if (oldRows.keepsDroppedShards
        && (source.shardColumn() == null || policy.deletes() != WhenMissing.KEEP)) {
      throw new UsageException(
          "--keep-dropped-shards applies to a table of shards under --deletes keep. Leave it out.");
    }
  }

  /**
   * How to store rows.
   *
   * @param format applies the user's choices to the format of the latest snapshot
   * @param foreign describes a latest snapshot that is another tool's text
   * @param withholdsSuccess whether an open period gets no {@code _SUCCESS}
   */
  public record StorageSettings(
      UnaryOperator<FileFormat> format,
      ValueStyle.@Nullable Timestamps timestamps,
      ForeignText foreign,
      boolean failsOnSchemaChange,
      boolean withholdsSuccess) {}

  public SyncMode mode() {
    return source.mode();
  }

  public SyncRequest between(@Nullable AskedPeriod first, @Nullable AskedPeriod last) {
    return with(timing.between(first, last), oldRows);
  }

  /**
   * Returns it for a past range of an append table, which starts there unless it has earlier
   * periods.
   */
  public SyncRequest backfill(AskedPeriod first, @Nullable AskedPeriod last) {
    return with(
        timing.between(first, last),
        new OldRows(
            oldRows.mayDiscard,
            oldRows.keepsDroppedShards,
            oldRows.periodsKept,
            true,
            oldRows.keepsForeignChanges));
  }

  /** Returns it for reading a stored period again. */
  public SyncRequest redoing(SyncPeriod period) {
    return with(
        new Timing(
            AskedPeriod.of(period),
            null,
            timing.hourly(),
            timing.zone(),
            timing.lookback(),
            true,
            false),
        oldRows);
  }

  public SyncRequest afterLoad() {
    return with(
        timing.plain(),
        new OldRows(false, oldRows.keepsDroppedShards, oldRows.periodsKept, false, false));
  }

  private SyncRequest with(Timing days, OldRows rows) {
    return new SyncRequest(
        source, days, changes, storage, policy, rows, reading, gates, audit, shared, settings);
  }

  /** Returns it with the policy for deleted rows settled. */
  public SyncRequest following(@Nullable LatestSnapshot previous) {
    settings.checkCurrent(previous);
    MergeRules stored =
        previous == null || previous.source() == null
            ? null
            : previous.published().provenance().rules();
    return new SyncRequest(
        source,
        timing,
        changes,
        storage,
        policy.following(stored),
        oldRows,
        reading,
        gates,
        audit,
        shared,
        settings);
  }
}
