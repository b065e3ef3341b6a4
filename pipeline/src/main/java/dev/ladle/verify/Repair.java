package dev.ladle.verify;

import static java.util.Objects.requireNonNull;

import dev.ladle.merge.Base;
import dev.ladle.merge.Layer;
import dev.ladle.merge.MergeRules;
import dev.ladle.merge.Merged;
import dev.ladle.merge.Merger;
import dev.ladle.partition.Claim;
import dev.ladle.partition.Dataset;
import dev.ladle.partition.Manifest;
import dev.ladle.partition.PartNames;
import dev.ladle.partition.Provenance;
import dev.ladle.partition.Published;
import dev.ladle.partition.Staging;
import dev.ladle.run.Closer;
import dev.ladle.run.LadleException;
import dev.ladle.run.Reporter;
import dev.ladle.run.Words;
import dev.ladle.table.SourceTable;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Publishes a corrected snapshot in place of one that differs from MySQL. The caller holds the
 * table's lock.
 *
 * @param mayRemove the most rows that may go, given how many there are
 */
public record Repair(Comparing comparing, Duration lookback, LongUnaryOperator mayRemove) {
  /** {@code repaired} is null if nothing differed. */
  public record Outcome(Verification found, @Nullable Published repaired) {}

  public Outcome run(Published snapshot, Claim table) throws IOException {
    Instant startedAt = Instant.now();
    Reporter reporter = comparing.reporter();
    Columns columns = Columns.ofRows(comparing.table(), snapshot.manifest());
    if (!columns.altered().isEmpty()) {
      throw new LadleException(
          "The type of "
              + String.join(", ", columns.altered())
              + " has changed in MySQL since "
              + snapshot.location()
              + " was made. Run sync first, and then repair.");
    }
    checkShardsAreKnown(snapshot);
    try (Staging staging = Staging.begin(snapshot.location(), reporter);
        Closer closer = new Closer()) {
      Scratch scratch =
          new Scratch(staging.scratch("verify"), snapshot.manifest().format(), reporter);
      Collected rows = closer.add(scratch.collect(columns.table().schema(), columns.key()));
      Collected gone = closer.add(scratch.collectKeys(columns));
      Collected unwanted = closer.add(scratch.collectKeys(columns));
      Verification found =
          comparing.compare(
              snapshot,
              new Leeway(lookback, false),
              scratch,
              new Differences.Corrections(rows::add, gone::add, unwanted::add));
      if (!found.differs()) {
        Verified.of(found, snapshot).record(snapshot, reporter);
        return new Outcome(found, null);
      }
      Base base = Comparing.base(snapshot);
      Dataset fresh = rows.finish();
      Dataset vanished = gone.finish();
      Dataset respelled = comparing.respelledKeys(base, fresh, staging.scratch("respelled"));

      Dataset excluded = unwanted.finish();
      checkLimit(
          vanished.rows() + excluded.rows() - respelled.rows(),
          found.rows() - found.pending().marked());
      List<Layer> layers =
          List.of(
              new Layer(
                  vanished,
                  base.merging().whenMissing().equals("mark")
                      ? Layer.Role.MARK_KEYS
                      : Layer.Role.DELETE_KEYS),
              new Layer(excluded, Layer.Role.DELETE_KEYS),
              new Layer(respelled, Layer.Role.DELETE_KEYS),
              new Layer(fresh, Layer.Role.ROWS));
      Merged merged =
          new Merger(Scratch.ENGINE, Scratch.SIZING, reporter)
              .merge(base, layers, rules(base.merging()), staging, PartNames.unique());
      Provenance was = snapshot.manifest().provenance();
      Provenance provenance =
          Provenance.ofFiles("verify", startedAt, List.of(snapshot.location()))
              .withRead(was.source(), was.window())
              .withDay(was.day())
              .withMerging(base.merging());
      table.checkHeld();
      return new Outcome(
          found, staging.publish(Manifest.of(merged.data(), merged.counts(), provenance)));
    }
  }

  // Rows of a shard that no manifest names would never be updated or removed.
  private void checkShardsAreKnown(Published snapshot) {
    List<String> known =
        SourceTable.shardNames(requireNonNull(snapshot.manifest().provenance().source()));
    for (String shard : SourceTable.shardNames(comparing.table().source())) {
      if (!known.contains(shard)) {
        throw new LadleException(
            "The shard "
                + shard
                + " is no part of "
                + snapshot.location()
                + ". Check --connect; if the shard is new, run sync first, and then repair.");
      }
    }
  }

  /** Those of the night that made the snapshot. */
  private MergeRules rules(Provenance.Merging merging) {
    return new MergeRules(
            comparing.table().key(),
            null,
            merging.rules(),
            new MergeRules.Presence(
                true, MergeRules.WhenMissing.KEEP, merging.marks(), merging.deleteWhen()),
            new MergeRules.Tracking(
                merging.changeColumn(), merging.stampColumn(), merging.history()))
        .continuingDay();
  }

  private void checkLimit(long lost, long rows) {
    if (lost > 0 && lost > mayRemove.applyAsLong(rows)) {
      throw new LadleException(
          "The repair would remove or mark "
              + Words.number(lost)
              + " of the snapshot's "
              + Words.count(rows, "row")
              + ", so nothing was repaired. If they were meant to go, run again with --max-deleted "
              + lost
              + ".");
    }
  }
}
