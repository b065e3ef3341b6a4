package dev.ladle.cli.options;

import dev.ladle.formats.TextLayout;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The layout of text files, in Sqoop's spelling. */
public final class TextOptions {
  @Option(
      names = "--fields-terminated-by",
      paramLabel = "TEXT",
      description = "Between fields of text (a comma). \\t and \\001 work.")
  private @Nullable String fields;

  @Option(
      names = "--lines-terminated-by",
      paramLabel = "TEXT",
      description = "After each row (\\n).")
  private @Nullable String lines;

  @Option(names = "--enclosed-by", paramLabel = "CHAR", description = "Around every field.")
  private @Nullable String enclosure;

  @Option(
      names = "--optionally-enclosed-by",
      paramLabel = "CHAR",
      description = "Around fields that hold a delimiter.")
  private @Nullable String optionalEnclosure;

  @Option(
      names = "--escaped-by",
      paramLabel = "CHAR",
      description = "Before delimiters inside values.")
  private @Nullable String escape;

  @Option(names = "--mysql-delimiters", description = "Comma, \\n, escape \\ and optional '.")
  private boolean mysql;

  @Option(
      names = "--null-string",
      paramLabel = "TEXT",
      description = "NULL in string columns (null).")
  private @Nullable String nullString;

  @Option(
      names = "--null-non-string",
      paramLabel = "TEXT",
      description = "NULL in other columns (null).")
  private @Nullable String nullNonString;

  public boolean isGiven() {
    return mysql
        || Stream.of(fields, lines, enclosure, optionalEnclosure, escape, nullString, nullNonString)
            .anyMatch(Objects::nonNull);
  }

  public TextLayout over(TextLayout defaults) {
    return (mysql
            ? new Delimiters(",", "\\n", null, "'", "\\\\", nullString, nullNonString)
            : new Delimiters(
                fields, lines, enclosure, optionalEnclosure, escape, nullString, nullNonString))
        .over(defaults);
  }
}
