package dev.ladle.cli.files;

import dev.ladle.common.rows.Schema;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.commons.text.StringEscapeUtils;
import org.jspecify.annotations.Nullable;

/** Columns aligned for people. The first rows set the widths, so that the rest can stream. */
final class TablePrinter implements RowPrinter {
  private static final int MEASURED_ROWS = 1000;
  private static final int MEASURED_CHARACTERS = 1 << 20;
  private static final int WIDEST_PADDING = 60;
  private static final Pattern CONTROL = Pattern.compile("\\p{Cc}");
  private static final Pattern DOUBLE_WIDTH =
      Pattern.compile(
          "[\\p{IsHan}\\p{IsHangul}\\u3000-\\u30ff\\uff01-\\uff60\\x{1f300}-\\x{1faff}]");

  private final Schema schema;
  private final PrintWriter out;
  private final int[] widths;
  private final List<List<String>> held = new ArrayList<>();
  private long heldCharacters;
  private boolean streaming;

  TablePrinter(Schema schema, PrintWriter out) {
    this.schema = schema;
    this.out = out;
    this.widths = new int[schema.size()];
    hold(schema.names().stream().map(TablePrinter::cell).toList());
  }

  @Override
  public void print(List<@Nullable String> row) {
    List<String> cells = row.stream().map(TablePrinter::cell).toList();
    if (streaming) {
      printLine(cells);
      return;
    }
    hold(cells);
    if (held.size() > MEASURED_ROWS || heldCharacters > MEASURED_CHARACTERS) {
      finish();
    }
  }

  private void hold(List<String> cells) {
    held.add(cells);
    for (int column = 0; column < widths.length; column++) {
      widths[column] = Math.max(widths[column], Math.min(WIDEST_PADDING, width(cells.get(column))));
      heldCharacters += cells.get(column).length();
    }
  }

  @Override
  public void finish() {
    if (!streaming) {
      held.add(1, IntStream.of(widths).mapToObj("-"::repeat).toList());
      held.forEach(this::printLine);
      held.clear();
      streaming = true;
    }
  }

  private void printLine(List<String> cells) {
    StringJoiner line = new StringJoiner("  ");
    for (int column = 0; column < widths.length; column++) {
      String cell = cells.get(column);
      String padding = " ".repeat(Math.max(0, widths[column] - width(cell)));
      line.add(RowPrinter.isNumber(schema.type(column)) ? padding + cell : cell + padding);
    }
    out.println(line.toString().stripTrailing());
  }

  // A stored line break would split the row, and an escape character would steer the terminal.
  private static String cell(@Nullable String value) {
    return value == null
        ? "NULL"
        : CONTROL
            .matcher(value)
            .replaceAll(
                control -> Matcher.quoteReplacement(StringEscapeUtils.escapeJava(control.group())));
  }

  private static int width(String cell) {
    return cell.codePointCount(0, cell.length())
        + (int) DOUBLE_WIDTH.matcher(cell).results().count();
  }
}
