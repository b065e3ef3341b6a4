package dev.ladle.cli.database;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.PrintWriter;
import java.math.BigInteger;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Prints a result in the box that scripts written for Sqoop cut their values from. */
final class BoxedTable {
  private static final int MAX_PADDING = 20;
  private static final int ROWS_BETWEEN_CHECKS = 1024;

  private BoxedTable() {}

  static void print(ResultSet rows, PrintWriter out) throws SQLException, IOException {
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
        cells.set(i, text(rows.getBytes(i + 1), columns.getColumnType(i + 1)));
      }
      out.println(line(cells, widths));
      if (count % ROWS_BETWEEN_CHECKS == 0 && out.checkError()) {
        throw new IOException("standard output is closed");
      }
    }
    out.println(rule);
  }

  // This prints the server's own text, because the driver refuses zero dates and long times.
  private static String text(byte @Nullable [] value, int type) {
    if (value == null) {
      return "(null)";
    }
    return switch (type) {
      case Types.BIT -> new BigInteger(1, value).toString();
      case Types.BINARY, Types.VARBINARY, Types.LONGVARBINARY ->
          HexFormat.ofDelimiter(" ").formatHex(value);
      default -> new String(value, UTF_8);
    };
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
