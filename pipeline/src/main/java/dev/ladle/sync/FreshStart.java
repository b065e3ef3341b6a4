package dev.ladle.sync;

import static java.util.Objects.requireNonNullElse;

import dev.ladle.merge.Base;
import dev.ladle.merge.MergeRules;
import dev.ladle.mysql.MySqlException;
import dev.ladle.mysql.Zone;
import dev.ladle.partition.Provenance;
import dev.ladle.run.LadleException;
import dev.ladle.run.Reporter;
import dev.ladle.run.Words;
import dev.ladle.table.Shard;
import dev.ladle.table.SourceRequest;
import dev.ladle.table.SourceTable;
import dev.ladle.verify.Comparing;
import java.io.IOException;
import java.time.ZoneId;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** Keeps a fresh start from discarding, unasked, the rows that only the latest snapshot has. */
record FreshStart(SyncRequest request, Prior prior, Base old, Reporter reporter) {
  /** {@code reasons} says why the old rows cannot be merged with the new. */
  void check(SourceTable table, String reasons) throws IOException {
    if (request.oldRows().mayDiscard()) {
      return;
    }
    boolean drops = request.policy().deletes() == MergeRules.WhenMissing.DELETE;
    Comparing.OnlyStored rows = count(table).orElse(null);
    if (rows == null) {
      Provenance.Merging merging = old.merging();
      if (!drops
          || merging.history() != null
          || !merging.marks().isEmpty()
          || merging.changeColumn() != null) {
        throw refusal(
            reasons,
            "whichever of "
                + (old.data().foreign()
                    ? "the rows"
                    : "the " + Words.count(old.data().rows(), "row"))
                + " of "
                + prior.location()
                + " MySQL no longer has, since their keys cannot be compared");
      }
      return;
    }
    long kept = drops ? 0 : rows.gone();
    if (rows.past() + rows.marked() + kept > 0) {
      throw refusal(
          reasons,
          Words.count(rows.past() + rows.marked() + kept, "row")
              + " of "
              + prior.location()
              + " that MySQL does not have ("
              + Words.count(rows.past(), "past version")
              + ", "
              + Words.number(rows.marked())
              + " marked and "
              + Words.number(kept)
              + " kept)");
    }
    if (rows.gone() > 0) {
      request.policy().limit().check(rows.gone(), rows.live());
    }
  }

  private LadleException refusal(String reasons, String atStake) {
    return new LadleException(
        "The snapshot must start afresh, because "
            + reasons
            + ". That would discard "
            + atStake
            + ". Change that back, or add --allow-discard to go on without them.");
  }

  /**
   * Compares the stored keys, as they were stored, with all of the table. Empty if that cannot be
   * done.
   */
  private Optional<Comparing.OnlyStored> count(SourceTable table) throws IOException {
    SourceRequest now = request.source();
    Provenance.Source was = requireNonNullElse(prior.source(), table.source());
    if (!Objects.equals(was.shardColumn(), now.shardColumn())) {
      return Optional.empty();
    }
    List<String> key = SourceRequest.of(was).key();
    Zone zone = table.zone().unless(was.timeZone() == null ? null : ZoneId.of(was.timeZone()));
    try {
      SourceTable keys =
          SourceTable.open(
              table.shards().stream().map(Shard::database).distinct().toList(),
              new SourceRequest(
                  now.table(), now.databases(), now.shardColumn(), null, key, key, List.of(), null),
              SourceTable.style(old.data().format(), SourceTable.timestamps(was), zone));
      return Optional.of(new Comparing(keys, request.reading(), reporter).onlyStored(old));
    } catch (MySqlException e) {
      throw e;
    } catch (LadleException keyIsGoneOrOfAnotherKind) {
      return Optional.empty();
    }
  }
}
