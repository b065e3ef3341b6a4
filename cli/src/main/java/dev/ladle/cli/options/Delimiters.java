package dev.ladle.cli.options;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.run.UsageException;
import dev.ladle.formats.TextLayout;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Text options as typed. Each is null unless it was given. */
record Delimiters(
    @Nullable String fields,
    @Nullable String lines,
    @Nullable String enclosure,
    @Nullable String optionalEnclosure,
    @Nullable String escape,
    @Nullable String nullString,
    @Nullable String nullNonString) {
  private static final Pattern ESCAPE =
      Pattern.compile(
          "\\\\(?:0[xX](\\p{XDigit}{1,4})|0([0-7]{0,3})|([tnrb\"'\\\\])|.)", Pattern.DOTALL);

  TextLayout over(TextLayout defaults) {
    if (enclosure != null && optionalEnclosure != null) {
      throw new UsageException("Give only one of --enclosed-by and --optionally-enclosed-by.");
    }
    String typed = enclosure != null ? enclosure : optionalEnclosure;
    String encloser = mark(typed, defaults.enclosure());
    return new TextLayout(
            delimiter(fields, defaults.fieldTerminator()),
            delimiter(lines, defaults.lineTerminator()),
            encloser,
            typed == null ? defaults.encloseAlways() : enclosure != null && !encloser.isEmpty(),
            mark(escape, defaults.escape()),
            marker(nullString, defaults.nullString()),
            marker(nullNonString, defaults.nullNonString()))
        .withBreaksAsLetters(defaults.breaksAsLetters());
  }

  private static String delimiter(@Nullable String typed, String otherwise) {
    return typed == null
        ? otherwise
        : ESCAPE.matcher(typed).replaceAll(escaped -> Matcher.quoteReplacement(character(escaped)));
  }

  private static String character(java.util.regex.MatchResult escaped) {
    if (escaped.group(1) != null) {
      return Character.toString(Integer.parseInt(escaped.group(1), 16));
    }
    if (escaped.group(2) != null) {
      return Character.toString(Integer.parseInt("0" + escaped.group(2), 8));
    }
    if (escaped.group(3) == null) {
      throw new UsageException(
          "A delimiter has the unknown escape "
              + escaped.group()
              + ". Use \\t, \\n, \\r, \\b, \\\\, octal such as \\001, or hex such as \\0x01.");
    }
    return escaped.group().translateEscapes();
  }

  // For an encloser or an escape, NUL means none.
  private static String mark(@Nullable String typed, String otherwise) {
    return delimiter(typed, otherwise).replace("\0", "");
  }

  // Sqoop pastes a marker into Java source, so scripts spell \N with two backslashes.
  static String marker(@Nullable String typed, String otherwise) {
    try {
      return typed == null ? otherwise : typed.translateEscapes();
    } catch (IllegalArgumentException notJava) {
      return requireNonNull(typed);
    }
  }
}
