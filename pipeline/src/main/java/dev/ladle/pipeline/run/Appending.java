package dev.ladle.pipeline.run;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.model.MergeRules;
import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Warning;
import dev.ladle.common.run.Words;
import dev.ladle.formats.dataset.Counts;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.FileLayout;
import dev.ladle.formats.dataset.FormatConverter;
import dev.ladle.formats.dataset.MergeResult;
import dev.ladle.pipeline.feed.ChangeFeed;
import dev.ladle.pipeline.feed.ChangeSet;
import dev.ladle.pipeline.feed.PeriodPlan;
import dev.ladle.pipeline.feed.Position;
import dev.ladle.tables.Partition;
import dev.ladle.tables.Transaction;
import dev.ladle.tables.manifest.Audit;
import dev.ladle.tables.manifest.Provenance;
import dev.ladle.tables.manifest.SyncMode;
import java.io.IOException;
import java.time.Instant;
import java.util.List;

/**
 * Makes a partition of an append table, which holds its own period's rows, and records the audit.
 */
record Appending(Night night, Audit audit) implements WriteMode {
  @Override
  public Written write(PeriodPlan period, Transaction.Side out, Instant startedAt)
      throws IOException {
    RoundingGuard.check(night.table(), night.target().snapshots().state().manifest());
    FileLayout layout = night.shape().snapshot();
    Partition stored =
        out.previous().filter(found -> found.provenance().mode() == SyncMode.APPEND).orElse(null);
    boolean replaces = isAskedInFull(period.when());
    if (stored == null
        && !replaces
        && night.target().snapshots().isFinished(night.snapshotOf(period))) {
      throw new LadleException(
          "%s holds data that the append mode did not write. Move it away, or replace it with --dt"
              + " %s --full.",
          out.target(), period.when());
    }
    ChangeFeed.Changes changes =
        night.feed().read(period, new ChangeFeed.Output(layout, out.files()), null);
    ChangeSet rows = changes.forSnapshot();
    Dataset fresh =
        FormatConverter.project(
            rows.data(), layout, out.files().scratch("columns"), night.context().threads());
    boolean restarted = rows.position() instanceof Position.Ids ids && ids.restarted();
    // The source no longer has the rows from before its ids began anew, so --full cannot replace
    // them.
    Partition earlier = replaces && !restarted ? null : stored;
    boolean reusedKeys = false;
    MergeResult result = rows.withData(fresh).asRead(MergeRules.PLAIN);
    if (earlier != null) {
      RereadPeriod.Joined all =
          new RereadPeriod(night, period.when(), earlier, out.files()).join(fresh, restarted);
      result = joined(period.when(), result, earlier, all);
      reusedKeys = all.reusedKeys();
      // The joined files lie beside the fresh ones, which go into the partition with them.
      changes = ChangeFeed.Changes.of(period, rows.withData(result.data()));
    }
    Provenance provenance = night.provenance(changes, audit, null, startedAt, List.of());
    return new Written(
        changes,
        result,
        earlier == null ? null : earlier.data(),
        provenance.withDay(
            requireNonNull(provenance.day())
                .appended(new CopyStart(night).firstWanted(period.when(), stored), reusedKeys)));
  }

  private MergeResult joined(
      SyncPeriod period, MergeResult fresh, Partition earlier, RereadPeriod.Joined all) {
    Counts read = fresh.counts();
    if (all.added() > 0
        && !period.isUnstamped()
        && !requireNonNull(earlier.provenance().day()).open()) {
      night
          .reporter()
          .warning(
              Warning.LATE_ROWS,
              "Adding %s to %s, which was published without. Run again whatever has read it.",
              Words.count(all.added(), "row"),
              earlier.location());
    }
    return new MergeResult(
        all.rows(),
        new Counts(
            read.read(),
            all.added(),
            all.changed(),
            read.read() - all.added() - all.changed(),
            earlier.manifest().rows() + all.added() - all.rows().rows(),
            read.invalidDates()),
        MergeRules.PLAIN);
  }

  /** True for the one period that {@code --full} replaces. */
  private boolean isAskedInFull(SyncPeriod period) {
    List<SyncPeriod> asked = night.seen().periods();
    if (!night.request().timing().full() || asked.isEmpty()) {
      return false;
    }
    SyncPeriod last = asked.get(asked.size() - 1);
    return period.isUnstamped() ? last.isUnstamped() : period.equals(last);
  }
}
