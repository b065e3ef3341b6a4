package dev.ladle.formats;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Words;
import java.util.List;
import java.util.stream.Stream;

/**
 * How rows are laid out as text.
 *
 * @param enclosure one ASCII character, or empty for none
 * @param encloseAlways false encloses only the fields that hold a terminator
 * @param escape one ASCII character, or empty for none
 * @param raw whether values that break a row are written as they are, so that it cannot be read
 *     back
 * @param breaksAsLetters whether an escaped line break is the letter n or r, as Hive has it
 */
public record TextLayout(
    String fieldTerminator,
    String lineTerminator,
    String enclosure,
    boolean encloseAlways,
    String escape,
    String nullString,
    String nullNonString,
    boolean raw,
    boolean breaksAsLetters) {
  public static final TextLayout DEFAULT = new TextLayout(",", "\n", "", false, "", "null", "null");

  public TextLayout {
    if (fieldTerminator.isEmpty()
        || lineTerminator.isEmpty()
        || fieldTerminator.contains(lineTerminator)
        || lineTerminator.contains(fieldTerminator)) {
      throw new UsageException(
          "--fields-terminated-by and --lines-terminated-by must differ, and neither may be empty"
              + " or contain the other.");
    }
    for (String mark : List.of(enclosure, escape)) {
      if (!mark.isEmpty()
          && (mark.getBytes(UTF_8).length > 1
              || (fieldTerminator + lineTerminator).contains(mark)
              || enclosure.equals(escape))) {
        throw new UsageException(
            "The enclosing and escape characters must each be one ASCII character, different from"
                + " each other and from the terminators.");
      }
    }
    if (breaksAsLetters
        && Stream.of(fieldTerminator, lineTerminator, enclosure, escape)
            .anyMatch(mark -> mark.startsWith("n") || mark.startsWith("r"))) {
      throw new UsageException(
          "Hive reads an escaped n or r as a line break, so neither can be a delimiter. Choose"
              + " another.");
    }
    for (String marker : List.of(nullString, nullNonString)) {
      if (marker.contains(fieldTerminator) || marker.contains(lineTerminator)) {
        throw new UsageException(
            "The NULL marker "
                + Words.quoted(marker)
                + " contains a terminator. Choose another --null-string and --null-non-string.");
      }
      if (!standsAlone(marker, List.of(fieldTerminator, lineTerminator), enclosure, escape)) {
        throw new UsageException(
            "The NULL marker "
                + Words.quoted(marker)
                + " would not read back: it holds the enclosing character, or ends in the escape"
                + " character or the start of a terminator. Choose another --null-string and"
                + " --null-non-string.");
      }
    }
  }

  public TextLayout(
      String fieldTerminator,
      String lineTerminator,
      String enclosure,
      boolean encloseAlways,
      String escape,
      String nullString,
      String nullNonString) {
    this(
        fieldTerminator,
        lineTerminator,
        enclosure,
        encloseAlways,
        escape,
        nullString,
        nullNonString,
        false,
        false);
  }

  public TextLayout withRaw(boolean other) {
    return new TextLayout(
        fieldTerminator,
        lineTerminator,
        enclosure,
        encloseAlways,
        escape,
        nullString,
        nullNonString,
        other,
        breaksAsLetters);
  }

  public TextLayout withNulls(String ofStrings, String ofOthers) {
    return new TextLayout(
        fieldTerminator,
        lineTerminator,
        enclosure,
        encloseAlways,
        escape,
        ofStrings,
        ofOthers,
        raw,
        breaksAsLetters);
  }

  public TextLayout withBreaksAsLetters(boolean other) {
    return new TextLayout(
        fieldTerminator,
        lineTerminator,
        enclosure,
        encloseAlways,
        escape,
        nullString,
        nullNonString,
        raw,
        other && !escape.isEmpty());
  }

  // Markers are written as they are, because Hive matches them before it removes escapes.
  private static boolean standsAlone(
      String marker, List<String> terminators, String enclosure, String escape) {
    for (String next : terminators) {
      for (String terminator : terminators) {
        int at = (marker + next).indexOf(terminator);
        if (at >= 0 && at < marker.length()) {
          return false;
        }
      }
    }
    return (enclosure.isEmpty() || !marker.contains(enclosure))
        && (escape.isEmpty() || !marker.replace(escape + escape, "").endsWith(escape));
  }
}
