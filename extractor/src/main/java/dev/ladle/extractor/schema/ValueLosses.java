package dev.ladle.extractor.schema;

import static java.util.Objects.requireNonNullElse;

import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Warning;
import dev.ladle.common.run.Words;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * How many values of each column were not kept exactly.
 *
 * @param invalidDates zero or impossible dates, which became NULL
 * @param lostCharacters texts with a character that has no form in Unicode
 * @param unstorable values such as NaN that the stored type has no place for, which became NULL
 * @param cutTimes times that were finer than a microsecond
 * @param clampedTimes dates and times such as infinity, which became the greatest or least that
 *     readers take
 */
public record ValueLosses(
    Map<String, Long> invalidDates,
    Map<String, Long> lostCharacters,
    Map<String, Long> unstorable,
    Map<String, Long> cutTimes,
    Map<String, Long> clampedTimes) {
  public static final ValueLosses NONE =
      new ValueLosses(Map.of(), Map.of(), Map.of(), Map.of(), Map.of());

  public ValueLosses { // A load that an earlier release saved lacks these.
    unstorable = requireNonNullElse(unstorable, Map.of());
    cutTimes = requireNonNullElse(cutTimes, Map.of());
    clampedTimes = requireNonNullElse(clampedTimes, Map.of());
  }

  public ValueLosses plus(ValueLosses other) {
    return new ValueLosses(
        sum(invalidDates, other.invalidDates),
        sum(lostCharacters, other.lostCharacters),
        sum(unstorable, other.unstorable),
        sum(cutTimes, other.cutTimes),
        sum(clampedTimes, other.clampedTimes));
  }

  private static Map<String, Long> sum(Map<String, Long> first, Map<String, Long> second) {
    Map<String, Long> sum = new TreeMap<>(first);
    second.forEach((column, count) -> sum.merge(column, count, Long::sum));
    return sum;
  }

  /** Returns how many values became NULL. */
  public long allInvalidDates() {
    return total(invalidDates) + total(unstorable);
  }

  private static long total(Map<String, Long> counts) {
    return counts.values().stream().mapToLong(count -> count).sum();
  }

  public boolean touch(String column) {
    return Stream.of(invalidDates, lostCharacters, unstorable, cutTimes, clampedTimes)
        .anyMatch(counts -> counts.containsKey(column));
  }

  public void warn(Reporter reporter) {
    if (!invalidDates.isEmpty()) {
      reporter.warning(
          Warning.ZERO_DATES,
          "Wrote NULL for "
              + Words.count(total(invalidDates), "zero or impossible date")
              + ", such as 0000-00-00 or 2024-02-31.");
    }
    unstorable.forEach(
        (column, count) ->
            reporter.warning(
                Warning.UNSTORABLE_VALUES,
                "Wrote NULL for %s of column %s that its type in the files cannot hold, such as"
                    + " NaN.",
                Words.count(count, "value"),
                column));
    cutTimes.forEach(
        (column, count) ->
            reporter.warning(
                Warning.DIGITS_LOST,
                "Cut %s of column %s to the microsecond.",
                Words.count(count, "time"),
                column));
    clampedTimes.forEach(
        (column, count) ->
            reporter.warning(
                Warning.UNSTORABLE_VALUES,
                "Stored %s of column %s, such as infinity, as the last moment of the year 9999 or"
                    + " the first of the year 1.",
                Words.count(count, "value"),
                column));
    warnOfLostCharacters(reporter);
  }

  public void warnOfLostCharacters(Reporter reporter) {
    lostCharacters.forEach(
        (column, count) ->
            reporter.warning(
                Warning.CHARACTERS_LOST,
                "Column %s has %s with a character that the source cannot convert to Unicode, so"
                    + " the copy has ? or U+FFFD in its place. Correct the text. In MySQL, give the"
                    + " column the character set that its bytes are really in, such as gb18030 for"
                    + " gbk or cp932 for sjis, or copy a view that casts it to BINARY.",
                column,
                Words.count(count, "value")));
  }
}
