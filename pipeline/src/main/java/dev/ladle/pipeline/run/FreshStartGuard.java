package dev.ladle.pipeline.run;

import static java.util.Objects.requireNonNullElse;

import dev.ladle.common.model.MergeRules;
import dev.ladle.common.model.WhenMissing;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.RunContext;
import dev.ladle.common.run.Words;
import dev.ladle.extractor.schema.Zone;
import dev.ladle.extractor.source.SourceException;
import dev.ladle.formats.dataset.MergeBase;
import dev.ladle.pipeline.plan.Plan;
import dev.ladle.pipeline.plan.SyncRequest;
import dev.ladle.pipeline.source.ColumnRequest;
import dev.ladle.pipeline.source.LatestSnapshot;
import dev.ladle.pipeline.source.Shard;
import dev.ladle.pipeline.source.SourceRequest;
import dev.ladle.pipeline.source.SourceTable;
import dev.ladle.pipeline.verify.Verifier;
import dev.ladle.tables.manifest.Provenance;
import dev.ladle.tables.manifest.SyncMode;
import java.io.IOException;
import java.time.ZoneId;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** Keeps a fresh start from discarding, unasked, the rows that only the latest snapshot has. */
record FreshStartGuard(
    SyncRequest request, LatestSnapshot previous, MergeBase old, RunContext context) {

  void run(Plan.Check check, SourceTable table) throws IOException {
    if (check instanceof Plan.Check.NothingIsDiscarded discarded) {
      checkNothingIsDiscarded(table, discarded.reasons());
    } else {
      checkNothingIsGone(table);
    }
  }

  private void checkNothingIsDiscarded(SourceTable table, String reasons) throws IOException {
    if (request.oldRows().mayDiscard() || previous.mode() == SyncMode.REPLACE) {
      return;
    }
    boolean drops = request.policy().deletes() == WhenMissing.DELETE;
    Verifier.OnlyStored rows = count(table).orElse(null);
    if (rows == null) {
      MergeRules rules = old.rules();
      if (!drops || rules.history() != null || rules.marksRows()) {
        throw refusal(
            reasons,
            "whichever of "
                + (old.data().foreign()
                    ? "the rows"
                    : "the " + Words.count(old.data().rows(), "row"))
                + " of "
                + previous.location()
                + " "
                + table.product()
                + " no longer has, since their keys cannot be compared");
      }
      return;
    }
    long kept = drops ? 0 : rows.gone();
    if (rows.past() + rows.marked() + kept > 0) {
      throw refusal(
          reasons,
          Words.count(rows.past() + rows.marked() + kept, "row")
              + " of "
              + previous.location()
              + " that "
              + table.product()
              + " does not have ("
              + Words.count(rows.past(), "past version")
              + ", "
              + Words.number(rows.marked())
              + " marked and "
              + Words.number(kept)
              + " kept)");
    }
    request.policy().limit().check(rows.gone(), rows.live());
  }

  private void checkNothingIsGone(SourceTable table) throws IOException {
    long gone =
        request.oldRows().mayDiscard()
            ? 0
            : count(table).map(Verifier.OnlyStored::gone).orElse(-1L);
    if (gone != 0) {
      throw new LadleException(
          "%s was written by another tool, and %s that %s no longer has. Say what becomes of such"
              + " rows, with --deletes drop, keep or mark.",
          previous.location(),
          gone < 0 ? "may hold rows" : "holds " + Words.count(gone, "row"),
          table.product());
    }
  }

  private LadleException refusal(String reasons, String atStake) {
    return new LadleException(
        "The snapshot must start afresh, because %s. That would discard %s. Change that back, or"
            + " add --allow-discard to go on without them.",
        reasons, atStake);
  }

  /**
   * Compares the stored keys, as they were stored, with all of the table. Empty if that cannot be
   * done.
   */
  private Optional<Verifier.OnlyStored> count(SourceTable table) throws IOException {
    SourceRequest now = request.source();
    Provenance.Source was = requireNonNullElse(previous.source(), table.source());
    if (!Objects.equals(was.shardColumn(), now.shardColumn())) {
      return Optional.empty();
    }
    List<String> key = was.key().stream().filter(name -> !name.equals(was.shardColumn())).toList();
    if (key.isEmpty()) {
      return Optional.empty();
    }
    Zone zone = table.zone().unless(was.timeZone() == null ? null : ZoneId.of(was.timeZone()));
    try {
      if (was.choices().maskKey() != null
          && !was.choices().maskKey().equals(now.columns().choices().maskKey())) {
        return Optional.empty();
      }
      SourceTable keys =
          SourceTable.open(
              table.shards().stream().map(Shard::database).distinct().toList(),
              new SourceRequest(
                  now.table(),
                  now.databases(),
                  now.shardColumn(),
                  null,
                  new ColumnRequest(key, was.choices(), now.columns().key(), null),
                  key,
                  List.of(),
                  null,
                  SyncMode.MERGE),
              SourceTable.style(old.data().format(), SourceTable.timestamps(was), zone));
      return Optional.of(new Verifier(keys, request.reading(), context).onlyStored(old));
    } catch (SourceException e) {
      throw e;
    } catch (LadleException keyIsGoneOrOfAnotherKind) {
      return Optional.empty();
    }
  }
}
