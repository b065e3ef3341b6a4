package dev.ladle.mapping;

import dev.ladle.mysql.Zone;
import dev.ladle.rows.ColumnType;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The choices that decide how values are stored.
 *
 * @param text whether they go to text files
 * @param tinyIntIsBoolean whether TINYINT(1) is true or false in text files
 * @param types the types that some columns must have, by name
 * @param cleaning what to do about delimiters inside text
 */
public record ValueStyle(
    boolean text,
    Timestamps timestamps,
    Zone zone,
    boolean tinyIntIsBoolean,
    Map<String, ColumnType> types,
    @Nullable Cleaning cleaning) {
  /** How Parquet holds DATETIME and TIMESTAMP. */
  public enum Timestamps {
    INT64,
    INT96,
    STRING
  }

  /** Replaces line breaks, byte 1 and the field terminator inside text values. */
  public record Cleaning(String fieldTerminator, String replacement) {
    String apply(String value) {
      StringBuilder clean = new StringBuilder(value.length());
      for (int at = 0; at < value.length(); ) {
        boolean terminator = value.startsWith(fieldTerminator, at);
        if (terminator || "\n\r\001".indexOf(value.charAt(at)) >= 0) {
          clean.append(replacement);
        } else {
          clean.append(value.charAt(at));
        }
        at += terminator ? fieldTerminator.length() : 1;
      }
      return clean.toString();
    }
  }

  public ValueStyle withTypes(Map<String, ColumnType> others) {
    return new ValueStyle(text, timestamps, zone, tinyIntIsBoolean, others, cleaning);
  }

  @Nullable ColumnType typeOf(String column) {
    return types.entrySet().stream()
        .filter(entry -> entry.getKey().equalsIgnoreCase(column))
        .map(Map.Entry::getValue)
        .findFirst()
        .orElse(null);
  }
}
