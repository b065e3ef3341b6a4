package dev.ladle.extractor.schema;

import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Warning;
import dev.ladle.common.run.Words;
import java.util.Map;
import java.util.TreeMap;

/**
 * How many values of each column were not kept exactly.
 *
 * @param invalidDates zero or impossible dates, which became NULL
 * @param lostCharacters texts with a character that has no form in Unicode
 */
public record ValueLosses(Map<String, Long> invalidDates, Map<String, Long> lostCharacters) {
  public static final ValueLosses NONE = new ValueLosses(Map.of(), Map.of());

  public ValueLosses plus(ValueLosses other) {
    return new ValueLosses(
        sum(invalidDates, other.invalidDates), sum(lostCharacters, other.lostCharacters));
  }

  private static Map<String, Long> sum(Map<String, Long> first, Map<String, Long> second) {
    Map<String, Long> sum = new TreeMap<>(first);
    second.forEach((column, count) -> sum.merge(column, count, Long::sum));
    return sum;
  }

  public long allInvalidDates() {
    return invalidDates.values().stream().mapToLong(count -> count).sum();
  }

  public boolean touch(String column) {
    return invalidDates.containsKey(column) || lostCharacters.containsKey(column);
  }

  public void warn(Reporter reporter) {
    if (!invalidDates.isEmpty()) {
      reporter.warning(
          Warning.ZERO_DATES,
          "Wrote NULL for "
              + Words.count(allInvalidDates(), "zero or impossible date")
              + ", such as 0000-00-00 or 2024-02-31.");
    }
    warnOfLostCharacters(reporter);
  }

  public void warnOfLostCharacters(Reporter reporter) {
    lostCharacters.forEach(
        (column, count) ->
            reporter.warning(
                Warning.CHARACTERS_LOST,
                "Column %s has %s with a character that MySQL cannot convert to Unicode, so the"
                    + " copy has ? or U+FFFD in its place. Give the column the character set that"
                    + " its bytes are really in, such as gb18030 for gbk or cp932 for sjis, or copy"
                    + " a view that casts it to BINARY.",
                column,
                Words.count(count, "value")));
  }
}
