package dev.ladle.tables.hive;

import dev.ladle.common.rows.Schema;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The columns of the rows to be written. Names match in any case.
 *
 * @param hiveTypes what {@code --map-column-hive} says; a column that Hive already has ignores it
 * @param convertible the columns whose values can be converted to the table's type as they are read
 * @param checksLengths whether the writer stops at a value that is too long. Hive cuts such values
 *     short, so otherwise a VARCHAR or CHAR column is refused
 */
public record ColumnDefinitions(
    Schema schema,
    Map<String, String> comments,
    Map<String, String> hiveTypes,
    List<String> convertible,
    boolean checksLengths) {
  public ColumnDefinitions {
    for (String name : hiveTypes.keySet()) {
      schema.require(name, "--map-column-hive");
    }
    comments = ignoringCase(comments);
    hiveTypes = ignoringCase(hiveTypes);
  }

  /** Describes files that are written already. */
  public static ColumnDefinitions of(Schema schema) {
    return new ColumnDefinitions(schema, Map.of(), Map.of(), List.of(), false);
  }

  boolean isConvertible(String name) {
    return convertible.stream().anyMatch(name::equalsIgnoreCase);
  }

  private static <V> Map<String, V> ignoringCase(Map<String, V> byName) {
    Map<String, V> copy = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    copy.putAll(byName);
    return Collections.unmodifiableMap(copy);
  }
}
