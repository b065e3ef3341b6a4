package dev.ladle.pipeline.verify;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.model.WhenMissing;
import dev.ladle.common.run.Closer;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.RunContext;
import dev.ladle.common.storage.Lock;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.MergeBase;
import dev.ladle.formats.dataset.MergeResult;
import dev.ladle.formats.dataset.PartNames;
import dev.ladle.formats.dataset.ScratchWriter;
import dev.ladle.formats.dataset.Workspace;
import dev.ladle.merger.merge.MergeInput;
import dev.ladle.merger.merge.MergeSpec;
import dev.ladle.merger.merge.Merger;
import dev.ladle.pipeline.source.DeleteLimit;
import dev.ladle.pipeline.source.LatestSnapshot;
import dev.ladle.pipeline.source.SourceTable;
import dev.ladle.tables.Partition;
import dev.ladle.tables.Transaction;
import dev.ladle.tables.manifest.Provenance;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Publishes a corrected snapshot in place of one that differs from the source. The caller holds the
 * table's lock.
 */
public record Repair(Verifier verifier, Duration lookback, DeleteLimit limit) {
  /** {@code repaired} is null if nothing differed. */
  public record Outcome(Verification found, @Nullable LatestSnapshot repaired) {}

  /**
   * False for a partition whose rows have no key, or outlive the source's. Reading it again
   * corrects that.
   */
  public static boolean suits(Partition snapshot) {
    return !ContentComparison.appliesTo(snapshot);
  }

  public Outcome run(LatestSnapshot latest, Lock table) throws IOException {
    Partition snapshot = latest.published();
    RunContext context = verifier.context();
    Instant startedAt = context.clock().instant();
    ComparedColumns columns = ComparedColumns.ofRows(verifier.table(), snapshot.manifest());
    if (!columns.altered().isEmpty()) {
      throw new LadleException(
          "The type of %s has changed in %s since %s was made. Run sync first, and then repair.",
          String.join(", ", columns.altered()), verifier.table().product(), snapshot.location());
    }
    checkShardsAreKnown(snapshot);
    try (Transaction transaction =
            Transaction.begin(latest.table(), latest.partition(), table, context.reporter());
        Closer closer = new Closer()) {
      Workspace staging = transaction.partition().files();
      ScratchSpace scratch =
          ScratchSpace.here(
              staging.scratch("verify"), snapshot.manifest().format(), verifier.context());
      ScratchWriter rows = closer.add(scratch.collect(columns.table().schema(), columns.key()));
      ScratchWriter gone = closer.add(scratch.collectKeys(columns));
      ScratchWriter unwanted = closer.add(scratch.collectKeys(columns));
      Verification found =
          verifier.compare(
              snapshot,
              new VerifyOptions(lookback, false),
              scratch,
              new Differences.Corrections(rows::add, gone::add, unwanted::add));
      if (!found.differs()) {
        VerificationRecord.record(found, latest, context);
        return new Outcome(found, null);
      }
      MergeBase base = snapshot.base();
      Dataset incoming = rows.finish();
      incoming.forEach(requireNonNull(snapshot.provenance().source()).lengthCheck()::apply);
      Dataset vanished = gone.finish();
      Dataset respelled =
          verifier.respelledKeys(
              base,
              incoming,
              PendingRowFilter.after(snapshot.manifest(), lookback).since(),
              staging.scratch("respelled"));

      Dataset excluded = unwanted.finish();
      limit.check(
          vanished.rows() + excluded.rows() - respelled.rows(),
          found.rows() - found.pending().marked());
      List<MergeInput> inputs =
          List.of(
              new MergeInput(vanished, MergeInput.Role.ofKeys(base.rules().whenMissing())),
              new MergeInput(excluded, MergeInput.Role.DELETE_KEYS),
              new MergeInput(respelled, MergeInput.Role.DELETE_KEYS),
              new MergeInput(incoming, MergeInput.Role.ROWS));
      MergeSpec spec =
          MergeSpec.of(verifier.table().key(), base.rules().withWhenMissing(WhenMissing.KEEP));
      MergeResult merged =
          new Merger(scratch.context())
              .merge(base, inputs, spec.continuingDay().at(startedAt), staging, PartNames.unique());
      Provenance was = snapshot.manifest().provenance();
      Provenance provenance =
          Provenance.of("verify", startedAt, context.clock(), List.of(snapshot.location()))
              .withRead(was.source(), was.window())
              .withDay(was.day())
              .withMerging(base.rules());
      Partition repaired =
          transaction.commit(
              merged.data(), merged.counts(), provenance, snapshot.manifest().columnIds());
      return new Outcome(
          found, new LatestSnapshot(latest.table(), latest.partition(), repaired.manifest()));
    }
  }

  // Rows of a shard that no manifest names would never be updated or removed.
  private void checkShardsAreKnown(Partition snapshot) {
    List<String> known =
        SourceTable.shardNames(requireNonNull(snapshot.manifest().provenance().source()));
    for (String shard : SourceTable.shardNames(verifier.table().source())) {
      if (!known.contains(shard)) {
        throw new LadleException(
            "The shard %s is no part of %s. Check --connect; if the shard is new, run sync first,"
                + " and then repair.",
            shard, snapshot.location());
      }
    }
  }
}
