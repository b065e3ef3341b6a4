package dev.ladle.merge;

import dev.ladle.rows.Schema;
import dev.ladle.run.UsageException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a merge does with each key.
 *
 * @param orderBy the column whose greatest value wins; with none, the new side wins
 * @param columnRules rule names by column, {@code *} for the rest
 */
public record MergeRules(
    List<String> key,
    @Nullable String orderBy,
    Map<String, String> columnRules,
    Presence presence,
    Tracking tracking) {
  /** What happens to a row whose key the new side lacks. */
  public enum WhenMissing {
    KEEP,
    DELETE,
    MARK
  }

  /**
   * Which rows the result holds.
   *
   * @param marks the values that a missing row is given, by column
   */
  public record Presence(
      boolean insertsNew,
      WhenMissing whenMissing,
      Map<String, String> marks,
      @Nullable String deleteWhen) {
    public static final Presence UPSERT = new Presence(true, WhenMissing.KEEP, Map.of(), null);
  }

  /**
   * The columns that record what merges did.
   *
   * @param history the day on which changed rows get a new version
   * @param sameDay whether the old side is of the same day, so that what it says of that day stays
   */
  public record Tracking(
      @Nullable String changeColumn,
      @Nullable String stampColumn,
      @Nullable LocalDate history,
      boolean sameDay) {
    public static final Tracking NONE = new Tracking(null, null, null);

    public Tracking(
        @Nullable String changeColumn, @Nullable String stampColumn, @Nullable LocalDate history) {
      this(changeColumn, stampColumn, history, false);
    }
  }

  public MergeRules {
    if (key.isEmpty() || key.contains("")) {
      throw new UsageException(
          "--merge-key has an empty name. Give one column, or several with commas between.");
    }
  }

  public static MergeRules upsert(List<String> key) {
    return new MergeRules(key, null, Map.of(), Presence.UPSERT, Tracking.NONE);
  }

  /** These rules, for a further merge within the day that the old side describes. */
  public MergeRules continuingDay() {
    return new MergeRules(
        key,
        orderBy,
        columnRules,
        presence,
        new Tracking(tracking.changeColumn, tracking.stampColumn, tracking.history, true));
  }

  /** The columns whose new values a rule would weigh, and that no new side has. */
  public static List<String> unmatchedColumns(
      Map<String, String> columnRules, List<Schema> newSides) {
    List<String> weighed = new ArrayList<>();
    columnRules.forEach(
        (column, rule) -> {
          if (!column.equals("*") && !rule.strip().equalsIgnoreCase("keep")) {
            weighed.add(column);
          }
          ColumnRule.leaderOf(rule).ifPresent(weighed::add);
        });
    return weighed.stream()
        .filter(column -> newSides.stream().allMatch(side -> side.indexOf(column) < 0))
        .distinct()
        .toList();
  }
}
