package dev.ladle.merger.diff;

import static java.util.Objects.requireNonNullElse;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.Schema;
import dev.ladle.formats.FileFormat;
import dev.ladle.merger.condition.Literals;
import dev.ladle.merger.csv.SpreadsheetText;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.QuoteMode;
import org.jspecify.annotations.Nullable;

/**
 * Writes every difference as CSV: one line for each value, after the kind of change and the key.
 */
public record DiffCsv(RowDiff diff, FileFormat format, Appendable out, RowDiff.Listener next)
    implements RowDiff.Listener {
  private static final CSVFormat CSV =
      CSVFormat.RFC4180
          .builder()
          .setQuoteMode(QuoteMode.ALL_NON_NULL)
          .setRecordSeparator('\n')
          .get();

  public void header() throws IOException {
    CSV.printRecord(
        out,
        Stream.of(List.of("change"), diff.identity(), List.of("column", "old", "new"))
            .flatMap(List::stream)
            .map(SpreadsheetText::protect)
            .toArray());
  }

  @Override
  public void removed(Batch rows, int row, boolean repeated) throws IOException {
    print("removed", show(rows, row), null);
    next.removed(rows, row, repeated);
  }

  @Override
  public void added(Batch rows, int row) throws IOException {
    print("added", null, show(rows, row));
    next.added(rows, row);
  }

  @Override
  public void changed(Batch old, int oldRow, Batch rows, int row) throws IOException {
    print("changed", show(old, oldRow), show(rows, row));
    next.changed(old, oldRow, rows, row);
  }

  private List<@Nullable String> show(Batch rows, int row) {
    return SpreadsheetText.protect(new Literals(format).show(rows, row), rows.schema());
  }

  private void print(
      String change,
      @Nullable List<@Nullable String> before,
      @Nullable List<@Nullable String> after)
      throws IOException {
    Schema schema = diff.schema();
    List<Integer> key = diff.identity().stream().map(schema::indexOf).toList();
    List<@Nullable String> start = new ArrayList<>(List.of(change));
    key.forEach(column -> start.add(requireNonNullElse(before, after).get(column)));
    if (key.size() == schema.size()) {
      printLine(start, null, null, null);
    }
    for (int i = 0; i < schema.size(); i++) {
      if (!key.contains(i)
          && (before == null || after == null || !Objects.equals(before.get(i), after.get(i)))) {
        printLine(
            start,
            SpreadsheetText.protect(schema.name(i)),
            before == null ? null : before.get(i),
            after == null ? null : after.get(i));
      }
    }
  }

  private void printLine(
      List<@Nullable String> start,
      @Nullable String column,
      @Nullable String before,
      @Nullable String after)
      throws IOException {
    CSV.printRecord(out, Stream.concat(start.stream(), Stream.of(column, before, after)).toArray());
  }
}
