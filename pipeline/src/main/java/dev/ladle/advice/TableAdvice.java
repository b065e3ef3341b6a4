package dev.ladle.advice;

import dev.ladle.extract.CheckColumns;
import dev.ladle.extract.Selection;
import dev.ladle.mysql.Catalog;
import dev.ladle.mysql.Database;
import dev.ladle.mysql.MySqlType;
import dev.ladle.mysql.Relation;
import dev.ladle.mysql.SourceColumn;
import dev.ladle.mysql.Sql;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What can be told about a table before it is first copied.
 *
 * @param rows an estimate
 * @param key empty if it has none
 * @param checkColumns empty if no column looks like one
 * @param setByMySql whether MySQL itself stamps each change
 */
public record TableAdvice(
    Relation relation,
    long rows,
    List<String> key,
    List<String> checkColumns,
    CheckColumns.@Nullable Unit unit,
    boolean setByMySql) {
  private static final Predicate<String> NAMES_A_CHANGE =
      Pattern.compile("(?i)updat|modif|change|edit(ed|_|$)|^(m|u|upd|mod)_?(time|date|ts)$")
          .asPredicate();
  private static final Predicate<String> NAMES_A_TIME =
      Pattern.compile("(?i)(time|stamp|date|_at|[a-z]At|_on|_ts|_ms|modified|updated)$")
          .asPredicate();
  private static final Predicate<String> NAMES_A_BIRTH =
      Pattern.compile("(?i)creat|insert|^(c|add)_?time$").asPredicate();
  // The year 2001 in seconds, and 1973 in milliseconds. As seconds, the second is the year 5138.
  private static final long LEAST_SECONDS = 1_000_000_000L;
  private static final long LEAST_MILLIS = 100_000_000_000L;

  public static List<TableAdvice> forAll(Database database) {
    Catalog catalog = new Catalog(database);
    String schema = catalog.currentDatabase();
    return catalog.tables(schema).stream()
        .map(name -> of(database, catalog.table(schema, name)))
        .toList();
  }

  private static TableAdvice of(Database database, Relation relation) {
    long rows = relation.isTable() ? new Selection(relation, Sql.TRUE).estimate(database) : 0;
    List<String> stamped =
        database.list(
            Sql.of(
                "SELECT column_name FROM information_schema.columns WHERE table_schema = ? AND"
                    + " table_name = ? AND LOWER(extra) LIKE '%on update%' ORDER BY"
                    + " ordinal_position",
                relation.database(), relation.name()),
            row -> row.getString(1));
    // A column that says only when a row was made would miss every update, so it never stands
    // alone.
    for (SourceColumn column :
        Stream.concat(
                relation.require(stamped, "init").stream(),
                relation.columns().stream()
                    .filter(
                        each ->
                            NAMES_A_CHANGE.test(each.name())
                                && !each.name().matches("(?i).*(credit|exchange).*")))
            .toList()) {
      CheckColumns.Unit unit =
          column.type().isDate() || !relation.isTable() ? null : unit(database, relation, column);
      if (column.type().isDate() || unit != null) {
        Stream<SourceColumn> birth =
            relation.columns().stream()
                .filter(
                    other ->
                        column.nullable()
                            && !other.equals(column)
                            && other.type().isDate()
                            && NAMES_A_BIRTH.test(other.name()))
                .limit(1);
        return new TableAdvice(
            relation,
            rows,
            relation.naturalKey(),
            Relation.names(Stream.concat(Stream.of(column), birth).toList()),
            unit,
            stamped.contains(column.name()));
      }
    }
    return new TableAdvice(relation, rows, relation.naturalKey(), List.of(), null, false);
  }

  private static CheckColumns.@Nullable Unit unit(
      Database database, Relation relation, SourceColumn column) {
    if (column.type().family() != MySqlType.Family.INTEGER || !NAMES_A_TIME.test(column.name())) {
      return null;
    }
    double greatest =
        database.one(
            Sql.of(
                "SELECT COALESCE(MAX(stamp), 0) FROM (SELECT "
                    + column.sql()
                    + " AS stamp FROM "
                    + relation.from()
                    + " LIMIT 1000) AS sample"),
            row -> row.getDouble(1));
    if (greatest < LEAST_SECONDS || greatest >= LEAST_MILLIS * 1000) {
      return null;
    }
    return greatest < LEAST_MILLIS ? CheckColumns.Unit.SECONDS : CheckColumns.Unit.MILLIS;
  }
}
