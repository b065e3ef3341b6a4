package dev.ladle.hive;

import dev.ladle.mysql.MySqlType;
import dev.ladle.mysql.SourceColumn;
import dev.ladle.rows.Schema;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The columns of the rows to be written. The maps are keyed by column name, in any case.
 *
 * @param hiveTypes what {@code --map-column-hive} says; a column that Hive already has ignores it
 * @param maxLengths the most characters that the source allows, where known. Hive cuts longer
 *     values short, so without it a VARCHAR or CHAR column is refused
 */
public record WantedColumns(
    Schema schema,
    Map<String, String> comments,
    Map<String, String> hiveTypes,
    Map<String, Long> maxLengths) {
  public WantedColumns {
    for (String name : hiveTypes.keySet()) {
      schema.require(name, "--map-column-hive");
    }
    comments = ignoringCase(comments);
    hiveTypes = ignoringCase(hiveTypes);
    maxLengths = ignoringCase(maxLengths);
  }

  public static WantedColumns of(Schema schema) {
    return new WantedColumns(schema, Map.of(), Map.of(), Map.of());
  }

  /** With the comments and lengths of the MySQL columns that the rows come from. */
  public static WantedColumns of(
      Schema schema, List<SourceColumn> source, Map<String, String> hiveTypes) {
    Map<String, String> comments = new HashMap<>();
    Map<String, Long> maxLengths = new HashMap<>();
    for (SourceColumn column : source) {
      comments.put(column.name(), column.comment());
      maxLengths.put(column.name(), maxLength(column.type()));
    }
    return new WantedColumns(schema, comments, hiveTypes, maxLengths);
  }

  private static long maxLength(MySqlType type) {
    return type.family() == MySqlType.Family.TEXT && type.capacity() > 0
        ? type.capacity()
        : Long.MAX_VALUE;
  }

  private static <V> Map<String, V> ignoringCase(Map<String, V> byName) {
    Map<String, V> copy = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    copy.putAll(byName);
    return Collections.unmodifiableMap(copy);
  }
}
