package dev.ladle.pipeline.plan;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.ladle.common.model.MergeRules;
import dev.ladle.common.model.WhenMissing;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Warning;
import dev.ladle.formats.dataset.MergeBase;
import dev.ladle.merger.merge.MergeSpec;
import dev.ladle.pipeline.source.DeleteLimit;
import dev.ladle.pipeline.source.SourceTable;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Applies the user's merge rules to each day in turn.
 *
 * @param rules with no marks, a row that is gone gets the day in {@code deleted_dt}
 * @param keepsHistory whether each day begins new versions of the rows that changed
 * @param maxDeleted null for the usual limit
 * @param chosen false if the user has left it to the table what becomes of deleted rows
 */
public record DailyRules(
    MergeRules rules, boolean keepsHistory, @Nullable DeleteLimit maxDeleted, boolean chosen) {
  private static final String DELETED_DAY = "deleted_dt";

  public DeleteLimit limit() {
    return requireNonNullElse(maxDeleted, DeleteLimit.DEFAULT);
  }

  /**
   * Unless the user has chosen, a table keeps its policy and its marks, and a new one drops deleted
   * rows.
   */
  DailyRules following(@Nullable MergeRules stored) {
    WhenMissing policy =
        chosen ? deletes() : stored == null ? WhenMissing.DELETE : stored.whenMissing();
    boolean keepsMarks =
        !chosen
            && stored != null
            && policy == WhenMissing.MARK
            && rules.marks().isEmpty()
            && !stored.marks().keySet().equals(Set.of(DELETED_DAY));
    return new DailyRules(
            rules
                .withWhenMissing(policy)
                .withMarks(keepsMarks ? requireNonNull(stored).marks() : rules.marks()),
            keepsHistory,
            maxDeleted,
            chosen)
        .checked();
  }

  public DailyRules checked() {
    if (maxDeleted != null && deletes() == WhenMissing.KEEP) {
      throw new UsageException(
          "--max-deleted limits --deletes drop or mark, and this table keeps deleted rows. Give one"
              + " of those, or leave it out.");
    }
    if (!rules.marks().isEmpty() && deletes() != WhenMissing.MARK) {
      throw new UsageException(
          "--mark says how --deletes mark marks a row. Give that too, or leave it out.");
    }
    return this;
  }

  public WhenMissing deletes() {
    return rules.whenMissing();
  }

  private boolean marksDay() {
    return deletes() == WhenMissing.MARK && rules.marks().isEmpty();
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
   * Only warns about a rule that was in use before, since the source has then dropped its column.
   */
  void checkRulesMatch(SourceTable table, Map<String, String> earlierRules, Reporter reporter) {
    for (String column : MergeSpec.unmatchedColumns(rules.columnRules(), List.of(table.schema()))) {
      String problem =
          "--rule names "
              + column
              + ", which is not among the columns read from "
              + table.product()
              + ": "
              + String.join(", ", table.schema().names())
              + ".";
      if (!earlierRules.equals(rules.columnRules())) {
        throw new LadleException(problem + " Correct the name, or leave the rule out.");
      }
      reporter.warning(Warning.IGNORED_OPTION, problem + " Leave the rule out.");
    }
  }

  /** Takes over the days with which another tool has marked rows. */
  MergeBase adopt(MergeBase old) {
    Schema schema = old.data().schema();
    int column = schema.indexOf(DELETED_DAY);
    MergeRules was = old.rules();
    if (!marksDay() || column < 0 || was.addedColumns().contains(schema.name(column))) {
      return old;
    }
    return new MergeBase(
        old.data(),
        was.withAddedColumns(
            Stream.concat(was.addedColumns().stream(), Stream.of(schema.name(column))).toList()));
  }

  /** Only a read of the whole table says anything about the rows that it lacks. */
  public MergeSpec spec(List<String> key, LocalDate day, boolean wholeTable, Instant now) {
    return MergeSpec.of(
            key,
            rules
                .withWhenMissing(wholeTable ? deletes() : WhenMissing.KEEP)
                .withMarks(marksDay() ? Map.of(DELETED_DAY, day.toString()) : rules.marks())
                .withHistory(keepsHistory ? day : null))
        .at(now);
  }

  /** Under a rule such as {@code *=keep}, old rows would never get a new column's values. */
  public DailyRules filling(List<String> newColumns) {
    if (!rules.columnRules().containsKey("*")) {
      return this;
    }
    Map<String, String> filled = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    filled.putAll(rules.columnRules());
    newColumns.forEach(column -> filled.put(column, "replace"));
    return new DailyRules(
        rules.withRowRules(filled, deletes(), rules.deleteWhen()),
        keepsHistory,
        maxDeleted,
        chosen);
  }
}
