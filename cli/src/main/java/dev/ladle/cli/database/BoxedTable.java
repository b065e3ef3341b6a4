package dev.ladle.cli.database;

import static java.util.Objects.requireNonNullElse;

import dev.ladle.extractor.source.SourceDatabase;
import java.io.IOException;
import java.io.PrintWriter;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** Prints a result in the box that scripts written for Sqoop cut their values from. */
final class BoxedTable {
  private static final int MAX_PADDING = 20;
  private static final int ROWS_BETWEEN_CHECKS = 1024;

  private BoxedTable() {}

  static void print(SourceDatabase database, ResultSet rows, PrintWriter out)
      throws SQLException, IOException {
    ResultSetMetaData columns = rows.getMetaData();
    List<Integer> widths = new ArrayList<>();
    List<String> cells = new ArrayList<>();
    for (int column = 1; column <= columns.getColumnCount(); column++) {
      widths.add(Math.min(MAX_PADDING, columns.getColumnDisplaySize(column)));
      cells.add(columns.getColumnLabel(column));
    }
    String rule = "-".repeat(1 + widths.stream().mapToInt(width -> width + 3).sum());
    out.println(rule);
    out.println(line(cells, widths));
    out.println(rule);
    for (long count = 1; rows.next(); count++) {
      for (int i = 0; i < cells.size(); i++) {
        cells.set(i, requireNonNullElse(database.show(rows, i + 1), "(null)"));
      }
      out.println(line(cells, widths));
      if (count % ROWS_BETWEEN_CHECKS == 0 && out.checkError()) {
        throw new IOException("standard output is closed");
      }
    }
    out.println(rule);
  }

  private static String line(List<String> cells, List<Integer> widths) {
    StringBuilder line = new StringBuilder("| ");
    for (int i = 0; i < cells.size(); i++) {
      line.append(cells.get(i))
          .append(" ".repeat(Math.max(0, widths.get(i) - cells.get(i).length())))
          .append(" | ");
    }
    return line.toString();
  }
}
