package dev.ladle.cli.files;

import com.google.gson.stream.JsonWriter;
import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.Schema;
import dev.ladle.merger.csv.SpreadsheetText;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.QuoteMode;
import org.jspecify.annotations.Nullable;

/** One of the formats of {@code cat}. */
interface RowPrinter {
  void print(List<@Nullable String> row) throws IOException;

  default void finish() {}

  /**
   * NULL is an empty field and empty text is quoted, which is how {@code merge --csv} reads them.
   */
  static RowPrinter csv(Schema schema, PrintWriter out) throws IOException {
    CSVFormat quoted = CSVFormat.RFC4180.builder().setQuoteMode(QuoteMode.ALL_NON_NULL).get();
    RowPrinter printer =
        row -> {
          for (int column = 0; column < row.size(); column++) {
            String value = row.get(column);
            // A reader drops any white space around a bare field, an ideographic space too.
            // One that splits at semicolons or tabs would begin a new cell there.
            boolean fragile =
                value != null
                    && (value.isEmpty()
                        || !value.equals(value.strip())
                        || value.indexOf(';') >= 0
                        || value.indexOf('\t') >= 0);
            (fragile ? quoted : CSVFormat.RFC4180).print(value, out, column == 0);
          }
          out.print('\n');
        };
    printer.print(new ArrayList<>(schema.names().stream().map(SpreadsheetText::protect).toList()));
    return row -> printer.print(SpreadsheetText.protect(row, schema));
  }

  static RowPrinter jsonLines(Schema schema, PrintWriter out) {
    return row -> {
      JsonWriter json = new JsonWriter(out).beginObject();
      for (int column = 0; column < row.size(); column++) {
        String value = row.get(column);
        ColumnType type = schema.type(column);
        json.name(schema.name(column));
        // JSON has no number for NaN and the infinities, which end in a letter.
        if (value != null
            && (type.kind() == ColumnType.Kind.BOOLEAN
                || (isNumber(type) && Character.isDigit(value.charAt(value.length() - 1))))) {
          json.jsonValue(value);
        } else {
          json.value(value);
        }
      }
      json.endObject();
      out.print('\n');
    };
  }

  static boolean isNumber(ColumnType type) {
    return switch (type.kind()) {
      case TINYINT, SMALLINT, INT, BIGINT, FLOAT, DOUBLE, DECIMAL -> true;
      default -> false;
    };
  }
}
