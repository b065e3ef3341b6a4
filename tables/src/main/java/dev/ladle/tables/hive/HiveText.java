package dev.ladle.tables.hive;

import dev.ladle.common.run.Problem;
import dev.ladle.common.run.Words;
import dev.ladle.formats.Compression;
import dev.ladle.formats.FileFormat;
import dev.ladle.formats.TextLayout;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** Translates between text layouts and the properties of Hive's LazySimpleSerDe. */
public final class HiveText {
  /** A table that is declared only as STORED AS TEXTFILE has this layout. */
  public static final TextLayout DEFAULT =
      new TextLayout("\001", "\n", "", false, "", "\\N", "\\N");

  private static final Pattern IN_NUMBERS_OR_ESCAPES = Pattern.compile("[\\p{Alnum}+\\-.: ]");
  private static final String FIELD = "field.delim";
  private static final String FIELD_FALLBACK = "serialization.format";
  private static final String ESCAPE = "escape.delim";
  private static final String NULL_MARKER = "serialization.null.format";

  /** These properties change what Hive reads, unless they have the given values. */
  private static final Map<String, String> HARMLESS =
      Map.of(
          "skip.header.line.count", "0",
          "skip.footer.line.count", "0",
          "serialization.encoding", "(?i)utf-?8",
          "line.delim", "\n|10",
          "textinputformat.record.delimiter", "\n",
          "timestamp.formats", "");

  private HiveText() {}

  /**
   * Returns the nearest layout that a table can declare: Hive has one NULL marker for all types.
   */
  static TextLayout declarable(TableName table, TextLayout layout) {
    return layout(
        table,
        layout.fieldTerminator(),
        layout.lineTerminator(),
        layout.enclosure(),
        layout.escape(),
        layout.nullString());
  }

  public static Map<String, String> properties(TextLayout layout) {
    Map<String, String> properties = new TreeMap<>();
    properties.put(FIELD, spelled(layout.fieldTerminator()));
    properties.put(FIELD_FALLBACK, spelled(layout.fieldTerminator()));
    properties.put(NULL_MARKER, layout.nullString());
    if (!layout.escape().isEmpty()) {
      properties.put(ESCAPE, spelled(layout.escape()));
      properties.put("serialization.escape.crlf", "true");
    }
    return properties;
  }

  public static TextLayout layoutOf(TableName table, Map<String, String> properties) {
    HARMLESS.forEach(
        (property, harmless) -> {
          String value = properties.get(property);
          if (value != null && !value.matches(harmless)) {
            throw table.refusal(
                "it sets "
                    + property
                    + " to "
                    + Words.quoted(value)
                    + ", so Hive would misread the rows",
                "Unset that property, or name another table");
          }
        });
    String field = properties.getOrDefault(FIELD, properties.getOrDefault(FIELD_FALLBACK, ""));
    String escape = properties.get(ESCAPE);
    return layout(
        table,
        character(field, "\001"),
        "\n",
        "",
        escape == null ? "" : character(escape, "\\"),
        properties.getOrDefault(NULL_MARKER, "\\N"));
  }

  private static TextLayout layout(
      TableName table,
      String field,
      String line,
      String enclosure,
      String escape,
      String nullMarker) {
    if (field.length() != 1 || field.charAt(0) > 127 || field.equals("\r")) {
      throw table.refusal(
          "Hive cannot split fields at " + Words.quoted(field),
          "Use one ASCII character as the field terminator, or Parquet");
    }
    if (!line.equals("\n")) {
      throw table.refusal("Hive ends rows only at a newline", Problem.HIVE_LINE_END);
    }
    if (!enclosure.isEmpty()) {
      throw table.refusal(
          "Hive would show the enclosing characters as part of each value", Problem.HIVE_ENCLOSURE);
    }
    // Hive removes escapes from strings alone, and takes an escaped n or r for a line break.
    if (!escape.isEmpty() && IN_NUMBERS_OR_ESCAPES.matcher(field + escape).find()) {
      throw table.refusal(
          "Hive would misread values with "
              + Words.quoted(field)
              + " between fields and the escape character "
              + Words.quoted(escape),
          "Choose characters that no number, time or word holds, such as \\t and \\\\");
    }
    return new TextLayout(field, line, "", false, escape, nullMarker, nullMarker)
        .withBreaksAsLetters(true);
  }

  /** Hive takes a number for a byte's code, and of any other text only the first character. */
  private static String character(String property, String ifEmpty) {
    if (property.isEmpty()) {
      return ifEmpty;
    }
    try {
      return Character.toString(Byte.toUnsignedInt(Byte.parseByte(property)));
    } catch (NumberFormatException e) {
      return property.substring(0, 1);
    }
  }

  // A digit would be taken for a code, and a metastore on PostgreSQL cannot store NUL.
  private static String spelled(String character) {
    return character.matches("[0-9\\x00]") ? Integer.toString(character.charAt(0)) : character;
  }

  static String describe(FileFormat format) {
    TextLayout layout = format.textLayout();
    if (layout == null) {
      return format.name();
    }
    return (format.compression() == Compression.LZO ? "LZO " : "")
        + "text (fields end with "
        + Words.quoted(layout.fieldTerminator())
        + (layout.escape().isEmpty() ? "" : ", escaped by " + Words.quoted(layout.escape()))
        + (layout.escape().isEmpty() || layout.breaksAsLetters() ? "" : " in Sqoop's way")
        + (layout.enclosure().isEmpty() ? "" : ", enclosed by " + Words.quoted(layout.enclosure()))
        + ", NULL is "
        + Words.quoted(layout.nullString())
        + (layout.nullString().equals(layout.nullNonString())
            ? ""
            : " or " + Words.quoted(layout.nullNonString()))
        + ")";
  }
}
