package dev.ladle.extractor.jdbc.dialect;

import static java.util.stream.Collectors.joining;

import dev.ladle.common.rows.ColumnType;
import dev.ladle.extractor.jdbc.connection.Dialect;
import dev.ladle.extractor.jdbc.types.JdbcType;
import dev.ladle.extractor.schema.SourceType;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Oracle, as its manual describes it. */
public final class OracleDialect extends Dialect {
  private static final int FLOATING_SCALE = -127;

  @Override
  public boolean isTested() {
    return false;
  }

  @Override
  public Map<String, String> driverDefaults() {
    return Map.of("remarksReporting", "true");
  }

  @Override
  public SourceType type(ResultSetMetaData result, int column) throws SQLException {
    int precision = result.getPrecision(column);
    int scale = result.getScale(column);
    String name =
        result.getColumnTypeName(column).toUpperCase(Locale.ROOT).replaceAll("\\(\\d+\\)", "");
    return switch (name) {
      // A NUMBER without a scale floats. A small one without a fraction is an integer, which can be
      // split and appended by.

      case "NUMBER", "FLOAT" ->
          JdbcType.parse(
              scale == FLOATING_SCALE || name.equals("FLOAT")
                  ? "decimal"
                  : scale == 0 && precision > 0 && precision <= ColumnType.MAX_LONG_DIGITS
                      ? "bigint"
                      : JdbcType.decimal(precision, scale));
      case "BINARY_FLOAT" -> JdbcType.parse("real");
      case "BINARY_DOUBLE" -> JdbcType.parse("double");
      // Oracle's DATE has a time of day.

      case "DATE" -> JdbcType.parse("timestamp(0)");
      case "TIMESTAMP" -> JdbcType.parse("timestamp(" + scale + ")");
      case "TIMESTAMP WITH TIME ZONE", "TIMESTAMP WITH LOCAL TIME ZONE" ->
          JdbcType.parse("timestamptz(" + scale + ")");
      case "ROWID", "UROWID", "INTERVALDS", "INTERVALYM" -> JdbcType.parse("varchar");
      case "NCHAR", "NVARCHAR2", "NCLOB" -> JdbcType.of(result, column).named(name);
      default -> super.type(result, column);
    };
  }

  @Override
  public List<String> clockQueries() {
    return List.of("SELECT SYSDATE FROM dual");
  }

  @Override
  public String dateOf(String time) {
    return "TRUNC(CAST(" + time + " AS DATE))";
  }

  // Beside a TIMESTAMP, Oracle would convert every DATE in the table and use no index.

  @Override
  public String placeholder(SourceType type) {
    return type.declared().equals("timestamp(0)") ? "CAST(? AS DATE)" : "?";
  }

  // The values are bound where they are used, because a subquery would give them no type and no
  // room for a large object.
  @Override
  public Optional<Bound> upsert(Upsert parts) {
    return Optional.of(
        new Bound(
            "MERGE INTO "
                + parts.table().from()
                + " USING dual ON ("
                + parts.key().stream().map(parts::equal).collect(joining(" AND "))
                + ")"
                + (parts.others().isEmpty()
                    ? ""
                    : parts.others().stream()
                        .map(parts::equal)
                        .collect(joining(", ", " WHEN MATCHED THEN UPDATE SET ", "")))
                + " WHEN NOT MATCHED THEN INSERT ("
                + String.join(", ", parts.columns())
                + ") VALUES ("
                + String.join(", ", parts.values())
                + ")",
            Stream.of(parts.key(), parts.others(), parts.columns())
                .flatMap(List::stream)
                .toList()));
  }
}
