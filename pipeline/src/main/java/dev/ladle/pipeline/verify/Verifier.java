package dev.ladle.pipeline.verify;

import dev.ladle.common.run.RunContext;
import dev.ladle.common.run.Warning;
import dev.ladle.common.run.Words;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.TemporaryFiles;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.source.ReadOptions;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.MergeBase;
import dev.ladle.formats.dataset.ScratchWriter;
import dev.ladle.pipeline.source.Shard;
import dev.ladle.pipeline.source.SourceTable;
import dev.ladle.tables.Partition;
import dev.ladle.tables.manifest.LogState;
import java.io.IOException;
import java.time.OffsetDateTime;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Compares snapshots with the table that they were read from. A failed read of either side throws.
 */
public record Verifier(SourceTable table, ReadOptions reading, RunContext context) {

  /**
   * How the keys differ.
   *
   * @param vanished those of live rows that the source no longer has. One that it merely spells
   *     otherwise stays until {@link #respelledKeys} can put the new spelling in its place
   */
  public record KeyChanges(Dataset vanished, ReturnedKeys returned) {}

  /** The rows that only a snapshot has. {@code gone} counts those among its {@code live} ones. */
  public record OnlyStored(long past, long marked, long gone, long live) {}

  /** Leaves out the rows that are stamped since {@code windowStart}. */
  public KeyChanges keyChanges(MergeBase snapshot, OffsetDateTime windowStart, Location scratch)
      throws IOException {
    return new DeletedKeyFinder(this, snapshot, scratch).changes(new PendingRowFilter(windowStart));
  }

  /** Returns the keys of the live rows whose shard the table no longer has. */
  public Dataset keysOfAbsentShards(MergeBase snapshot, Location scratch) throws IOException {
    return new DeletedKeyFinder(this, snapshot, scratch).ofAbsentShards();
  }

  public OnlyStored onlyStored(MergeBase snapshot) throws IOException {
    Location scratch = temporaryDirectory();
    try {
      return new DeletedKeyFinder(new Verifier(table, reading, context.local()), snapshot, scratch)
          .onlyStored();
    } finally {
      scratch.delete();
    }
  }

  private static Location temporaryDirectory() throws IOException {
    return TemporaryFiles.directory("ladle-verify-");
  }

  /**
   * Returns the keys, marked or not, that are gone as bytes but that the source matches to a row of
   * {@code incoming}.
   */
  public Dataset respelledKeys(
      MergeBase snapshot, Dataset incoming, @Nullable OffsetDateTime since, Location scratch)
      throws IOException {
    return new DeletedKeyFinder(this, snapshot, scratch)
        .respelled(incoming, new PendingRowFilter(since));
  }

  /**
   * Returns those of the sorted keys that the source matches to a row of {@code incoming}, which
   * spells them otherwise.
   */
  public Dataset respelledAmong(Dataset keys, Dataset incoming, Location scratch)
      throws IOException {
    return new CollatedKeyMatcher(
            ComparedColumns.ofKey(table, keys.schema()),
            Shard::selection,
            ScratchSpace.here(scratch, incoming.format(), context))
        .replacedBy(incoming, keys);
  }

  /** Returns some of the source's rows, in the columns and types that a partition has. */
  public Dataset fetch(Partition partition, Function<Shard, Selection> rows, Location scratch)
      throws IOException {
    scratch.makeDirectories();
    return ContentComparison.fetch(
        ComparedColumns.ofRows(table, partition.manifest()),
        rows,
        reading,
        ScratchSpace.here(scratch, partition.manifest().format(), context));
  }

  /** Compares every row of files that need not be published yet. */
  public Verification check(Partition snapshot, VerifyOptions options) throws IOException {
    Location directory = temporaryDirectory();
    try {
      ScratchSpace scratch = ScratchSpace.here(directory, snapshot.manifest().format(), context);
      return ContentComparison.appliesTo(snapshot)
          ? new ContentComparison(this, snapshot, options, scratch).run()
          : compare(snapshot, options, scratch, Differences.Corrections.NONE);
    } finally {
      directory.delete();
    }
  }

  Verification compare(
      Partition snapshot,
      VerifyOptions options,
      ScratchSpace scratch,
      Differences.Corrections corrections)
      throws IOException {
    MergeBase base = snapshot.base();
    ComparedColumns columns = ComparedColumns.ofRows(table, snapshot.manifest());
    Differences differences =
        new Differences(
            columns,
            base.rules(),
            snapshot.provenance().log() == null
                ? options
                : new VerifyOptions(options.lookback(), false),
            corrections);
    Comparison comparison = new Comparison(base, columns, reading, scratch);
    PendingRowFilter changed = PendingRowFilter.after(snapshot.manifest(), options.lookback());
    LogState log = snapshot.provenance().log();
    ComparisonCounts counts;
    if (log != null) {
      try (LoggedFindings findings = new LoggedFindings(log, columns, scratch, differences)) {
        counts = findings.addTo(comparison.run(changed, findings));
      }
    } else if (table.hasCollatedKey() && !differences.keepsDeleted()) {
      counts =
          sparingRespelled(
              comparison,
              changed,
              ComparedColumns.ofKey(columns.table(), columns.schema()),
              scratch,
              differences);
    } else {
      counts = comparison.run(changed, differences);
    }
    if (counts.unasked.sum() > 0) {
      context
          .reporter()
          .warning(
              Warning.SHARDS,
              "Could not compare "
                  + Words.count(counts.unasked.sum(), "row")
                  + " of shards that were not found, and counted them as kept. Check that every"
                  + " --connect is given.");
    }
    return differences.verification(counts);
  }

  /** A key whose new spelling is pending is not gone, because the next night replaces it. */
  private ComparisonCounts sparingRespelled(
      Comparison comparison,
      PendingRowFilter changed,
      ComparedColumns key,
      ScratchSpace scratch,
      Findings findings)
      throws IOException {
    try (ScratchWriter gone = scratch.collectKeys(key)) {
      ComparisonCounts counts = comparison.run(changed, findings.withGone(gone::add));
      new CollatedKeyMatcher(key, shard -> shard.selection().and(changed.in(shard)), scratch)
          .unmatched(gone.finish(), findings::gone);
      return counts;
    }
  }
}
