package dev.ladle.cli.options;

import dev.ladle.formats.TextLayout;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Sqoop's second set of text options, for the files that a command reads. */
public final class InputTextOptions {
  @Option(names = "--input-fields-terminated-by", hidden = true)
  private @Nullable String fields;

  @Option(names = "--input-lines-terminated-by", hidden = true)
  private @Nullable String lines;

  @Option(names = "--input-enclosed-by", hidden = true)
  private @Nullable String enclosure;

  @Option(names = "--input-optionally-enclosed-by", hidden = true)
  private @Nullable String optionalEnclosure;

  @Option(names = "--input-escaped-by", hidden = true)
  private @Nullable String escape;

  @Option(names = "--input-null-string", hidden = true)
  private @Nullable String nullString;

  @Option(names = "--input-null-non-string", hidden = true)
  private @Nullable String nullNonString;

  public boolean isGiven() {
    return Stream.of(fields, lines, enclosure, optionalEnclosure, escape, nullString, nullNonString)
        .anyMatch(Objects::nonNull);
  }

  public TextLayout over(TextLayout defaults) {
    return new Delimiters(
            fields, lines, enclosure, optionalEnclosure, escape, nullString, nullNonString)
        .over(defaults);
  }
}
