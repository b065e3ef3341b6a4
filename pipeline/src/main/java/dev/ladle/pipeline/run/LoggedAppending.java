package dev.ladle.pipeline.run;

import dev.ladle.common.model.MergeRules;
import dev.ladle.common.run.LadleException;
import dev.ladle.formats.dataset.Counts;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.FileLayout;
import dev.ladle.formats.dataset.FormatConverter;
import dev.ladle.formats.dataset.MergeResult;
import dev.ladle.formats.dataset.Workspace;
import dev.ladle.pipeline.feed.ChangeFeed;
import dev.ladle.pipeline.feed.ChangeSet;
import dev.ladle.pipeline.feed.PeriodPlan;
import dev.ladle.pipeline.source.AuditRequest;
import dev.ladle.pipeline.source.LatestSnapshot;
import dev.ladle.tables.Partition;
import dev.ladle.tables.Transaction;
import dev.ladle.tables.manifest.Audit;
import dev.ladle.tables.manifest.SyncMode;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Makes a partition of an append table that follows the log, which gives each row once. */
record LoggedAppending(Night night, @Nullable LatestSnapshot before) implements WriteMode {
  @Override
  public Written write(PeriodPlan period, Transaction.Side out, Instant startedAt)
      throws IOException {
    RoundingGuard.check(night.table(), night.target().snapshots().state().manifest());
    FileLayout layout = night.shape().snapshot();
    Workspace files = out.files();
    int threads = night.context().threads();
    Partition earlier =
        out.previous().filter(found -> found.provenance().mode() == SyncMode.APPEND).orElse(null);
    if (earlier == null && night.target().snapshots().isFinished(night.snapshotOf(period))) {
      throw new LadleException(
          "%s holds data that the append mode did not write. Move it away.", out.target());
    }
    ChangeFeed.Changes changes =
        night.feed().read(period, new ChangeFeed.Output(layout, files), null);
    Dataset fresh = changes.forSnapshot().data();
    AuditRequest request = night.audit(period, before, startedAt);
    Audit audit =
        changes.period().wholeTable()
            ? night.afterWholeRead(changes, startedAt)
            : request.before().carried();
    ChangeFeed.Lacking lacking =
        changes.period().wholeTable()
            ? null
            : night
                .feed()
                .auditRows(fresh, new ChangeFeed.Output(layout, files), request)
                .orElse(null);
    if (lacking != null) {
      audit = lacking.audit();
    }
    if (lacking != null && lacking.rows().rows() > 0) {
      fresh =
          FormatConverter.concatenate(
              List.of(fresh, lacking.rows()), FileLayout.of(fresh), files.scratch("mended"));
      ChangeSet rows = changes.forSnapshot();
      changes =
          ChangeFeed.Changes.of(
              changes.period(), rows.at(rows.position().inexact(Mending.NOT_EXACT)));
    }
    Dataset all =
        earlier == null
            ? FormatConverter.project(fresh, layout, files.scratch("columns"), threads)
            : FormatConverter.concatenate(
                List.of(
                    night.plan().choices().clean(earlier.data(), files.scratch("cleaned"), threads),
                    fresh),
                layout,
                files.scratch("joined"));
    return new Written(
        ChangeFeed.Changes.of(changes.period(), changes.forSnapshot().withData(all)),
        new MergeResult(
            all,
            new Counts(fresh.rows(), fresh.rows(), 0, 0, 0, changes.forSnapshot().invalidDates()),
            MergeRules.PLAIN),
        earlier == null ? null : earlier.data(),
        night.provenance(changes, audit, earlier, startedAt, List.of()));
  }
}
