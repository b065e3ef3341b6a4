package dev.ladle.pipeline.exports;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.Column;
import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.ColumnType.Kind;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.rows.ValuePrinter;
import dev.ladle.common.rows.Vector;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Warning;
import dev.ladle.common.run.Words;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.SourceType;
import dev.ladle.formats.TextLayout;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Text from another writer. Its fields are read as they stand, for the target's types to judge. */
public final class ForeignFields {
  private static final byte[] HIVE_NULL = {'\\', 'N'};

  private final List<SourceColumn> columns;
  private final List<String> nullsOfNonStrings;
  private long likeHiveNull;
  private long quoted;
  private final boolean takesQuotesAsText;

  ForeignFields(List<SourceColumn> columns, TextLayout layout) {
    this.columns = columns;
    takesQuotesAsText = layout.enclosure().isEmpty();
    String marker = layout.nullNonString();
    // By now the reader has removed escapes. Sqoop takes an empty number or date for NULL too.
    nullsOfNonStrings =
        List.of(
            marker, layout.escape().isEmpty() ? marker : marker.replace(layout.escape(), ""), "");
  }

  static Schema schema(List<SourceColumn> columns) {
    return new Schema(
        columns.stream()
            .map(
                column ->
                    new Column(
                        column.name(), ColumnType.of(isBinary(column) ? Kind.BINARY : Kind.STRING)))
            .toList());
  }

  private static boolean isBinary(SourceColumn column) {
    return column.type().family() == SourceType.Family.BINARY
        || column.type().family() == SourceType.Family.SPATIAL;
  }

  private static boolean isText(SourceColumn column) {
    return column.type().holdsCharacters();
  }

  /** The reader takes a blank line for a row wherever there is just one column. */
  boolean isBlankLine(Batch rows, int row) {
    return rows.schema().size() == 1
        && !isText(columns.get(0))
        && !isBinary(columns.get(0))
        && !nullsOfNonStrings.get(0).isEmpty()
        && ValuePrinter.show(rows.column(0), row).isBlank();
  }

  boolean isHeader(Batch rows) {
    return columns.size() > 1
        && IntStream.range(0, columns.size())
            .allMatch(
                i ->
                    ValuePrinter.show(rows.column(i), 0)
                        .strip()
                        .equalsIgnoreCase(columns.get(i).name()));
  }

  void markNulls(Batch rows) {
    for (int i = 0; i < columns.size(); i++) {
      Vector values = rows.column(i);
      for (int row = 0; row < values.size() && !isBinary(columns.get(i)); row++) {
        if (isText(columns.get(i))) {
          quoted += takesQuotesAsText && isQuoted(values, row) ? 1 : 0;
          likeHiveNull +=
              Vector.lengthOf(values.value(row)) == HIVE_NULL.length
                      && Arrays.equals(values.bytes(row), HIVE_NULL)
                  ? 1
                  : 0;
        } else if (!values.isNull(row)
            && nullsOfNonStrings.contains(ValuePrinter.show(values, row).strip())) {
          values.nulls()[row] = true;
          values.values()[row] = 0;
        }
      }
    }
  }

  private static boolean isQuoted(Vector values, int row) {
    int start = Vector.offsetOf(values.value(row));
    int length = Vector.lengthOf(values.value(row));
    return length > 1
        && values.heap().array()[start] == '"'
        && values.heap().array()[start + length - 1] == '"';
  }

  void warn(Reporter reporter) {
    if (quoted > 0) {
      reporter.warning(
          Warning.VALUE_LIKE_NULL,
          "Wrote %s with the quotes around, as Sqoop does. For a CSV file, add --csv if it has a"
              + " header, or else --input-optionally-enclosed-by '\"'.",
          Words.count(quoted, "value"));
    }
    if (likeHiveNull > 0) {
      reporter.warning(
          Warning.VALUE_LIKE_NULL,
          "Wrote the text \\N for "
              + Words.count(likeHiveNull, "value")
              + ". If Hive meant NULL by it, add --input-null-string '\\\\N'.");
    }
  }
}
