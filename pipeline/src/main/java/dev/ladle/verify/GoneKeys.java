package dev.ladle.verify;

import dev.ladle.extract.ReadOptions;
import dev.ladle.merge.Base;
import dev.ladle.mysql.Relation;
import dev.ladle.partition.Dataset;
import dev.ladle.partition.Manifest;
import dev.ladle.partition.Provenance;
import dev.ladle.run.Reporter;
import dev.ladle.sort.Cursor;
import dev.ladle.sort.KeyRange;
import dev.ladle.sort.Sorted;
import dev.ladle.storage.Location;
import dev.ladle.table.Shard;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** Compares keys alone, to find those that a night must take out of a snapshot. */
final class GoneKeys {
  private final Base snapshot;
  private final Columns key;
  private final ReadOptions reading;
  private final Scratch scratch;
  private final Reporter reporter;

  GoneKeys(Comparing comparing, Base snapshot, Location directory) {
    this.snapshot = snapshot;
    this.key = Columns.ofKey(comparing.table(), snapshot.data().schema());
    this.reading = comparing.reading();
    this.reporter = comparing.reporter();
    this.scratch = new Scratch(directory, snapshot.data().format(), reporter);
  }

  Dataset vanished() throws IOException {
    Dataset gone =
        goneAsBytes(comparison(snapshot.merging().marks(), snapshot.merging().changeColumn()));
    Shard shard = key.table().first();
    // Without a unique index, the row that matches may be another one.
    return key.table().hasCollatedKey() && shard.relation().isUnique(Relation.names(shard.key()))
        ? spellings().unmatched(gone)
        : gone;
  }

  Dataset respelled(Dataset fresh) throws IOException {
    if (key.table().hasCollatedKey() && fresh.rows() > 0) {
      Comparison markedToo = comparison(Map.of(), null);
      if (bringsNewKey(fresh, markedToo.stored())) {
        return spellings().replacedBy(fresh, goneAsBytes(markedToo));
      }
    }
    try (Collected none = scratch.collectKeys(key)) {
      return none.finish();
    }
  }

  private Spellings spellings() {
    return new Spellings(key, Shard::selection, scratch, reporter);
  }

  /**
   * It passes over the rows that have these marks, and knows of no rule that needs other columns.
   */
  private Comparison comparison(Map<String, String> marks, @Nullable String changeColumn)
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
    return new Comparison(new Base(snapshot.data(), merging), key, reading, scratch, reporter);
  }

  private boolean bringsNewKey(Dataset fresh, StoredRows stored) throws IOException {
    LongAdder known = new LongAdder();
    Sorted arrived = scratch.sort(fresh, stored.ordering(key.select(key.key()), "."));
    try (Cursor arrivals = arrived.cursor(KeyRange.ALL)) {
      stored.scanKeys(
          stretch -> {
            for (int row = stretch.from(); row < stretch.to(); row++) {
              if (arrivals.seek(stretch.keys(), row)) {
                known.increment();
              }
            }
          });
    }
    return known.sum() < arrived.rows();
  }

  private Dataset goneAsBytes(Comparison comparison) throws IOException {
    // Any row that is set aside exists, so this only keeps new rows from spoiling their buckets.
    Changed changed =
        Changed.after(
            Manifest.read(snapshot.data().directory()).orElse(null), Leeway.USUAL.lookback());
    try (Collected gone = scratch.collectKeys(key)) {
      comparison.run(changed, gone::add);
      return gone.finish();
    }
  }
}
