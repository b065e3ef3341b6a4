package dev.ladle.extractor.jdbc.dialect;

import static java.util.stream.Collectors.joining;

import dev.ladle.extractor.jdbc.connection.Dialect;
import dev.ladle.extractor.jdbc.types.JdbcType;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.SourceType;
import dev.ladle.extractor.source.Connector;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** SQL Server, as its manual describes it. */
public final class SqlServerDialect extends Dialect {
  private final Connector connector;

  public SqlServerDialect(Connector connector) {
    this.connector = connector;
  }

  @Override
  public boolean isTested() {
    return false;
  }

  @Override
  public String quote(String name, String mark) {
    return "[" + name.replace("]", "]]") + "]";
  }

  @Override
  public String tableSuffix() {
    return connector.tableHints() == null ? "" : " WITH (" + connector.tableHints() + ")";
  }

  @Override
  public SourceType type(ResultSetMetaData result, int column) throws SQLException {
    int scale = result.getScale(column);
    return switch (result.getColumnTypeName(column).toLowerCase(Locale.ROOT)) {
      // It holds 0 to 255.

      case "tinyint" -> JdbcType.parse("smallint");
      case "datetime2" -> JdbcType.parse("timestamp(" + scale + ")");
      case "datetime", "smalldatetime" ->
          JdbcType.parse("timestamp(" + scale + ")")
              .named(result.getColumnTypeName(column).toLowerCase(Locale.ROOT));
      case "time" -> JdbcType.parse("time(" + scale + ")");
      case "datetimeoffset" -> JdbcType.parse(JdbcType.WITH_OFFSET + "(" + scale + ")");
      case "uniqueidentifier" -> JdbcType.parse("char(36)");
      default -> super.type(result, column);
    };
  }

  @Override
  public List<String> clockQueries() {
    return List.of("SELECT CURRENT_TIMESTAMP");
  }

  @Override
  public String constant(String text) {
    return "CAST(N'" + text.replace("'", "''") + "' AS NVARCHAR(512))";
  }

  // The driver would send a time as a datetime, which rounds it to 1/300 of a second.
  @Override
  public Map<String, String> driverDefaults() {
    return Map.of("sendTimeAsDatetime", "false");
  }

  // Beside the datetime2 that the driver sends, a datetime's .997 counts as .9966667.
  @Override
  public String placeholder(SourceType type) {
    return JdbcType.ownName(type).isEmpty() ? "?" : "CAST(? AS " + JdbcType.ownName(type) + ")";
  }

  // SQL Server requires the semicolon.
  @Override
  public Optional<Bound> upsert(Upsert parts) {
    String columns = String.join(", ", parts.columns());
    return Optional.of(
        parts.inOrder(
            "MERGE INTO "
                + parts.table().from()
                + " t USING (VALUES ("
                + String.join(", ", parts.values())
                + ")) s ("
                + columns
                + ") ON ("
                + parts.key().stream()
                    .map(name -> "t." + name + " = s." + name)
                    .collect(joining(" AND "))
                + ")"
                + (parts.others().isEmpty()
                    ? ""
                    : parts.others().stream()
                        .map(name -> name + " = s." + name)
                        .collect(joining(", ", " WHEN MATCHED THEN UPDATE SET ", "")))
                + " WHEN NOT MATCHED THEN INSERT ("
                + columns
                + ") VALUES ("
                + parts.columns().stream().map(name -> "s." + name).collect(joining(", "))
                + ");"));
  }

  @Override
  public List<String> beforeWriting(Relation table) {
    return identityInsert(table, "ON");
  }

  // A session may have it on for only one table.

  @Override
  public List<String> afterWriting(Relation table) {
    return identityInsert(table, "OFF");
  }

  private List<String> identityInsert(Relation table, String state) {
    return connector.identityInsert()
        ? List.of(
            "SET IDENTITY_INSERT "
                + quote(table.database(), "")
                + "."
                + quote(table.name(), "")
                + " "
                + state)
        : List.of();
  }
}
