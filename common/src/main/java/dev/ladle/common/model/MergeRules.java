package dev.ladle.common.model;

import com.google.gson.annotations.SerializedName;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How new rows meet old ones. Commands build it, merges follow it, and manifests keep it.
 *
 * @param columnRules rule names by column, with {@code *} for the other columns
 * @param marks the values that a missing row is given, by column
 * @param history the day on which the newest versions begin; null if no history is kept
 * @param addedColumns the columns that merges made, which no input supplies
 */
public record MergeRules(
    @SerializedName("rules") Map<String, String> columnRules,
    WhenMissing whenMissing,
    Map<String, String> marks,
    @Nullable String deleteWhen,
    @Nullable String changeColumn,
    @Nullable String stampColumn,
    @Nullable LocalDate history,
    List<String> addedColumns) {
  public static final MergeRules PLAIN =
      new MergeRules(Map.of(), WhenMissing.KEEP, Map.of(), null, null, null, null, List.of());

  /** Returns these rules with others for values and for the rows to remove. */
  public MergeRules withRowRules(
      Map<String, String> rules, WhenMissing missing, @Nullable String condition) {
    return new MergeRules(
        rules, missing, marks, condition, changeColumn, stampColumn, history, addedColumns);
  }

  public MergeRules withWhenMissing(WhenMissing other) {
    return withRowRules(columnRules, other, deleteWhen);
  }

  public MergeRules withMarks(Map<String, String> other) {
    return withTracking(other, history, addedColumns);
  }

  public MergeRules withHistory(@Nullable LocalDate other) {
    return withTracking(marks, other, addedColumns);
  }

  public MergeRules withAddedColumns(List<String> other) {
    return withTracking(marks, history, other);
  }

  private MergeRules withTracking(
      Map<String, String> values, @Nullable LocalDate day, List<String> added) {
    return new MergeRules(
        columnRules, whenMissing, values, deleteWhen, changeColumn, stampColumn, day, added);
  }

  /** Returns these rules, keeping up the columns that {@code earlier} merges have added. */
  public MergeRules continuing(MergeRules earlier) {
    return new MergeRules(
        columnRules,
        whenMissing,
        marks.isEmpty() ? earlier.marks : marks,
        deleteWhen,
        changeColumn == null ? earlier.changeColumn : changeColumn,
        stampColumn == null ? earlier.stampColumn : stampColumn,
        history,
        earlier.addedColumns);
  }

  /** True if rows can be marked as gone, by a mark or by the change column. */
  public boolean marksRows() {
    return !marks.isEmpty() || changeColumn != null;
  }
}
