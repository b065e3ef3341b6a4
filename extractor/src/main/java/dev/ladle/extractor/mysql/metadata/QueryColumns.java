package dev.ladle.extractor.mysql.metadata;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.mysql.cj.MysqlType;
import com.mysql.cj.conf.PropertyKey;
import com.mysql.cj.jdbc.JdbcConnection;
import com.mysql.cj.result.Field;
import dev.ladle.extractor.jdbc.connection.JdbcSession;
import dev.ladle.extractor.mysql.types.MySqlSyntax;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.Sql;
import java.io.IOException;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Finds the columns of a query from the description of its result. */
final class QueryColumns {
  private QueryColumns() {}

  static Relation describe(JdbcSession session, String from) throws IOException {
    List<SourceColumn> columns = new ArrayList<>();
    List<String> keyParts = new ArrayList<>();
    // The driver tells TINYINT(1) from TINYINT only with this setting.
    session.discardAfterUse();
    session.use(
        connection -> {
          connection
              .unwrap(JdbcConnection.class)
              .getPropertySet()
              .getBooleanProperty(PropertyKey.tinyInt1isBit)
              .setValue(true);
          return true;
        });
    session.stream(
        Sql.of("SELECT * FROM " + from + " LIMIT 0"),
        rows -> {
          ResultSetMetaData result = rows.getMetaData();
          for (int i = 1; i <= result.getColumnCount(); i++) {
            String name = result.getColumnLabel(i);
            columns.add(
                MySqlSyntax.computed(name, MySqlSyntax.quote(name), declaredType(result, i)));
            if (field(result, i).isPrimaryKey()) {
              keyParts.add(name);
            }
          }
        });
    return new Relation(
        "",
        "the query",
        from,
        withCollations(session, from, columns),
        List.of(),
        keyParts,
        Relation.Kind.VIEW,
        MySqlMetadata.USUAL_COLUMN_BYTES * columns.size(),
        "");
  }

  /**
   * A result's description gives the character set that text is sent in, not the one it is kept in.
   */
  private static List<SourceColumn> withCollations(
      JdbcSession session, String from, List<SourceColumn> columns) {
    String collations =
        columns.stream()
            .map(
                column ->
                    column.type().holdsCharacters() ? "COLLATION(MIN(" + column.sql() + "))" : "''")
            .collect(joining(", ", "SELECT COUNT(*), ", " FROM " + from + " WHERE FALSE"));
    return session
        .list(
            Sql.of(collations),
            row -> {
              List<SourceColumn> described = new ArrayList<>();
              for (SourceColumn column : columns) {
                String collation = requireNonNullElse(row.getString(described.size() + 2), "");
                described.add(column.withCollation(collation.equals("binary") ? "" : collation));
              }
              return described;
            })
        .get(0);
  }

  private static Field field(ResultSetMetaData result, int column) {
    return ((com.mysql.cj.jdbc.result.ResultSetMetaData) result).getFields()[column - 1];
  }

  private static String declaredType(ResultSetMetaData result, int column) throws SQLException {
    Field field = field(result, column);
    String name = result.getColumnTypeName(column).toLowerCase(Locale.ROOT);
    if (field.getMysqlTypeId() == MysqlType.FIELD_TYPE_TINY && !name.startsWith("tinyint")) {
      return "tinyint(1)";
    }
    // The driver reports ENUM and SET as CHAR, but MySQL sorts them by number.
    if ((field.getFlags() & (256 | 2048)) != 0) {
      return "enum";
    }
    return switch (name) {
      case "decimal", "decimal unsigned" ->
          "decimal("
              + Math.min(
                  65, Math.max(result.getPrecision(column), Math.max(1, result.getScale(column))))
              + ","
              + result.getScale(column)
              + ")";
      case "datetime", "timestamp", "time" -> name + "(" + Math.min(6, field.getDecimals()) + ")";
      case "bit" -> name + "(" + field.getLength() + ")";
      default -> name;
    };
  }
}
