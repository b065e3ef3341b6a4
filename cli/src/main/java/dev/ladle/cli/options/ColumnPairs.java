package dev.ladle.cli.options;

import dev.ladle.cli.command.Values;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Words;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads lists such as {@code id=String,price=DECIMAL(8,2)}. */
final class ColumnPairs {
  private static final Pattern COMMA_BETWEEN_PAIRS = Pattern.compile(",(?![^(]*\\))");

  private ColumnPairs() {}

  static Map<String, String> parse(@Nullable String list, String option) {
    Map<String, String> pairs = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (String pair :
        list == null
            ? new String[0]
            : COMMA_BETWEEN_PAIRS.split(list.strip().replaceFirst(",$", ""), -1)) {
      String[] sides = pair.split("=", 2);
      // Sqoop needs the comma of a DECIMAL to be URL-encoded.
      if (sides.length < 2
          || sides[0].isBlank()
          || sides[1].isBlank()
          || pairs.put(
                  Values.names(sides[0]).get(0),
                  sides[1].strip().replaceAll("(?i)%2C", ",").replace("%20", " "))
              != null) {
        throw new UsageException(
            "%s has %s. Write COL=TYPE once for each column, with commas between.",
            option, Words.quoted(pair));
      }
    }
    return pairs;
  }
}
