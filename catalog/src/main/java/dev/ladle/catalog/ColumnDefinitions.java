package dev.ladle.catalog;

import dev.ladle.common.rows.Schema;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;

/**
 * The columns of the rows to be written. The maps are keyed by column name, in any case.
 *
 * @param hiveTypes what {@code --map-column-hive} says; a column that Hive already has ignores it
 * @param maxLengths the most characters that the source allows, where known. Hive cuts longer
 *     values short, so without it a VARCHAR or CHAR column is refused
 */
public record ColumnDefinitions(
    Schema schema,
    Map<String, String> comments,
    Map<String, String> hiveTypes,
    Map<String, Long> maxLengths) {
  public ColumnDefinitions {
    for (String name : hiveTypes.keySet()) {
      schema.require(name, "--map-column-hive");
    }
    comments = ignoringCase(comments);
    hiveTypes = ignoringCase(hiveTypes);
    maxLengths = ignoringCase(maxLengths);
  }

  public static ColumnDefinitions of(Schema schema) {
    return new ColumnDefinitions(schema, Map.of(), Map.of(), Map.of());
  }

  private static <V> Map<String, V> ignoringCase(Map<String, V> byName) {
    Map<String, V> copy = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    copy.putAll(byName);
    return Collections.unmodifiableMap(copy);
  }
}
