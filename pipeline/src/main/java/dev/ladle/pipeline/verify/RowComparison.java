package dev.ladle.pipeline.verify;

import dev.ladle.common.model.MergeRules;
import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.Schema;
import dev.ladle.extractor.source.Buckets;
import dev.ladle.formats.FileFormat;
import dev.ladle.merger.condition.Conditions;
import dev.ladle.merger.edit.RowView;
import dev.ladle.merger.sort.Cursor;
import dev.ladle.merger.sort.KeyRange;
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
  private final ComparisonCounts counts;
  private final Findings findings;
  private final int lateStamp;
  private final Predicate<RowView> deleteWhen;
  private final RowView draft;

  RowComparison(
      MergeRules rules,
      FileFormat format,
      List<String> compared,
      Cursor source,
      Cursor setAside,
      ComparisonCounts counts,
      Findings findings) {
    this.compared = compared;
    this.source = source;
    this.setAside = setAside;
    this.counts = counts;
    this.findings = findings;

    Schema schema = source.rows().schema();
    addedMarks = rules.marks().keySet().stream().filter(rules.addedColumns()::contains).toList();
    lateStamp = schema.indexOf(RowFetcher.NOTE);
    deleteWhen =
        rules.deleteWhen() == null
            ? row -> false
            : Conditions.compile(rules.deleteWhen(), "--delete-when", schema, format);
    draft = new RowView(schema);
  }

  void run(StoredRows stored, KeyRange range, List<Suspects> suspects) throws IOException {
    stored.scan(
        range,
        batch -> {
          if (batch.shard() != StoredRows.UNKNOWN_SHARD) {
            through(batch, suspects.get(batch.shard()));
          }
        });
    while (!source.atEnd()) {
      onlyInSource();
    }
  }

  private void through(StoredRows.ShardBatch batch, Suspects suspects) throws IOException {
    IntUnaryOperator bucket = suspects.buckets.of(batch.rows());
    int[] here = compared.stream().mapToInt(batch.rows().schema()::indexOf).toArray();
    int[] there = compared.stream().mapToInt(source.rows().schema()::indexOf).toArray();
    for (int row = batch.from(); row < batch.to(); row++) {
      if (fetchedHas(batch.keys(), row)) {
        if (!agrees(batch, row, here, there) && !setAside.seek(batch.keys(), row)) {
          inBoth(batch, row, differences(batch.rows(), row, here, there));
        }
        source.advance();
      } else if (suspects.differing.get(bucket.applyAsInt(row))
          && batch.states().apply(row) == StoredRows.State.LIVE
          && !setAside.seek(batch.keys(), row)) {
        findings.gone(batch.rows(), row);
      }
    }
  }

  /** Reports the fetched rows before this key, and says whether the next one has it. */
  private boolean fetchedHas(Batch keys, int row) throws IOException {
    while (!source.atEnd()) {
      int order = source.compareTo(keys, row);
      if (order >= 0) {
        return order == 0;
      }
      onlyInSource();
    }
    return false;
  }

  /** Nearly every row of a fetched bucket passes this test, so it allocates nothing. */
  private boolean agrees(StoredRows.ShardBatch batch, int row, int[] here, int[] there) {
    for (int i = 0; i < here.length; i++) {
      if (!batch.rows().column(here[i]).same(row, source.rows().column(there[i]), source.row())) {
        return false;
      }
    }
    return batch.states().apply(row) != StoredRows.State.MARKED && !isUnwanted();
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
        counts.changed.increment();
      } else {
        findings.missing(source.rows(), source.row());
      }
    }
    source.advance();
  }

  private void inBoth(StoredRows.ShardBatch batch, int row, List<String> differing)
      throws IOException {
    boolean unwanted = isUnwanted();
    if (batch.states().apply(row) == StoredRows.State.MARKED) {
      counts.marked.decrement();
      differing.addAll(addedMarks);
      if (!unwanted && !isLate()) {
        findings.marked(source.rows(), source.row());
      }
    }
    if (differing.isEmpty() && !unwanted) {
      return;
    }
    if (isLate()) {
      counts.changed.increment();
    } else if (unwanted) {
      findings.unwanted(batch.rows(), row);
    } else {
      findings.different(source.rows(), source.row(), differing);
    }
  }

  /** True if the row got a late stamp after the others that have one were set aside. */
  private boolean isLate() {
    return source.rows().column(lateStamp).value(source.row()) != 0;
  }

  private boolean isUnwanted() {
    draft.pointAt(source.rows(), source.row());
    return deleteWhen.test(draft);
  }
}
