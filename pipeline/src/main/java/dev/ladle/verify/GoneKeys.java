package dev.ladle.verify;

import dev.ladle.condition.Conditions;
import dev.ladle.extract.ReadOptions;
import dev.ladle.merge.Base;
import dev.ladle.mysql.Relation;
import dev.ladle.partition.Dataset;
import dev.ladle.partition.Manifest;
import dev.ladle.partition.Provenance;
import dev.ladle.rows.Batch;
import dev.ladle.rows.Schema;
import dev.ladle.run.Reporter;
import dev.ladle.sort.Cursor;
import dev.ladle.sort.KeyRange;
import dev.ladle.sort.Sorted;
import dev.ladle.storage.Location;
import dev.ladle.table.Shard;
import dev.ladle.table.SourceTable;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** Compares keys alone, to find those that a night must take out of a snapshot. */
final class GoneKeys {
  private final SourceTable table;
  private final Base snapshot;
  private final Columns key;
  private final ReadOptions reading;
  private final Scratch scratch;
  private final Reporter reporter;

  GoneKeys(Comparing comparing, Base snapshot, Location directory) {
    this.table = comparing.table();
    this.snapshot = snapshot;
    this.key = Columns.ofKey(comparing.table(), snapshot.data().schema());
    this.reading = comparing.reading();
    this.reporter = comparing.reporter();
    this.scratch = new Scratch(directory, snapshot.data().format(), reporter);
  }

  Comparing.KeyChanges changes(Changed changed) throws IOException {
    Provenance.Merging was = snapshot.merging();
    Schema stored = snapshot.data().schema();
    // A row that --delete-when leaves out is missing every night, and must not count as returned.
    Columns fetched =
        Columns.ofKey(
            table,
            stored,
            was.deleteWhen() == null
                ? List.of()
                : Conditions.columns(was.deleteWhen(), "--delete-when", stored));
    try (Collected gone = scratch.collectKeys(key);
        Collected returned = scratch.collectKeys(key)) {
      comparison(fetched, was.marks(), was.changeColumn(), was.deleteWhen())
          .run(
              changed,
              new Findings() {
                @Override
                public void gone(Batch rows, int row) throws IOException {
                  gone.add(rows, row);
                }

                @Override
                public void missing(Batch source, int row) throws IOException {
                  returned.add(source, row);
                }

                @Override
                public void marked(Batch source, int row) throws IOException {
                  returned.add(source, row);
                }
              });
      Shard shard = key.table().first();
      // Without a unique index, the row that matches may be another one.
      boolean spareRespelled =
          key.table().hasCollatedKey() && shard.relation().isUnique(Relation.names(shard.key()));
      return new Comparing.KeyChanges(
          spareRespelled ? spellings().unmatched(gone.finish()) : gone.finish(),
          ReturnedKeys.of(returned.finish(), key, scratch));
    }
  }

  Comparing.OnlyStored onlyStored() throws IOException {
    LongAdder gone = new LongAdder();
    Provenance.Merging was = snapshot.merging();
    Tally tally =
        comparison(key, was.marks(), was.changeColumn(), null)
            .run(new Changed(null), (rows, row) -> gone.increment());
    long current = tally.stored.sum();
    return new Comparing.OnlyStored(
        was.history() == null ? 0 : snapshot.data().rows() - current,
        tally.marked.sum(),
        gone.sum() + tally.unasked.sum(),
        current - tally.marked.sum());
  }

  Dataset respelled(Dataset fresh) throws IOException {
    if (key.table().hasCollatedKey() && fresh.rows() > 0) {
      Comparison markedToo = comparison(key, Map.of(), null, null);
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

  /** It passes over the rows that have these marks, and knows of no column's rule. */
  private Comparison comparison(
      Columns columns,
      Map<String, String> marks,
      @Nullable String changeColumn,
      @Nullable String deleteWhen)
      throws IOException {
    Provenance.Merging was = snapshot.merging();
    Provenance.Merging merging =
        new Provenance.Merging(
            Map.of(),
            was.whenMissing(),
            marks,
            deleteWhen,
            changeColumn,
            null,
            was.history(),
            was.addedColumns().stream().filter(marks::containsKey).toList());
    return new Comparison(new Base(snapshot.data(), merging), columns, reading, scratch, reporter);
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
