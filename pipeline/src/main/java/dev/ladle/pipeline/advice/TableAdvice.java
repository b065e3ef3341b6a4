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
import dev.ladle.tables.manifest.SyncMode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What can be told about a table before it is first copied.
 *
 * @param relation the table, or the last of its shards
 * @param shards the regular expression for its shards, if it has any
 * @param rows an estimate
 * @param reason a sentence that says why the mode suits it
 * @param setByDatabase whether the database itself stamps each change
 */
public record TableAdvice(
    String name,
    Relation relation,
    @Nullable String shards,
    long rows,
    SyncMode mode,
    String reason,
    List<String> checkColumns,
    CheckColumns.@Nullable Unit unit,
    boolean setByDatabase) {
  private static final long SMALL_ROWS = 100_000;

  private static final Pattern NUMBERED =
      Pattern.compile("(.*[^\\d_])(_?)(\\d{1,8}|\\d{4}_\\d\\d(_\\d\\d)?)");

  private static final Predicate<String> NAMES_A_LOG =
      Pattern.compile(
              "(?i)(^|_)(log|event|audit|history|hist|click|view|visit|trace|journal|ledger|record|message|metric|reading)s?($|_)")
          .asPredicate();

  public List<String> key() {
    return relation.naturalKey();
  }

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

  /** A table that the account cannot read, such as a broken view, is left out with a warning. */
  public static List<TableAdvice> forAll(
      SourceDatabase database, Predicate<String> wanted, Reporter reporter) {
    SourceMetadata catalog = database.metadata();
    String schema = catalog.currentDatabase();
    List<TableAdvice> tables = new ArrayList<>();
    List<String> names = catalog.tables(schema);
    for (String name : names.stream().filter(wanted).toList()) {
      try {
        Relation relation = catalog.table(schema, name);
        if (catalog.isChild(relation)) {
          reporter.notice(
              "Leaving out %s, whose rows are copied with the table that it inherits from. List it"
                  + " too if it has columns of its own.",
              name);
        } else {
          tables.add(of(database, relation));
        }
      } catch (SourceException e) {
        if (e.isTransient()) {
          throw e;
        }
        reporter.warning(
            Warning.TABLE_LEFT_OUT,
            "Leaving out %s. %s said: %s.",
            name,
            database.login().product(),
            e.said());
      }
    }
    return grouped(tables, names);
  }

  /**
   * Tables are shards of one if their names differ only in a final number, and they have the same
   * key and mostly the same columns.
   */
  private static List<TableAdvice> grouped(List<TableAdvice> tables, List<String> allNames) {
    Map<String, List<TableAdvice>> byStem = new LinkedHashMap<>();
    for (TableAdvice table : tables) {
      Matcher name = NUMBERED.matcher(table.name);
      byStem
          .computeIfAbsent(
              name.matches() && table.relation.isTable() && !table.isWorkingCopy()
                  ? name.group(1) + name.group(2) + "\n"
                  : table.name,
              stem -> new ArrayList<>())
          .add(table);
    }
    List<TableAdvice> grouped = new ArrayList<>();
    byStem.forEach(
        (stem, group) -> {
          TableAdvice last = group.get(group.size() - 1);
          boolean dated = last.name.matches(".*\\D20\\d\\d_?[01]\\d(_?\\d\\d)?");
          if (stem.endsWith("\n")
              && (group.size() > 1 || dated)
              && group.stream().allMatch(last::isLike)) {
            String prefix = stem.strip();
            String base = prefix.replaceFirst("_$", "");
            grouped.add(
                new TableAdvice(
                    allNames.contains(base) ? base + "_shards" : base,
                    last.relation,
                    (prefix.matches("\\w+") ? prefix : Pattern.quote(prefix))
                        + (last.name.substring(prefix.length()).contains("_")
                            ? "[0-9_]+"
                            : "[0-9]+"),
                    group.stream().mapToLong(TableAdvice::rows).sum(),
                    last.mode,
                    last.reason,
                    last.checkColumns,
                    last.unit,
                    last.setByDatabase));
          } else {
            grouped.addAll(group);
          }
        });
    return grouped;
  }

  private boolean isLike(TableAdvice other) {
    long shared =
        relation.columns().stream()
            .filter(column -> other.relation.find(column.name()).isPresent())
            .count();
    return key().equals(other.key())
        && checkColumns.equals(other.checkColumns)
        && 3 * shared >= 2L * Math.max(relation.columns().size(), other.relation.columns().size());
  }

  public static boolean isWorkingCopy(String table) {
    return NAMES_A_WORKING_COPY.test(table);
  }

  /** True if its name is one that a tool gives to a table while it alters another. */
  public boolean isWorkingCopy() {
    return NAMES_A_WORKING_COPY.test(relation.name());
  }

  private static boolean isSetByDatabase(SourceColumn column) {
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
                isSetByDatabase(column)
                    || (NAMES_A_CHANGE.test(column.name())
                        && !column.name().matches("(?i).*(credit|exchange).*")))
        .sorted(
            Comparator.<SourceColumn>comparingInt(
                    column ->
                        isSetByDatabase(column) ? 0 : NAMES_ANY_CHANGE.test(column.name()) ? 1 : 2)
                .thenComparing(column -> !relation.isIndexed(column.name())))
        .toList();
  }

  private static TableAdvice of(SourceDatabase database, Relation relation) {
    long rows = relation.isTable() ? database.metadata().estimate(Selection.all(relation)) : 0;
    boolean keyed = !relation.naturalKey().isEmpty();
    List<SourceColumn> stamps = candidates(relation);
    for (SourceColumn column : keyed ? stamps : List.<SourceColumn>of()) {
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
            relation.name(),
            relation,
            null,
            rows,
            SyncMode.MERGE,
            "it has a key, and a column that says when a row changed.",
            Relation.names(Stream.concat(Stream.of(column), birth).toList()),
            unit,
            isSetByDatabase(column));
      }
    }
    // Appending would miss an update, so it is chosen only where nothing speaks of one.

    SourceColumn growing =
        !stamps.isEmpty() || !relation.isTable() ? null : growing(relation).orElse(null);
    if (growing != null && (!keyed || rows > SMALL_ROWS || NAMES_A_LOG.test(relation.name()))) {
      return new TableAdvice(
          relation.name(),
          relation,
          null,
          rows,
          SyncMode.APPEND,
          "it looks like a table of events, whose rows never change. If they do, use replace.",
          List.of(growing.name()),
          null,
          false);
    }
    return new TableAdvice(
        relation.name(),
        relation,
        null,
        rows,
        SyncMode.REPLACE,
        (keyed ? "no column says when a row changed" : "without a key, changes cannot be merged")
            + ", so each night reads all of it.",
        List.of(),
        null,
        false);
  }

  /** Returns the time at which a row was made, or else an id that can be taken to grow. */
  private static Optional<SourceColumn> growing(Relation relation) {
    Stream<SourceColumn> times =
        relation.columns().stream()
            .filter(
                column ->
                    column.type().isDate()
                        && (column.stamping() == SourceColumn.Stamping.ON_INSERT
                            || NAMES_A_BIRTH.test(column.name())
                            || (column.type().family() != SourceType.Family.DATE
                                && (NAMES_A_TIME.test(column.name())
                                    || column.name().matches("(?i)ts|at")))))
            .sorted(
                Comparator.comparing(
                    column ->
                        column.stamping() != SourceColumn.Stamping.ON_INSERT
                            && !NAMES_A_BIRTH.test(column.name())));
    Stream<SourceColumn> id =
        relation.primaryKey().size() != 1
            ? Stream.empty()
            : relation.find(relation.primaryKey().get(0)).stream()
                .filter(column -> column.type().family() == SourceType.Family.INTEGER);
    return Stream.concat(times, id).findFirst();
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
