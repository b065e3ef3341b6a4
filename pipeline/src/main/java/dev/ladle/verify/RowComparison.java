package dev.ladle.verify;

import dev.ladle.checksum.Buckets;
import dev.ladle.condition.Conditions;
import dev.ladle.edit.Draft;
import dev.ladle.merge.Base;
import dev.ladle.partition.Provenance;
import dev.ladle.rows.Batch;
import dev.ladle.rows.Schema;
import dev.ladle.sort.Cursor;
import dev.ladle.sort.KeyRange;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.function.Predicate;

/** Walks a snapshot beside the rows that were fetched, and says how each key differs. */
final class RowComparison {
  /** A shard's buckets, and those of them that were fetched. */
  record Suspects(Buckets buckets, BitSet differing) {}

  private final List<String> compared;
  private final List<String> addedMarks;
  private final Cursor source;
  private final Cursor setAside;
  private final Tally tally;
  private final Findings findings;
  private final int lateStamp;
  private final Predicate<Draft> deleteWhen;
  private final Draft draft;

  RowComparison(
      Base snapshot,
      Columns columns,
      Cursor source,
      Cursor setAside,
      Tally tally,
      Findings findings) {
    this.compared = columns.compared();
    this.source = source;
    this.setAside = setAside;
    this.tally = tally;
    this.findings = findings;
    Provenance.Merging merging = snapshot.merging();
    Schema schema = source.rows().schema();
    addedMarks =
        merging.marks().keySet().stream().filter(merging.addedColumns()::contains).toList();
    lateStamp = schema.indexOf(Fetcher.NOTE);
    deleteWhen =
        merging.deleteWhen() == null
            ? row -> false
            : Conditions.compile(
                merging.deleteWhen(), "--delete-when", schema, snapshot.data().format());
    draft = new Draft(schema);
  }

  void run(StoredRows stored, List<Suspects> suspects) throws IOException {
    stored.scan(
        KeyRange.ALL,
        stretch -> {
          if (stretch.shard() != StoredRows.UNKNOWN_SHARD) {
            through(stretch, suspects.get(stretch.shard()));
          }
        });
    while (!source.atEnd()) {
      onlyInSource();
    }
  }

  private void through(StoredRows.Stretch stretch, Suspects suspects) throws IOException {
    IntUnaryOperator bucket = suspects.buckets.of(stretch.rows());
    int[] here = compared.stream().mapToInt(stretch.rows().schema()::indexOf).toArray();
    int[] there = compared.stream().mapToInt(source.rows().schema()::indexOf).toArray();
    for (int row = stretch.from(); row < stretch.to(); row++) {
      while (!source.atEnd() && source.compareTo(stretch.keys(), row) < 0) {
        onlyInSource();
      }
      if (!source.atEnd() && source.compareTo(stretch.keys(), row) == 0) {
        if (!setAside.seek(stretch.keys(), row)) {
          inBoth(stretch, row, differences(stretch.rows(), row, here, there));
        }
        source.advance();
      } else if (suspects.differing.get(bucket.applyAsInt(row))
          && stretch.states().apply(row) == StoredRows.State.LIVE
          && !setAside.seek(stretch.keys(), row)) {
        findings.gone(stretch.rows(), row);
      }
    }
  }

  private List<String> differences(Batch stored, int row, int[] here, int[] there) {
    List<String> differing = new ArrayList<>();
    for (int i = 0; i < here.length; i++) {
      if (!stored.column(here[i]).same(row, source.rows().column(there[i]), source.row())) {
        differing.add(compared.get(i));
      }
    }
    return differing;
  }

  private void onlyInSource() throws IOException {
    if (!setAside.seek(source.keys(), source.row()) && !isUnwanted()) {
      if (isLate()) {
        tally.changed.increment();
      } else {
        findings.missing(source.rows(), source.row());
      }
    }
    source.advance();
  }

  private void inBoth(StoredRows.Stretch stretch, int row, List<String> differing)
      throws IOException {
    boolean unwanted = isUnwanted();
    if (stretch.states().apply(row) == StoredRows.State.MARKED) {
      tally.marked.decrement();
      differing.addAll(addedMarks);
      if (!unwanted && !isLate()) {
        findings.marked(source.rows(), source.row());
      }
    }
    if (differing.isEmpty() && !unwanted) {
      return;
    }
    if (isLate()) {
      tally.changed.increment();
    } else if (unwanted) {
      findings.unwanted(stretch.rows(), row);
    } else {
      findings.different(source.rows(), source.row(), differing);
    }
  }

  /** Whether the row got a late stamp after the others that have one were set aside. */
  private boolean isLate() {
    return source.rows().column(lateStamp).value(source.row()) != 0;
  }

  private boolean isUnwanted() {
    draft.pointAt(source.rows(), source.row());
    return deleteWhen.test(draft);
  }
}
