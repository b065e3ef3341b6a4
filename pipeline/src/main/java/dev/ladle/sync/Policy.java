package dev.ladle.sync;

import dev.ladle.merge.Base;
import dev.ladle.merge.MergeRules;
import dev.ladle.partition.Provenance;
import dev.ladle.rows.Schema;
import dev.ladle.run.LadleException;
import dev.ladle.run.Reporter;
import dev.ladle.table.SourceTable;
import java.time.LocalDate;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How each night's rows meet the snapshot.
 *
 * @param deletes what happens to rows that are gone from MySQL
 * @param marks empty for the day in {@code deleted_dt}
 */
public record Policy(
    Map<String, String> columnRules,
    MergeRules.WhenMissing deletes,
    DeleteLimit limit,
    Map<String, String> marks,
    @Nullable String deleteWhen,
    Function<LocalDate, MergeRules.Tracking> tracking) {
  private static final String DELETED_DAY = "deleted_dt";

  private boolean marksDay() {
    return deletes == MergeRules.WhenMissing.MARK && marks.isEmpty();
  }

  /** The day that marks a row differs each night, so its column must hold nothing but marks. */
  void check(SourceTable table) {
    if (marksDay() && table.schema().indexOf(DELETED_DAY) >= 0) {
      throw new LadleException(
          "--deletes mark would overwrite the table's own column "
              + DELETED_DAY
              + ". Mark rows in another, as in --mark gone=Y.");
    }
  }

  /**
   * A rule that an earlier night had is for a column that MySQL has dropped since, and stops
   * nothing.
   */
  void checkRulesMatch(SourceTable table, Map<String, String> earlierRules, Reporter reporter) {
    for (String column : MergeRules.unmatchedColumns(columnRules, List.of(table.schema()))) {
      String problem =
          "--rule names "
              + column
              + ", which is not among the columns read from MySQL: "
              + String.join(", ", table.schema().names())
              + ".";
      if (!earlierRules.equals(columnRules)) {
        throw new LadleException(problem + " Correct the name, or leave the rule out.");
      }
      reporter.warning(problem + " Leave the rule out.");
    }
  }

  /** Takes over the days with which another tool has marked rows. */
  Base adopt(Base old) {
    Schema schema = old.data().schema();
    int column = schema.indexOf(DELETED_DAY);
    Provenance.Merging was = old.merging();
    if (!marksDay() || column < 0 || was.addedColumns().contains(schema.name(column))) {
      return old;
    }
    return new Base(
        old.data(),
        new Provenance.Merging(
            was.rules(),
            was.whenMissing(),
            was.marks(),
            was.deleteWhen(),
            was.changeColumn(),
            was.stampColumn(),
            was.history(),
            Stream.concat(was.addedColumns().stream(), Stream.of(schema.name(column))).toList()));
  }

  /** Only a read of the whole table says anything about the rows that it lacks. */
  MergeRules rules(List<String> key, LocalDate day, boolean wholeTable) {
    return new MergeRules(
        key,
        null,
        columnRules,
        new MergeRules.Presence(
            true,
            wholeTable ? deletes : MergeRules.WhenMissing.KEEP,
            marksDay() ? Map.of(DELETED_DAY, day.toString()) : marks,
            deleteWhen),
        tracking.apply(day));
  }

  /** Under a rule such as {@code *=keep}, old rows would never get a new column's values. */
  Policy filling(List<String> newColumns) {
    if (!columnRules.containsKey("*")) {
      return this;
    }
    Map<String, String> rules = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    rules.putAll(columnRules);
    newColumns.forEach(column -> rules.put(column, "replace"));
    return new Policy(rules, deletes, limit, marks, deleteWhen, tracking);
  }

  /** What a manifest says of the rules: the delete policy holds however the deletes were found. */
  Provenance.Merging describe(Provenance.Merging merged) {
    return new Provenance.Merging(
        merged.rules(),
        deletes.name().toLowerCase(Locale.ROOT),
        merged.marks(),
        merged.deleteWhen(),
        merged.changeColumn(),
        merged.stampColumn(),
        merged.history(),
        merged.addedColumns());
  }
}
