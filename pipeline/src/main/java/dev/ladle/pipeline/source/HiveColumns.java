package dev.ladle.pipeline.source;

import dev.ladle.common.rows.Schema;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.tables.hive.ColumnDefinitions;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Describes source columns to a catalog. */
public final class HiveColumns {
  private HiveColumns() {}

  /** Adds the comments of the source's columns to their stored types. */
  public static ColumnDefinitions of(
      Schema schema,
      List<SourceColumn> source,
      Map<String, String> hiveTypes,
      List<String> convertible) {
    return new ColumnDefinitions(
        schema,
        source.stream().collect(Collectors.toMap(SourceColumn::name, SourceColumn::comment)),
        hiveTypes,
        convertible,
        true);
  }
}
