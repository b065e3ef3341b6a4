package dev.ladle.merger.merge;

import dev.ladle.common.model.MergeRules;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.UsageException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a merge does with each key.
 *
 * @param orderBy the column whose greatest value wins; with none, the new side wins
 * @param insertsNew whether a key that only the new side has gets a row
 * @param sameDay whether the old side describes the same day, so that its change column stays
 */
public record MergeSpec(
    List<String> key,
    @Nullable String orderBy,
    boolean insertsNew,
    boolean sameDay,
    MergeRules rules,
    Instant now) {
  /** Rules with a {@code --stamp} need their time given by {@link #at}. */
  public MergeSpec(
      List<String> key,
      @Nullable String orderBy,
      boolean insertsNew,
      boolean sameDay,
      MergeRules rules) {
    this(key, orderBy, insertsNew, sameDay, rules, Instant.EPOCH);
  }

  /** Returns these rules with the time that {@code --stamp} gives to changed rows. */
  public MergeSpec at(Instant time) {
    return new MergeSpec(key, orderBy, insertsNew, sameDay, rules, time);
  }

  public MergeSpec {
    if (key.isEmpty() || key.contains("")) {
      throw new UsageException(
          "--merge-key has an empty name. Give one column, or several with commas between.");
    }
  }

  public static MergeSpec upsert(List<String> key) {
    return of(key, MergeRules.PLAIN);
  }

  public static MergeSpec of(List<String> key, MergeRules rules) {
    return new MergeSpec(key, null, true, false, rules);
  }

  MergeSpec withRules(MergeRules other) {
    return new MergeSpec(key, orderBy, insertsNew, sameDay, other, now);
  }

  /** Returns these rules, for a further merge within the day that the old side describes. */
  public MergeSpec continuingDay() {
    return new MergeSpec(key, orderBy, insertsNew, true, rules, now);
  }

  /** Returns the columns whose new values a rule would weigh, and that no new side has. */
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
