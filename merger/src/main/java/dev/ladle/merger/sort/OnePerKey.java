package dev.ladle.merger.sort;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.Key;
import dev.ladle.common.rows.ValuePrinter;
import dev.ladle.common.run.LadleException;

/** Collects rows that arrive in key order, and keeps one for each key. */
final class OnePerKey {
  private final Ordering ordering;
  private final Key key;
  private final int orderBy;
  private final Batch kept;
  private final Batch keptKeys;
  private long collapsed;

  OnePerKey(Ordering ordering) {
    this.ordering = ordering;
    this.key = ordering.key();
    this.orderBy =
        ordering.orderBy() == null
            ? -1
            : ordering.schema().require(ordering.orderBy(), "--order-by");
    this.kept = new Batch(ordering.schema());
    this.keptKeys = key.of(kept);
  }

  Batch kept() {
    return kept;
  }

  long collapsed() {
    return collapsed;
  }

  boolean repeatsLastKey(Batch keys, int row) {
    return ordering.repeats() != Ordering.Repeats.KEPT
        && !kept.isEmpty()
        && keptKeys.compareRows(kept.size() - 1, keys, row) == 0;
  }

  /** Among equals, the row added last wins. */
  void add(Batch rows, Batch keys, int row) {
    if (!repeatsLastKey(keys, row)) {
      kept.addRow(rows, row);
      return;
    }
    int last = kept.size() - 1;
    collapsed++;
    if (orderBy < 0) {
      if (ordering.repeats() == Ordering.Repeats.REFUSED || !kept.sameRow(last, rows, row)) {
        throw new LadleException(
                "Two rows have the key "
                    + ValuePrinter.describe(keys, row)
                    + ordering.conflict().words())
            .as(ordering.conflict().problem());
      }
    } else if (rows.column(orderBy).compare(row, kept.column(orderBy), last) >= 0) {
      for (int column = 0; column < ordering.schema().size(); column++) {
        kept.column(column).setFrom(last, rows.column(column), row);
      }
    }
  }
}
