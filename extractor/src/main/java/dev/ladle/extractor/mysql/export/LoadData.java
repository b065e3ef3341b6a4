package dev.ladle.extractor.mysql.export;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.mysql.cj.conf.PropertyKey;
import com.mysql.cj.conf.RuntimeProperty;
import com.mysql.cj.jdbc.JdbcConnection;
import com.mysql.cj.jdbc.JdbcStatement;
import dev.ladle.common.rows.Bytes;
import dev.ladle.extractor.schema.Relation;
import java.io.ByteArrayInputStream;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Inserts a batch with LOAD DATA LOCAL, which spares the server the parsing of SQL. That statement
 * only warns where an INSERT fails, so its rows count only if it had nothing at all to say.
 */
final class LoadData {
  private final List<MySqlColumn> fields;
  private final String statement;
  private final int counter;

  /**
   * {@code counter} is the AUTO_INCREMENT column's place among the fields, or -1 if the table has
   * none.
   */
  LoadData(Relation into, List<MySqlColumn> fields, int counter) {
    this.fields = fields;
    this.counter = counter;
    List<String> targets = new ArrayList<>();
    List<String> assignments = new ArrayList<>();
    for (MySqlColumn field : fields) {
      String variable = "@field" + targets.size();
      String value = fromText(field);
      targets.add(value == null ? field.column().sql() : variable);
      if (value != null) {
        assignments.add(field.column().sql() + " = " + value.replace("?", variable));
      }
    }
    // The separators are in hex, which means the same under every sql_mode.
    statement =
        "LOAD DATA LOCAL INFILE 'rows' INTO TABLE "
            + into.from()
            + " CHARACTER SET utf8mb4 FIELDS TERMINATED BY X'09' ENCLOSED BY '' ESCAPED BY X'5C'"
            + " LINES TERMINATED BY X'0A' ("
            + String.join(", ", targets)
            + ")"
            + (assignments.isEmpty() ? "" : " SET " + String.join(", ", assignments));
  }

  /** Returns null where the column takes the text as it would take the value in an INSERT. */
  private static @Nullable String fromText(MySqlColumn field) {
    return switch (field.column().type().family()) {
      case INTEGER, DECIMAL, FLOAT, DOUBLE, DATE, DATETIME, TIME, TEXT, ENUM, JSON -> null;
      case TIMESTAMP -> field.sendsInstants() ? "FROM_UNIXTIME(CAST(? AS DECIMAL(16, 6)))" : "?";
      // As text, the year 0 would be 2000.
      case YEAR, BIT -> "CAST(? AS DECIMAL(20))";
      case BINARY, SPATIAL -> "UNHEX(?)";
    };
  }

  /**
   * False if the server would fill in a value, since it does so by other rules than for an INSERT.
   */
  boolean suits(List<List<@Nullable Object>> rows) {
    for (List<@Nullable Object> row : rows) {
      for (int i = 0; i < fields.size(); i++) {
        if (row.get(i) == null
            ? i == counter || !fields.get(i).column().nullable()
            : i == counter && Objects.equals(row.get(i), 0L)) {
          return false;
        }
      }
    }
    return true;
  }

  /** After false, the transaction must be rolled back. */
  boolean send(Connection connection, List<List<@Nullable Object>> rows) throws SQLException {
    RuntimeProperty<Boolean> allowed =
        connection
            .unwrap(JdbcConnection.class)
            .getPropertySet()
            .getBooleanProperty(PropertyKey.allowLoadLocalInfile);
    Bytes text = text(rows);
    try (Statement load = connection.createStatement()) {
      // The driver answers with this stream, whatever name the server asks for.
      // Once it is read, any further request is refused.
      load.unwrap(JdbcStatement.class)
          .setLocalInfileInputStream(
              new ByteArrayInputStream(text.array(), 0, text.size()) {
                @Override
                public synchronized int read(byte[] into, int offset, int length) {
                  allowed.setValue(false);
                  return super.read(into, offset, length);
                }
              });
      allowed.setValue(true);
      try {
        load.execute(statement);
      } finally {
        allowed.setValue(false);
      }
      if (load.getUpdateCount() != rows.size()) {
        return false;
      }
      // Unlike the list of warnings, their count does not depend on max_error_count.
      try (ResultSet warnings = load.executeQuery("SHOW COUNT(*) WARNINGS")) {
        return warnings.next() && warnings.getLong(1) == 0;
      }
    }
  }

  private static Bytes text(List<List<@Nullable Object>> rows) {
    Bytes text = new Bytes();
    for (List<@Nullable Object> row : rows) {
      for (int i = 0; i < row.size(); i++) {
        add(row.get(i), text);
        text.add(i == row.size() - 1 ? '\n' : '\t');
      }
    }
    return text;
  }

  private static void add(@Nullable Object value, Bytes text) {
    if (value == null) {
      text.add('\\');
      text.add('N');
      return;
    }
    String spelled =
        value instanceof byte[] bytes
            ? HexFormat.of().formatHex(bytes)
            : value instanceof BigDecimal number ? number.toPlainString() : value.toString();
    for (byte next : spelled.getBytes(UTF_8)) {
      if (next == '\\' || next == '\t' || next == '\n') {
        text.add('\\');
      }
      text.add(next);
    }
  }
}
