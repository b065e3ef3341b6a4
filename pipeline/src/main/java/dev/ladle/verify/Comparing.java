package dev.ladle.verify;

import dev.ladle.extract.ReadOptions;
import dev.ladle.merge.Base;
import dev.ladle.mysql.Relation;
import dev.ladle.partition.Dataset;
import dev.ladle.partition.Datasets;
import dev.ladle.partition.Manifest;
import dev.ladle.partition.Provenance;
import dev.ladle.partition.Published;
import dev.ladle.run.Reporter;
import dev.ladle.run.Words;
import dev.ladle.sort.Cursor;
import dev.ladle.sort.KeyRange;
import dev.ladle.sort.Sorted;
import dev.ladle.storage.LocalLocation;
import dev.ladle.storage.Location;
import dev.ladle.table.Shard;
import dev.ladle.table.SourceTable;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * Compares snapshots with the table that they were read from. A failed read of either side throws.
 */
public record Comparing(SourceTable table, ReadOptions reading, Reporter reporter) {
  public static final Duration USUAL_LOOKBACK = Duration.ofMinutes(10);

  /**
   * The keys of live rows that MySQL no longer has. One that it merely spells otherwise stays until
   * {@link #respelledKeys} can put the new spelling in its place.
   */
  public Dataset vanishedKeys(Base snapshot, Location scratch) throws IOException {
    Scratch files = new Scratch(scratch, snapshot.data().format(), reporter);
    Columns key = Columns.ofKey(table, snapshot.data().schema());
    Dataset gone =
        goneAsBytes(
            keysOnly(
                snapshot,
                snapshot.merging().marks(),
                snapshot.merging().changeColumn(),
                key,
                files),
            snapshot,
            key,
            files);
    // Without a unique index, the row that matches may be another one.
    return Spellings.canVary(table)
            && table.first().relation().isUnique(Relation.names(table.first().key()))
        ? new Spellings(key, Shard::selection, files, reporter).unmatched(gone)
        : gone;
  }

  /**
   * The keys, marked or not, that are gone as bytes but that MySQL matches to a row of {@code
   * fresh}.
   */
  public Dataset respelledKeys(Base snapshot, Dataset fresh, Location scratch) throws IOException {
    Scratch files = new Scratch(scratch, snapshot.data().format(), reporter);
    Columns key = Columns.ofKey(table, snapshot.data().schema());
    if (Spellings.canVary(table) && fresh.rows() > 0) {
      Comparison comparison = keysOnly(snapshot, Map.of(), null, key, files);
      if (bringsNewKey(fresh, comparison.stored(), key, files)) {
        return new Spellings(key, Shard::selection, files, reporter)
            .replacedBy(fresh, goneAsBytes(comparison, snapshot, key, files));
      }
    }
    try (Collected none = files.collect(key.select(key.key()), key.key())) {
      return none.finish();
    }
  }

  private Comparison keysOnly(
      Base snapshot,
      Map<String, String> marks,
      @Nullable String changeColumn,
      Columns key,
      Scratch files)
      throws IOException {
    Provenance.Merging was = snapshot.merging();
    Provenance.Merging merging =
        new Provenance.Merging(
            Map.of(),
            was.whenMissing(),
            marks,
            null,
            changeColumn,
            null,
            was.history(),
            was.addedColumns().stream().filter(marks::containsKey).toList());
    return new Comparison(new Base(snapshot.data(), merging), key, reading, files, reporter);
  }

  private static boolean bringsNewKey(Dataset fresh, StoredRows stored, Columns key, Scratch files)
      throws IOException {
    LongAdder known = new LongAdder();
    Sorted arrived = files.sort(fresh, stored.ordering(key.select(key.key()), "."));
    try (Cursor arrivals = arrived.cursor(KeyRange.ALL)) {
      stored.scanKeys(
          stretch -> {
            for (int row = stretch.from(); row < stretch.to(); row++) {
              known.add(arrivals.seek(stretch.keys(), row) ? 1 : 0);
            }
          });
    }
    return known.sum() < arrived.rows();
  }

  private Dataset goneAsBytes(Comparison comparison, Base snapshot, Columns key, Scratch files)
      throws IOException {
    // Any row that is set aside exists, so this only keeps new rows from spoiling their buckets.
    Changed changed =
        Changed.after(Manifest.read(snapshot.data().directory()).orElse(null), USUAL_LOOKBACK);
    try (Collected gone = files.collect(key.select(key.key()), key.key())) {
      comparison.run(changed, gone::add);
      return gone.finish();
    }
  }

  public Verification verify(Published snapshot) throws IOException {
    return verify(snapshot, USUAL_LOOKBACK);
  }

  /**
   * Compares every row, and records the outcome beside the data. {@code lookback} is how far the
   * next night will reach back.
   */
  public Verification verify(Published snapshot, Duration lookback) throws IOException {
    Location scratch = new LocalLocation(Files.createTempDirectory("ladle-verify-"));
    try {
      Verification verification =
          compare(
              snapshot,
              lookback,
              new Scratch(scratch, snapshot.manifest().format(), reporter),
              Differences.Corrections.NONE);
      Verified.of(verification).record(snapshot, reporter);
      return verification;
    } finally {
      scratch.delete();
    }
  }

  Verification compare(
      Published snapshot, Duration lookback, Scratch scratch, Differences.Corrections corrections)
      throws IOException {
    Base base = base(snapshot);
    Columns columns = Columns.ofRows(table, snapshot.manifest());
    Differences differences = new Differences(columns, base.merging(), corrections);
    Comparison comparison = new Comparison(base, columns, reading, scratch, reporter);
    Changed changed = Changed.after(snapshot.manifest(), lookback);
    Tally tally =
        Spellings.canVary(table) && !differences.keepsDeleted()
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
    try (Collected gone = scratch.collect(key.select(key.key()), key.key())) {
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
