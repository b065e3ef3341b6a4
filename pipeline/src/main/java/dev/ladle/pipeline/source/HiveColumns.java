package dev.ladle.pipeline.source;

import dev.ladle.catalog.ColumnDefinitions;
import dev.ladle.common.rows.Schema;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.SourceType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Describes source columns to a catalog. */
public final class HiveColumns {
  private HiveColumns() {}

  /** Adds the comments and lengths of the source's columns to their stored types. */
  public static ColumnDefinitions of(
      Schema schema, List<SourceColumn> source, Map<String, String> hiveTypes) {
    Map<String, String> comments = new HashMap<>();
    Map<String, Long> maxLengths = new HashMap<>();
    for (SourceColumn column : source) {
      SourceType type = column.type();
      boolean bounded = type.family() == SourceType.Family.TEXT && type.capacity() > 0;
      comments.put(column.name(), column.comment());
      maxLengths.put(column.name(), bounded ? type.capacity() : Long.MAX_VALUE);
    }
    return new ColumnDefinitions(schema, comments, hiveTypes, maxLengths);
  }
}
