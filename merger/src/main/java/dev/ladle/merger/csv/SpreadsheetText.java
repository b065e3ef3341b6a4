package dev.ladle.merger.csv;

import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.Schema;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a spreadsheet from running text as a formula, by the apostrophe with which its users mark
 * text.
 */
public final class SpreadsheetText {
  // Text that has such apostrophes already gets one more, so that it reads back as it was.
  private static final Pattern FORMULA =
      Pattern.compile("'*+([\\t\\r]|[\\s\\p{Z}]*+[-+=@\uFF0D\uFF0B\uFF1D\uFF20])");

  private SpreadsheetText() {}

  public static String protect(String text) {
    return FORMULA.matcher(text).lookingAt() ? "'" + text : text;
  }

  /** A negative number is no formula, so only text is marked. */
  public static List<@Nullable String> protect(List<@Nullable String> row, Schema schema) {
    List<@Nullable String> safe = new ArrayList<>();
    for (String value : row) {
      safe.add(
          value != null && schema.type(safe.size()).kind() == ColumnType.Kind.STRING
              ? protect(value)
              : value);
    }
    return safe;
  }

  static String restore(String field) {
    return field.startsWith("'") && FORMULA.matcher(field).lookingAt() ? field.substring(1) : field;
  }
}
