package dev.ladle.catalog;

import java.time.LocalDate;
import java.time.format.DateTimeParseException;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Partition values, and how Hive spells them in directory names. */
public final class PartitionValues {
  private static final Pattern UNSAFE_IN_PATH =
      Pattern.compile("[\\x00-\\x1f\\x7f\"#%'*/:=?\\\\{\\[\\]^]");
  private static final Pattern ESCAPED = Pattern.compile("%(\\p{XDigit}{2})");

  private PartitionValues() {}

  /**
   * Returns the directory in which Hive itself would put a partition, such as {@code
   * dt=2024-03-01}.
   */
  public static String directoryName(String column, String value) {
    return escaped(column.toLowerCase(Locale.ROOT)) + "=" + escaped(value);
  }

  /** Returns the value in a directory name such as {@code dt=2024-03-01}. */
  public static String valueOf(String directoryName) {
    return ESCAPED
        .matcher(directoryName.substring(directoryName.indexOf('=') + 1))
        .replaceAll(
            code ->
                Matcher.quoteReplacement(Character.toString(Integer.parseInt(code.group(1), 16))));
  }

  private static String escaped(String text) {
    return UNSAFE_IN_PATH
        .matcher(text)
        .replaceAll(unsafe -> String.format(Locale.ROOT, "%%%02X", (int) unsafe.group().charAt(0)));
  }

  /** Hive shows a value that does not fit its column as NULL, or cut short. */
  static boolean fits(String value, String hiveType) {
    try {
      return switch (hiveType) {
        case "date" -> LocalDate.parse(value).toString().equals(value);
        case "int" -> Integer.toString(Integer.parseInt(value)).equals(value);
        case "bigint" -> Long.toString(Long.parseLong(value)).equals(value);
        default ->
            !value.isEmpty()
                && HiveTypes.isString(hiveType)
                && value.length() <= HiveTypes.maxLength(hiveType);
      };
    } catch (DateTimeParseException | NumberFormatException e) {
      return false;
    }
  }
}
