package dev.ladle.extractor.schema;

import dev.ladle.common.rows.ColumnType;
import dev.ladle.formats.FileFormat;
import dev.ladle.formats.registry.Formats;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The choices that decide how values are stored.
 *
 * @param format that of the files that they go to
 * @param likeSqoop whether a time that becomes text is spelled as Sqoop spells it
 * @param tinyIntIsBoolean whether TINYINT(1) is true or false
 * @param types the types that some columns must have, by name
 */
public record ValueStyle(
    FileFormat format,
    Timestamps timestamps,
    Zone zone,
    boolean likeSqoop,
    boolean tinyIntIsBoolean,
    Map<String, ColumnType> types) {
  /** How Parquet holds DATETIME and TIMESTAMP. */
  public enum Timestamps {
    INT64,
    INT96,
    STRING
  }

  /** True if the files hold every value as text. */
  public boolean text() {
    return !format.storesTypes();
  }

  public ValueStyle withTypes(Map<String, ColumnType> others) {
    return new ValueStyle(format, timestamps, zone, likeSqoop, tinyIntIsBoolean, others);
  }

  /** Returns the style in which a column is read. What a mask sees must not depend on the files. */
  public ValueStyle of(SourceColumn column) {
    if (!column.isMasked()) {
      return this;
    }
    boolean bytes =
        column.type().family() == SourceType.Family.BINARY
            || column.type().family() == SourceType.Family.SPATIAL;
    return new ValueStyle(
        Formats.DEFAULT,
        Timestamps.STRING,
        zone,
        false,
        false,
        bytes ? Map.of() : Map.of(column.name(), ColumnType.of(ColumnType.Kind.STRING)));
  }

  public @Nullable ColumnType typeOf(String column) {
    return types.entrySet().stream()
        .filter(entry -> entry.getKey().equalsIgnoreCase(column))
        .map(Map.Entry::getValue)
        .findFirst()
        .orElse(null);
  }
}
