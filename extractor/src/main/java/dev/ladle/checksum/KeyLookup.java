package dev.ladle.checksum;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ladle.extract.Selection;
import dev.ladle.mapping.RowDecoder;
import dev.ladle.mapping.RowMapping;
import dev.ladle.mysql.Database;
import dev.ladle.mysql.MySqlType;
import dev.ladle.mysql.Relation;
import dev.ladle.mysql.Retries;
import dev.ladle.mysql.SourceColumn;
import dev.ladle.mysql.Sql;
import dev.ladle.mysql.Zone;
import dev.ladle.rows.Batch;
import dev.ladle.rows.ColumnType;
import dev.ladle.rows.Days;
import dev.ladle.rows.Decimals;
import dev.ladle.rows.Key;
import dev.ladle.rows.ValuePrinter;
import dev.ladle.rows.Vector;
import dev.ladle.run.Reporter;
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
public record KeyLookup(Database database, Selection rows, RowMapping key, Reporter reporter) {
  /** The most keys for one call. */
  public static final int KEYS_AT_ONCE = 200;

  /**
   * The key asked for at {@code row} matches the only row of {@code spelling}, which has just the
   * key's columns.
   */
  public record Match(int row, Batch spelling) {}

  /** {@code asked} holds the key's columns, by name. */
  public List<Match> find(Batch asked) throws IOException {
    Batch keys = new Key(asked.schema(), Relation.names(key.columns())).of(asked);
    List<Sql> conditions = conditions(key, keys);
    Sql query =
        rows.and(Sql.any(conditions))
            .select(
                Sql.of(key.selectList() + ", CONCAT(")
                    .then(
                        Sql.join(
                            ", ",
                            conditions.stream()
                                .map(condition -> condition.then(" IS TRUE"))
                                .toList()))
                    .then(")"));
    return Retries.run(
        database,
        reporter,
        session -> {
          List<Match> matches = new ArrayList<>();
          session.stream(query, result -> read(result, keys, matches));
          return matches;
        });
  }

  /** For each row of {@code asked}, a condition that the row with its key meets, and few others. */
  public static List<Sql> conditions(RowMapping key, Batch asked) {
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

  private void read(ResultSet result, Batch keys, List<Match> matches) throws SQLException {
    RowDecoder decoder = key.decoder();
    decoder.begin(result);
    while (result.next()) {
      Batch spelling = new Batch(keys.schema());
      decoder.addRow(result, spelling);
      String met = result.getString(key.columns().size() + 1);
      IntStream.range(0, keys.size())
          .filter(row -> met.charAt(row) == '1' && sameBesideText(keys, row, spelling))
          .forEach(row -> matches.add(new Match(row, spelling)));
    }
  }

  private boolean sameBesideText(Batch keys, int row, Batch spelling) {
    return IntStream.range(0, key.columns().size())
        .allMatch(
            column ->
                key.columns().get(column).isCollated()
                    || keys.column(column).same(row, spelling.column(column), 0));
  }

  /** Exact for collated text. For the rest it need only lead an index to the row. */
  private static Sql condition(SourceColumn column, Vector values, int row, Zone zone) {
    MySqlType.Family family = column.type().family();
    if (values.isNull(row)) {
      return column.type().isDate() ? Sql.TRUE : Sql.of(column.sql() + " IS NULL");
    }
    if (column.type().isDate()) {
      return near(column, CanonicalTime.wallClock(values.type(), zone).of(values, row));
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
    if (wallClock == CanonicalTime.IMPOSSIBLE) {
      return Sql.TRUE;
    }
    String time = "CAST(? AS DATETIME(6))";
    String text = Days.wallClock(wallClock).toString();
    return column.type().family() == MySqlType.Family.TIMESTAMP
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
