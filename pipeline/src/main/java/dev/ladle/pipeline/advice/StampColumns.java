package dev.ladle.pipeline.advice;

import dev.ladle.extractor.schema.CheckColumns;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.SourceType;
import dev.ladle.extractor.source.SourceMetadata;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The columns by which a window would find a table's changes.
 *
 * @param names the stamp of change, and then that of creation if there is one
 * @param setByDatabase whether the database itself stamps each change
 */
public record StampColumns(
    List<String> names, CheckColumns.@Nullable Unit unit, boolean setByDatabase) {
  private static final Predicate<String> NAMES_A_CHANGE =
      Pattern.compile("(?i)updat|modif|change|edit(ed|_|$)|^(m|u|upd|mod)_?(time|date|ts)$")
          .asPredicate();

  // This matches updated_at, but not password_changed_at.
  private static final Predicate<String> NAMES_ANY_CHANGE =
      Pattern.compile(
              "(?i)(_|last|gmt|sys|row|date|time|stamp|at|on|ts|ms|updated?|modif(y|ied|ication)|changed?|edit(ed)?|upd|mod|m|u)+")
          .asMatchPredicate();
  private static final Predicate<String> NAMES_A_TIME =
      Pattern.compile("(?i)(time|stamp|date|_at|[a-z]At|_on|_ts|_ms|modified|updated|created)$")
          .asPredicate();
  private static final Predicate<String> NAMES_A_BIRTH =
      Pattern.compile("(?i)creat|insert|^(c|add)_?time$").asPredicate();

  // These are the year 2001 in seconds, and the year 1973 in milliseconds.
  private static final long LEAST_SECONDS = 1_000_000_000L;
  private static final long LEAST_MILLIS = 100_000_000_000L;

  /** A column that stamps only some changes, or only a row's creation, is none to go by. */
  static Optional<StampColumns> of(
      SourceMetadata catalog, Relation relation, List<SourceColumn> usable) {
    String ownPrefix = "(?i)^" + Pattern.quote(relation.name().replaceFirst("s$", "")) + "s?_";
    List<SourceColumn> candidates =
        usable.stream()
            .filter(
                column ->
                    isSetByDatabase(column)
                        || (NAMES_A_CHANGE.test(column.name())
                            && NAMES_ANY_CHANGE.test(column.name().replaceFirst(ownPrefix, ""))))
            .sorted(
                Comparator.<SourceColumn, Boolean>comparing(column -> !isSetByDatabase(column))
                    .thenComparing(column -> !relation.isIndexed(column.name())))
            .toList();
    for (SourceColumn change : candidates) {
      CheckColumns.Unit unit = unit(catalog, relation, change);
      if (change.type().isDate() || unit != null) {
        Stream<SourceColumn> birth =
            usable.stream()
                .filter(
                    other ->
                        !other.equals(change)
                            && (NAMES_A_BIRTH.test(other.name())
                                || other.stamping() == SourceColumn.Stamping.ON_INSERT))
                .filter(
                    other ->
                        other.type().isDate()
                            || (unit != null && unit == unit(catalog, relation, other)))
                .sorted(Comparator.comparing(other -> !NAMES_A_BIRTH.test(other.name())))
                .limit(1);
        return Optional.of(
            new StampColumns(
                Relation.names(Stream.concat(Stream.of(change), birth).toList()),
                unit,
                isSetByDatabase(change)));
      }
    }
    return Optional.empty();
  }

  private static boolean isSetByDatabase(SourceColumn column) {
    return column.stamping() == SourceColumn.Stamping.ON_UPDATE;
  }

  private static CheckColumns.@Nullable Unit unit(
      SourceMetadata catalog, Relation relation, SourceColumn column) {
    if (column.type().family() != SourceType.Family.INTEGER || !NAMES_A_TIME.test(column.name())) {
      return null;
    }
    double greatest = catalog.sampleMaximum(relation, column);
    if (greatest < LEAST_SECONDS || greatest >= LEAST_MILLIS * 1000) {
      return null;
    }
    return greatest < LEAST_MILLIS ? CheckColumns.Unit.SECONDS : CheckColumns.Unit.MILLIS;
  }
}
