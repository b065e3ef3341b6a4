package dev.ladle.merger.diff;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.Key;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.rows.ValuePrinter;
import dev.ladle.formats.FileFormat;
import dev.ladle.merger.condition.Literals;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Counts differences, and keeps the first few of each kind. */
public final class DiffSummary implements RowDiff.Listener {
  private static final int SAMPLES_OF_A_KIND = 10;

  /** One row that differs. {@code change} is added, removed or changed. */
  public record Sample(String change, String key, List<Cell> cells) {}

  /** One value that differs. Null is NULL. */
  public record Cell(String column, @Nullable String before, @Nullable String after) {}

  private final Schema schema;
  private final Key key;
  private final Literals values;
  private final long[] byColumn;
  private final Map<String, Long> counts = new HashMap<>();
  private final List<Sample> samples = new ArrayList<>();

  public DiffSummary(RowDiff diff, FileFormat format) {
    schema = diff.schema();
    key = new Key(schema, diff.identity());
    values = new Literals(format);
    byColumn = new long[schema.size()];
  }

  @Override
  public void removed(Batch rows, int row, boolean repeated) {
    note("removed", rows, row, List::of);
  }

  @Override
  public void added(Batch rows, int row) {
    note("added", rows, row, List::of);
  }

  @Override
  public void changed(Batch old, int oldRow, Batch rows, int row) {
    int[] columns =
        IntStream.range(0, schema.size())
            .filter(i -> !old.column(i).same(oldRow, rows.column(i), row))
            .toArray();
    IntStream.of(columns).forEach(i -> byColumn[i]++);
    note(
        "changed",
        rows,
        row,
        () -> {
          List<@Nullable String> before = values.show(old, oldRow);
          List<@Nullable String> after = values.show(rows, row);
          return IntStream.of(columns)
              .mapToObj(i -> new Cell(schema.name(i), before.get(i), after.get(i)))
              .toList();
        });
  }

  private void note(String change, Batch rows, int row, Supplier<List<Cell>> cells) {
    if (counts.merge(change, 1L, Long::sum) <= SAMPLES_OF_A_KIND) {
      samples.add(new Sample(change, ValuePrinter.describe(key.of(rows), row), cells.get()));
    }
  }

  /** Adds the differences of the next range of keys. */
  public DiffSummary plus(DiffSummary next) {
    for (Sample sample : next.samples) {
      if (samples.stream().filter(own -> own.change.equals(sample.change)).count()
          < SAMPLES_OF_A_KIND) {
        samples.add(sample);
      }
    }
    next.counts.forEach((change, count) -> counts.merge(change, count, Long::sum));
    Arrays.setAll(byColumn, i -> byColumn[i] + next.byColumn[i]);
    return this;
  }

  public long count(String change) {
    return counts.getOrDefault(change, 0L);
  }

  public long total() {
    return counts.values().stream().mapToLong(count -> count).sum();
  }

  /** Returns in how many rows each column differs. */
  public Map<String, Long> byColumn() {
    Map<String, Long> named = new LinkedHashMap<>();
    IntStream.range(0, byColumn.length)
        .filter(i -> byColumn[i] > 0)
        .forEach(i -> named.put(schema.name(i), byColumn[i]));
    return named;
  }

  public List<Sample> samples() {
    return samples;
  }
}
