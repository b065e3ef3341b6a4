package dev.ladle.pipeline.erase;

import static java.util.Objects.requireNonNullElse;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.rows.Vector;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.tables.Rewrite;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Decides what becomes of each row of a period's files, or of its deleted keys. It serves one
 * thread.
 */
final class Verdicts implements Rewrite.Filter {
  private final Subjects.Finder finder;
  private final PresentRows.Comparison source;
  private final Schema schema;
  private final boolean ofKeys;
  private final boolean sparesMatches;

  /** Receives a row that must go, or that must lose only the {@code surplus} columns. */
  interface Visitor {
    void visit(int row, boolean matches, @Nullable List<String> surplus);
  }

  /** {@code sparesMatches} leaves the rows by which a later run can still find the others. */
  Verdicts(
      Subjects subjects,
      PresentRows present,
      StoredPeriod period,
      Dataset data,
      boolean sparesMatches) {
    this.finder = subjects.in(period.manifest(), data.schema(), data.format());
    this.source = present.new Comparison(finder.rows);
    this.schema = data.schema();
    this.ofKeys = !data.equals(period.rows());
    this.sparesMatches = sparesMatches;
  }

  void judge(int size, IntFunction<Vector> columns, Visitor visitor) {
    finder.rows.open(columns);
    for (int row = 0; row < size; row++) {
      boolean matches = finder.matches(row);
      if (matches ? sparesMatches : !finder.hasKnownKey(row)) {
        continue;
      }
      List<String> surplus =
          ofKeys ? (source.hasKey(row) ? List.of() : null) : source.surplus(row, matches);
      if (surplus == null || !surplus.isEmpty()) {
        visitor.visit(row, matches, surplus);
      }
    }
  }

  @Override
  public Schema schema() {
    return schema;
  }

  @Override
  public boolean keepsOrder(String column) {
    return true;
  }

  @Override
  public Batch apply(Batch rows, BitSet removed) {
    judge(
        rows.size(),
        rows::column,
        (row, matches, surplus) -> {
          removed.set(row, surplus == null);
          for (String column : requireNonNullElse(surplus, List.<String>of())) {
            Vector values = rows.column(finder.rows.position(column));
            Vector none = new Vector(values.type());
            none.addNull();
            values.setFrom(row, none, 0);
          }
        });
    return rows;
  }
}
