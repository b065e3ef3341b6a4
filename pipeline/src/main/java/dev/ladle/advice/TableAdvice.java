package dev.ladle.advice;

import dev.ladle.extract.CheckColumns;
import dev.ladle.extract.Selection;
import dev.ladle.mysql.Catalog;
import dev.ladle.mysql.Database;
import dev.ladle.mysql.MySqlException;
import dev.ladle.mysql.MySqlType;
import dev.ladle.mysql.Relation;
import dev.ladle.mysql.SourceColumn;
import dev.ladle.mysql.Sql;
import dev.ladle.run.Reporter;
import java.util.ArrayList;
import java.util.Comparator;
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
  // As updated_at does, and password_changed_at does not.
  private static final Predicate<String> NAMES_ANY_CHANGE =
      Pattern.compile(
              "(?i)(_|last|gmt|sys|row|date|time|stamp|at|on|ts|ms|updated?|modif(y|ied|ication)|changed?|edit(ed)?|upd|mod|m|u)+")
          .asMatchPredicate();
  private static final Predicate<String> NAMES_A_TIME =
      Pattern.compile("(?i)(time|stamp|date|_at|[a-z]At|_on|_ts|_ms|modified|updated)$")
          .asPredicate();
  private static final Predicate<String> NAMES_A_BIRTH =
      Pattern.compile("(?i)creat|insert|^(c|add)_?time$").asPredicate();
  // The working copies of gh-ost, pt-online-schema-change, LHM, Spirit, Vitess and MySQL itself.
  private static final Predicate<String> NAMES_A_WORKING_COPY =
      Pattern.compile(
              "_+.+_(gh[ock]|del|new|old|chkpnt)|_.+_old_\\d+_\\d+|lhm[an]_.+|_vt_.+|_[\\da-f_]{36}_\\d+_\\w+|__osc_.+|#sql.*")
          .asMatchPredicate();
  // The year 2001 in seconds, and 1973 in milliseconds. As seconds, the second is the year 5138.
  private static final long LEAST_SECONDS = 1_000_000_000L;
  private static final long LEAST_MILLIS = 100_000_000_000L;

  /** A table that the account cannot read, such as a broken view, is left out with a warning. */
  public static List<TableAdvice> forAll(Database database, Reporter reporter) {
    Catalog catalog = new Catalog(database);
    String schema = catalog.currentDatabase();
    List<TableAdvice> tables = new ArrayList<>();
    for (String name : catalog.tables(schema)) {
      try {
        tables.add(of(database, catalog.table(schema, name)));
      } catch (MySqlException e) {
        if (e.isPassing()) {
          throw e;
        }
        reporter.warning("Leaving out " + name + ". MySQL said: " + e.said() + ".");
      }
    }
    return tables;
  }

  /** Whether its name is one that a tool gives to a table while it alters another. */
  public boolean isWorkingCopy() {
    return NAMES_A_WORKING_COPY.test(relation.name());
  }

  private static boolean isSetByMySql(SourceColumn column) {
    return column.stamping() == SourceColumn.Stamping.ON_UPDATE;
  }

  /**
   * The likeliest first. A column that says only when a row was made would miss every update, so it
   * is none.
   */
  private static List<SourceColumn> candidates(Relation relation) {
    return relation.columns().stream()
        .filter(
            column ->
                isSetByMySql(column)
                    || (NAMES_A_CHANGE.test(column.name())
                        && !column.name().matches("(?i).*(credit|exchange).*")))
        .sorted(
            Comparator.<SourceColumn>comparingInt(
                    column ->
                        isSetByMySql(column) ? 0 : NAMES_ANY_CHANGE.test(column.name()) ? 1 : 2)
                .thenComparing(column -> !relation.isIndexed(column.name())))
        .toList();
  }

  private static TableAdvice of(Database database, Relation relation) {
    long rows = relation.isTable() ? new Selection(relation, Sql.TRUE).estimate(database) : 0;
    for (SourceColumn column : candidates(relation)) {
      CheckColumns.Unit unit =
          column.type().isDate() || !relation.isTable() ? null : unit(database, relation, column);
      if (column.type().isDate() || unit != null) {
        // A second column without an index would turn every night into a scan of the table.
        Stream<SourceColumn> birth =
            relation.columns().stream()
                .filter(
                    other -> relation.isIndexed(other.name()) || !relation.isIndexed(column.name()))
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
            isSetByMySql(column));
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
