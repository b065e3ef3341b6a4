package dev.ladle.pipeline.advice;

import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Warning;
import dev.ladle.extractor.schema.CheckColumns;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.SourceType;
import dev.ladle.extractor.source.SourceDatabase;
import dev.ladle.extractor.source.SourceException;
import dev.ladle.extractor.source.SourceMetadata;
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
  // This matches updated_at, but not password_changed_at.
  private static final Predicate<String> NAMES_ANY_CHANGE =
      Pattern.compile(
              "(?i)(_|last|gmt|sys|row|date|time|stamp|at|on|ts|ms|updated?|modif(y|ied|ication)|changed?|edit(ed)?|upd|mod|m|u)+")
          .asMatchPredicate();
  private static final Predicate<String> NAMES_A_TIME =
      Pattern.compile("(?i)(time|stamp|date|_at|[a-z]At|_on|_ts|_ms|modified|updated)$")
          .asPredicate();
  private static final Predicate<String> NAMES_A_BIRTH =
      Pattern.compile("(?i)creat|insert|^(c|add)_?time$").asPredicate();
  // These are the working copies of gh-ost, pt-online-schema-change, LHM, Spirit, Vitess and MySQL.
  private static final Predicate<String> NAMES_A_WORKING_COPY =
      Pattern.compile(
              "_+.+_(gh[ock]|del|new|old|chkpnt)|_.+_old_\\d+_\\d+|lhm[an]_.+|_vt_.+|_[\\da-f_]{36}_\\d+_\\w+|__osc_.+|#sql.*")
          .asMatchPredicate();
  // These are the year 2001 in seconds, and the year 1973 in milliseconds.
  private static final long LEAST_SECONDS = 1_000_000_000L;
  private static final long LEAST_MILLIS = 100_000_000_000L;

  /**
   * Returns a table that the account cannot read, such as a broken view, is left out with a
   * warning.
   */
  public static List<TableAdvice> forAll(SourceDatabase database, Reporter reporter) {
    SourceMetadata catalog = database.metadata();
    String schema = catalog.currentDatabase();
    List<TableAdvice> tables = new ArrayList<>();
    for (String name : catalog.tables(schema)) {
      try {
        tables.add(of(database, catalog.table(schema, name)));
      } catch (SourceException e) {
        if (e.isTransient()) {
          throw e;
        }
        reporter.warning(Warning.TABLE_LEFT_OUT, "Leaving out %s. MySQL said: %s.", name, e.said());
      }
    }
    return tables;
  }

  /** True if its name is one that a tool gives to a table while it alters another. */
  public boolean isWorkingCopy() {
    return NAMES_A_WORKING_COPY.test(relation.name());
  }

  private static boolean isSetByMySql(SourceColumn column) {
    return column.stamping() == SourceColumn.Stamping.ON_UPDATE;
  }

  /**
   * Returns the likeliest column first. A creation time is no candidate, since it misses every
   * update.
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

  private static TableAdvice of(SourceDatabase database, Relation relation) {
    long rows = relation.isTable() ? database.metadata().estimate(Selection.all(relation)) : 0;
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
      SourceDatabase database, Relation relation, SourceColumn column) {
    if (column.type().family() != SourceType.Family.INTEGER || !NAMES_A_TIME.test(column.name())) {
      return null;
    }
    double greatest = database.metadata().sampleMaximum(relation, column);
    if (greatest < LEAST_SECONDS || greatest >= LEAST_MILLIS * 1000) {
      return null;
    }
    return greatest < LEAST_MILLIS ? CheckColumns.Unit.SECONDS : CheckColumns.Unit.MILLIS;
  }
}
