package dev.ladle.pipeline.run;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.model.MergeRules;
import dev.ladle.common.model.WhenMissing;
import dev.ladle.formats.dataset.Counts;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.FileLayout;
import dev.ladle.formats.dataset.FormatConverter;
import dev.ladle.formats.dataset.MergeResult;
import dev.ladle.merger.diff.DiffSummary;
import dev.ladle.pipeline.feed.ChangeFeed;
import dev.ladle.pipeline.feed.PeriodPlan;
import dev.ladle.tables.Transaction;
import dev.ladle.tables.manifest.Provenance;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Objects;

/** Makes a partition that is a whole new copy. */
record Replacing(Night night) implements WriteMode {
  @Override
  public Written write(PeriodPlan period, Transaction.Side out, Instant startedAt)
      throws IOException {
    FileLayout layout = night.shape().snapshot();
    ChangeFeed.Changes changes =
        night.feed().read(period, new ChangeFeed.Output(layout, out.files()), null);
    Dataset rows =
        FormatConverter.project(
            changes.forSnapshot().data(),
            layout,
            out.files().scratch("columns"),
            night.context().threads());
    MergeResult result =
        changes.forSnapshot().withData(rows).asRead(MergeRules.PLAIN).under(WhenMissing.DELETE);
    Dataset before =
        night.plan().base().data().files().isEmpty() ? null : night.plan().base().data();
    if (before != null) {
      DiffSummary found = new GateKeeper(night, period.when(), out.files()).compare(before, rows);
      night
          .request()
          .policy()
          .limit()
          .check(pairsRows() ? found.count("removed") : before.rows() - rows.rows(), before.rows());
      Counts read = result.counts();
      result =
          new MergeResult(
              rows,
              new Counts(
                  read.read(),
                  found.count("added"),
                  found.count("changed"),
                  read.read() - found.count("added") - found.count("changed"),
                  found.count("removed"),
                  read.invalidDates()),
              result.rules());
    }
    return new Written(
        changes,
        result,
        before,
        night.provenance(
            changes, night.afterWholeRead(changes, startedAt), null, startedAt, List.of()));
  }

  /**
   * Without the same key on both sides, a changed row looks like one that went and one that came.
   */
  private boolean pairsRows() {
    Provenance.Source was = requireNonNull(night.seen().previous()).source();
    Provenance.Source now = night.table().source();
    return was != null
        && !now.key().isEmpty()
        && was.key().equals(now.key())
        && now.key().stream()
            .allMatch(
                name -> Objects.equals(was.mysqlTypes().get(name), now.mysqlTypes().get(name)))
        && was.choices().equals(now.choices());
  }
}
