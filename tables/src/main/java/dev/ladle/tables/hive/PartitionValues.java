package dev.ladle.tables.hive;

import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.ValueParser;
import dev.ladle.common.rows.ValuePrinter;
import dev.ladle.common.rows.Vector;
import dev.ladle.common.storage.Location;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Partition values, and how Hive spells them in directory names. */
public final class PartitionValues {
  private static final Pattern UNSAFE_IN_PATH =
      Pattern.compile("[\\x00-\\x1f\\x7f\"#%'*/:=?\\\\{\\[\\]^]");
  private static final Pattern ESCAPED = Pattern.compile("%(\\p{XDigit}{2})");

  /** Hive gives this value to the partition of rows whose own is NULL or empty. */
  public static final String OF_NULL = "__HIVE_DEFAULT_PARTITION__";

  private PartitionValues() {}

  /** Returns the directory in which Hive itself would put a partition of this table. */
  public static Location directory(Location table, List<String> columns, List<String> values) {
    Location directory = table;
    for (int i = 0; i < columns.size(); i++) {
      directory = directory.child(directoryName(columns.get(i), values.get(i)));
    }
    return directory;
  }

  /** Returns the values in a path such as {@code dt=2024-03-01/hr=13}. */
  public static List<String> valuesOf(String path) {
    return Stream.of(path.split("/", -1)).map(PartitionValues::valueOf).toList();
  }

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
    ColumnType type = HiveTypes.parse(hiveType).orElse(null);
    if (value.equals(OF_NULL) || type == null || HiveTypes.isString(hiveType)) {
      return value.equals(OF_NULL)
          || (type != null && !value.isEmpty() && value.length() <= HiveTypes.maxLength(hiveType));
    }
    try {
      Vector parsed = new Vector(type);
      ValueParser.parse(value, parsed);
      return ValuePrinter.show(parsed, 0).equals(value);
    } catch (ValueParser.BadValueException e) {
      return false;
    }
  }
}
