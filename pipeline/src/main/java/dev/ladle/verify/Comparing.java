package dev.ladle.verify;

import dev.ladle.extract.ReadOptions;
import dev.ladle.merge.Base;
import dev.ladle.partition.Dataset;
import dev.ladle.partition.Datasets;
import dev.ladle.partition.Published;
import dev.ladle.run.Reporter;
import dev.ladle.run.Words;
import dev.ladle.storage.LocalLocation;
import dev.ladle.storage.Location;
import dev.ladle.table.SourceTable;
import java.io.IOException;
import java.nio.file.Files;
import java.time.OffsetDateTime;

/**
 * Compares snapshots with the table that they were read from. A failed read of either side throws.
 */
public record Comparing(SourceTable table, ReadOptions reading, Reporter reporter) {

  /**
   * How the keys differ.
   *
   * @param vanished those of live rows that MySQL no longer has. One that it merely spells
   *     otherwise stays until {@link #respelledKeys} can put the new spelling in its place
   */
  public record KeyChanges(Dataset vanished, ReturnedKeys returned) {}

  /** The rows that only a snapshot has. {@code gone} counts those among its {@code live} ones. */
  public record OnlyStored(long past, long marked, long gone, long live) {}

  /** Leaves out the rows that are stamped since {@code windowStart}. */
  public KeyChanges keyChanges(Base snapshot, OffsetDateTime windowStart, Location scratch)
      throws IOException {
    return new GoneKeys(this, snapshot, scratch).changes(new Changed(windowStart));
  }

  public OnlyStored onlyStored(Base snapshot) throws IOException {
    Location scratch = temporaryDirectory();
    try {
      return new GoneKeys(this, snapshot, scratch).onlyStored();
    } finally {
      scratch.delete();
    }
  }

  private static Location temporaryDirectory() throws IOException {
    return new LocalLocation(Files.createTempDirectory("ladle-verify-"));
  }

  /**
   * The keys, marked or not, that are gone as bytes but that MySQL matches to a row of {@code
   * fresh}.
   */
  public Dataset respelledKeys(Base snapshot, Dataset fresh, Location scratch) throws IOException {
    return new GoneKeys(this, snapshot, scratch).respelled(fresh);
  }

  /** Compares every row, and records the outcome beside the data. */
  public Verification verify(Published snapshot, Leeway leeway) throws IOException {
    Location scratch = temporaryDirectory();
    try {
      Verification verification =
          compare(
              snapshot,
              leeway,
              new Scratch(scratch, snapshot.manifest().format(), reporter),
              Differences.Corrections.NONE);
      Verified.of(verification, snapshot).record(snapshot, reporter);
      return verification;
    } finally {
      scratch.delete();
    }
  }

  Verification compare(
      Published snapshot, Leeway leeway, Scratch scratch, Differences.Corrections corrections)
      throws IOException {
    Base base = base(snapshot);
    Columns columns = Columns.ofRows(table, snapshot.manifest());
    Differences differences = new Differences(columns, base.merging(), leeway, corrections);
    Comparison comparison = new Comparison(base, columns, reading, scratch, reporter);
    Changed changed = Changed.after(snapshot.manifest(), leeway.lookback());
    Tally tally =
        table.hasCollatedKey() && !differences.keepsDeleted()
            ? sparingRespelled(
                comparison,
                changed,
                Columns.ofKey(columns.table(), columns.schema()),
                scratch,
                differences)
            : comparison.run(changed, differences);
    if (tally.unasked.sum() > 0) {
      reporter.warning(
          "Could not compare "
              + Words.count(tally.unasked.sum(), "row")
              + " of shards that were not found, and counted them as kept. Check that every"
              + " --connect is given.");
    }
    return differences.verification(tally);
  }

  /** A key whose new spelling is pending is not gone: the next night puts that in its place. */
  private Tally sparingRespelled(
      Comparison comparison, Changed changed, Columns key, Scratch scratch, Findings findings)
      throws IOException {
    try (Collected gone = scratch.collectKeys(key)) {
      Tally tally = comparison.run(changed, findings.withGone(gone::add));
      new Spellings(key, shard -> shard.selection().and(changed.in(shard)), scratch, reporter)
          .unmatched(gone.finish(), findings::gone);
      return tally;
    }
  }

  static Base base(Published snapshot) throws IOException {
    return new Base(
        Datasets.published(snapshot.location(), snapshot.manifest()),
        snapshot.manifest().provenance().mergingOrPlain());
  }
}
