package dev.ladle.pipeline.logged;

import dev.ladle.common.model.LoggedTable;
import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.Masker;
import dev.ladle.extractor.log.Alteration;
import dev.ladle.extractor.log.ChangeLog;
import dev.ladle.extractor.schema.RowMapping;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.ValueLosses;
import java.io.IOException;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table's way through a part of the log: the stretches between its ALTERs, up to the first gap.
 *
 * @param origins for each of the last columns that was among the first, the name that it had there
 * @param fills for the other last columns, the value of the rows that are older than they are
 * @param touched every name of a column that has changed
 * @param altered whether the log holds any DDL of the table
 * @param emptied whether it was truncated. The stretches then start after that
 */
public record Course(
    LoggedTable first,
    LoggedTable last,
    List<Stretch> stretches,
    Map<String, String> origins,
    Map<String, Alteration.Fill> fills,
    Set<String> touched,
    boolean altered,
    boolean emptied,
    ChangeLog.@Nullable Gap gap) {
  /** Rows of one shape. Its columns bear the names that they have in the end. */
  public record Stretch(
      LoggedTable definition, Map<String, Alteration.Fill> fills, long from, long to) {}

  /** What a reader makes of DDL that removes rows. */
  public enum Losses {
    ARE_GAPS,
    EMPTYING_IS_FOLLOWED,
    ARE_IGNORED
  }

  /**
   * Follows a table from one place in the log to another.
   *
   * @param key the names of the columns that identify a row at the start
   * @param cascades whether a cascade counts as a gap
   */
  public static Course of(
      ChangeLog.Range range,
      LoggedTable start,
      List<String> key,
      long from,
      long to,
      Losses losses,
      boolean cascades)
      throws IOException {
    Course course = unchanged(start, from, from);
    long at = from;
    for (Alteration next : range.alterations(start, from, to)) {
      course = course.through(range, at, next.order(), cascades);
      if (course.gap != null) {
        return course;
      }
      if (!course.canFollow(next, key, losses)) {
        // The log itself words the gap.
        return course.through(range, next.order(), to, cascades);
      }
      course =
          course.after(
              next, next.loss() == Alteration.Loss.ALL && losses == Losses.EMPTYING_IS_FOLLOWED);
      at = next.order() + 1;
    }
    return course.through(range, at, to, cascades);
  }

  /** Returns the way through a part that is known to have no gap. */
  public static Course unchanged(LoggedTable table, long from, long to) {
    return new Course(
        table,
        table,
        List.of(new Stretch(table, Map.of(), from, to)),
        Alteration.keeping(from, table, List.of(), Alteration.Loss.NONE).origins(),
        Map.of(),
        Set.of(),
        false,
        false,
        null);
  }

  private Course through(ChangeLog.Range range, long from, long to, boolean cascades)
      throws IOException {
    ChangeLog.Gap found =
        range
            .gaps(cascades ? last : last.withoutCascades(), from, to)
            .map(ChangeLog.Gaps::first)
            .orElse(null);
    return new Course(
        first,
        last,
        Stream.concat(
                stretches.stream(),
                Stream.of(new Stretch(last, Map.of(), from, found == null ? to : found.order())))
            .toList(),
        origins,
        fills,
        touched,
        altered,
        emptied,
        found);
  }

  /** Before the key had its unique index, two rows may have shared it. */
  private boolean canFollow(Alteration next, List<String> key, Losses losses) {
    Predicate<String> inKey =
        name ->
            key.stream()
                .anyMatch(
                    origins.getOrDefault(next.origins().getOrDefault(name, name), name)
                        ::equalsIgnoreCase);
    return next.uniques().stream().noneMatch(columns -> columns.stream().allMatch(inKey))
        && switch (next.loss()) {
          case NONE -> true;
          case SOME -> losses == Losses.ARE_IGNORED;
          case ALL -> losses != Losses.ARE_GAPS;
        };
  }

  private Course after(Alteration next, boolean empties) {
    Map<String, String> names = new HashMap<>();
    next.origins().forEach((now, old) -> names.put(old, now));
    UnaryOperator<Map<String, Alteration.Fill>> refilled =
        old -> {
          Map<String, Alteration.Fill> all = new HashMap<>(next.fills());
          all.putAll(rekeyed(old, names));
          return all;
        };
    Set<String> all = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    all.addAll(touched);
    all.addAll(next.touched(last));
    return new Course(
        first,
        next.after(),
        empties
            ? List.of()
            : stretches.stream()
                .map(
                    each ->
                        new Stretch(
                            // No real column's name ends in a space.
                            each.definition.withColumns(
                                each.definition.columns().stream()
                                    .map(
                                        column ->
                                            column.named(
                                                names.getOrDefault(column.name(), "dropped ")))
                                    .toList()),
                            refilled.apply(each.fills),
                            each.from,
                            each.to))
                .toList(),
        rekeyed(origins, names),
        refilled.apply(fills),
        all,
        true,
        emptied || empties,
        null);
  }

  private static <V> Map<String, V> rekeyed(Map<String, V> values, Map<String, String> names) {
    Map<String, V> renamed = new HashMap<>();
    values.forEach(
        (name, value) ->
            Optional.ofNullable(names.get(name)).ifPresent(now -> renamed.put(now, value)));
    return renamed;
  }

  /** True if the SQL may name a column that has changed. */
  public boolean touches(String sql) {
    return touched.stream().anyMatch(name -> mentions(sql, name));
  }

  public static boolean mentions(String sql, String column) {
    return Pattern.compile("(?iu)(?<![\\w$])" + Pattern.quote(column) + "(?![\\w$])")
        .matcher(sql)
        .find();
  }

  /** Delivers its rows in the last columns, and masked. */
  public ValueLosses read(
      ChangeLog.Range range,
      Selection rows,
      RowMapping mapping,
      List<SourceColumn> key,
      ChangeLog.Image image,
      ChangeLog.Listener listener)
      throws IOException {
    Masker masker = mapping.masker();
    ChangeLog.Listener masking =
        new Relay(listener) {
          @Override
          public void changed(Batch clear, BitSet absent) throws IOException {
            listener.changed(masker.apply(clear), absent);
          }
        };
    ValueLosses losses = ValueLosses.NONE;
    for (Stretch each : stretches) {
      if (each.from < each.to) {
        losses =
            losses.plus(
                range.read(
                    new ChangeLog.Decoding(each.definition, each.fills, rows, mapping, key, image),
                    each.from,
                    each.to,
                    masking));
      }
    }
    return losses;
  }
}
