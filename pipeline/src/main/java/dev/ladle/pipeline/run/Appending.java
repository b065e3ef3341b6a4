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
import dev.ladle.pipeline.feed.PeriodPlan;
import dev.ladle.pipeline.plan.SyncRequest;
import dev.ladle.tables.Partition;
import dev.ladle.tables.Transaction;
import dev.ladle.tables.manifest.SyncMode;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Makes a partition of an append table, which holds its own period's rows. */
record Appending(Night night) implements WriteMode {
  @Override
  public Written write(PeriodPlan period, Transaction.Side out, Instant startedAt)
      throws IOException {
    FileLayout layout = night.shape().snapshot();
    Partition stored = out.previous().orElse(null);
    Partition earlier = earlier(period, stored, out);
    ChangeFeed.Changes changes =
        night.feed().read(period, new ChangeFeed.Output(layout, out.files()), null);
    Dataset fresh =
        FormatConverter.project(
            changes.forSnapshot().data(),
            layout,
            out.files().scratch("columns"),
            night.context().threads());
    MergeResult result = changes.forSnapshot().withData(fresh).asRead(MergeRules.PLAIN);
    if (earlier != null) {
      Dataset all = new RereadPeriod(night, period.when()).join(fresh, earlier, out.files());
      long added = all.rows() - earlier.manifest().rows();
      Counts read = result.counts();
      result =
          new MergeResult(
              all,
              new Counts(
                  read.read(),
                  Math.max(0, added),
                  0,
                  read.read() - Math.max(0, added),
                  Math.max(0, -added),
                  read.invalidDates()),
              MergeRules.PLAIN);
      if (added > 0
          && !period.when().isUnstamped()
          && !requireNonNull(earlier.provenance().day()).open()) {
        night
            .reporter()
            .warning(
                Warning.LATE_ROWS,
                "Adding %s to %s, which was published without. Run again whatever has read it.",
                Words.count(added, "row"),
                earlier.location());
      }
      // The joined files lie beside the fresh ones, which go into the partition with them.
      changes = ChangeFeed.Changes.of(period, changes.forSnapshot().withData(all));
    }
    return new Written(
        changes,
        result,
        earlier == null ? null : earlier.data(),
        night.provenance(changes, null, startedAt, List.of(), skipsPast(period, stored)));
  }

  /** Returns the partition whose rows must stay, which is none under {@code --full}. */
  private @Nullable Partition earlier(
      PeriodPlan period, @Nullable Partition stored, Transaction.Side out) throws IOException {
    if (night.request().timing().full() && period.last()) {
      return null;
    }
    if (stored != null && stored.provenance().mode() == SyncMode.APPEND) {
      return stored;
    }
    if (night.target().snapshots().isFinished(night.snapshotOf(period))) {
      throw new LadleException(
          "%s holds data that the append mode did not write. Move it away, or replace it with --dt"
              + " %s --full.",
          out.target(), period.when());
    }
    return null;
  }

  /** True if retention or the start of a backfill says that the user wants no earlier rows. */
  private boolean skipsPast(PeriodPlan period, @Nullable Partition stored) throws IOException {
    SyncRequest request = night.request();
    return request.oldRows().periodsKept() != null
        || (stored != null && stored.provenance().skipsPast())
        || (request.oldRows().startsAtFirst()
            && period.equals(night.periods().get(0))
            && night.target().snapshots().periods().headMap(period.when()).keySet().stream()
                .allMatch(SyncPeriod::isUnstamped));
  }
}
