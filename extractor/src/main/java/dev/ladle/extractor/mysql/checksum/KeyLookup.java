package dev.ladle.extractor.mysql.checksum;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.Days;
import dev.ladle.common.rows.Decimals;
import dev.ladle.common.rows.Key;
import dev.ladle.common.rows.ValuePrinter;
import dev.ladle.common.rows.Vector;
import dev.ladle.common.run.Reporter;
import dev.ladle.extractor.jdbc.connection.JdbcPool;
import dev.ladle.extractor.mysql.types.MySqlSyntax;
import dev.ladle.extractor.mysql.types.RowDecoder;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.RowMapping;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.SourceType;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.schema.Zone;
import dev.ladle.extractor.source.Checksums.KeyMatch;
import dev.ladle.extractor.values.StoredMicros;
import java.io.IOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Asks MySQL which rows it takes stored keys to mean, under its own collations.
 *
 * @param key the key's columns, with their stored types
 */
record KeyLookup(JdbcPool database, Selection rows, RowMapping key, Reporter reporter) {

  List<KeyMatch> find(Batch asked) throws IOException {
    Batch keys = new Key(asked.schema(), Relation.names(key.columns())).of(asked);
    List<Sql> conditions = conditions(key, keys);
    Sql query =
        rows.and(Sql.any(conditions))
            .select(
                Sql.of(MySqlSyntax.selectList(key) + ", CONCAT(")
                    .then(
                        Sql.join(
                            ", ",
                            conditions.stream()
                                .map(condition -> condition.then(" IS TRUE"))
                                .toList()))
                    .then(")"));
    return database.retrying(
        reporter,
        session -> {
          List<KeyMatch> matches = new ArrayList<>();
          session.stream(query, result -> read(result, keys, matches));
          return matches;
        });
  }

  static List<Sql> conditions(RowMapping key, Batch asked) {
    Batch keys = new Key(asked.schema(), Relation.names(key.columns())).of(asked);
    return IntStream.range(0, keys.size())
        .mapToObj(
            row ->
                Sql.all(
                        IntStream.range(0, key.columns().size())
                            .mapToObj(
                                column ->
                                    condition(
                                        key.columns().get(column),
                                        keys.column(column),
                                        row,
                                        key.style().zone()))
                            .toList())
                    .inBrackets())
        .toList();
  }

  private void read(ResultSet result, Batch keys, List<KeyMatch> matches) throws SQLException {
    RowDecoder decoder = new RowDecoder(key);
    decoder.begin(result);
    while (result.next()) {
      Batch spelling = new Batch(keys.schema());
      decoder.addRow(result, spelling);
      String met = result.getString(key.columns().size() + 1);
      IntStream.range(0, keys.size())
          .filter(row -> met.charAt(row) == '1' && sameBesideText(keys, row, spelling))
          .forEach(row -> matches.add(new KeyMatch(row, spelling)));
    }
  }

  private boolean sameBesideText(Batch keys, int row, Batch spelling) {
    return IntStream.range(0, key.columns().size())
        .allMatch(
            column ->
                key.columns().get(column).isCollated()
                    || keys.column(column).same(row, spelling.column(column), 0));
  }

  /**
   * The condition is exact for collated text. For other types it only has to let an index find the
   * row.
   */
  private static Sql condition(SourceColumn column, Vector values, int row, Zone zone) {
    SourceType.Family family = column.type().family();
    if (values.isNull(row)) {
      return column.type().isDate() ? Sql.TRUE : column.isNull();
    }
    if (column.type().isDate()) {
      return near(column, StoredMicros.wallClock(values.type(), zone).of(values, row));
    }
    String equals = column.sql() + " = ";
    return switch (family) {
      case INTEGER, DECIMAL ->
          values.type().integerBits() > 0 || values.type().kind() == ColumnType.Kind.DECIMAL
              ? Sql.of(equals + "?", Decimals.get(values, row))
              : Sql.TRUE;
      case TEXT, ENUM, TIME ->
          Sql.of(
              equals + "?",
              values.type().kind() == ColumnType.Kind.BINARY
                  ? new String(values.bytes(row), UTF_8)
                  : ValuePrinter.show(values, row));
      case BINARY -> Sql.of(equals + "UNHEX(?)", HexFormat.of().formatHex(values.bytes(row)));
      default -> Sql.TRUE;
    };
  }

  /** The session may show a TIMESTAMP in another zone than the files do. */
  private static Sql near(SourceColumn column, long wallClock) {
    if (wallClock == StoredMicros.IMPOSSIBLE) {
      return Sql.TRUE;
    }
    String time = "CAST(? AS DATETIME(6))";
    String text = Days.wallClock(wallClock).toString();
    return column.type().family() == SourceType.Family.TIMESTAMP
        ? Sql.of(
            column.sql()
                + " BETWEEN "
                + time
                + " - INTERVAL 26 HOUR AND "
                + time
                + " + INTERVAL 26 HOUR",
            text,
            text)
        : Sql.of(column.sql() + " = " + time, text);
  }
}
