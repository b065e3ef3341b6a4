package dev.ladle.extractor.mysql.binlog.events;

import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Splits a logged statement into its words, in lower case and without its comments and strings. */
final class SqlWords {
  /** Stands for a name that is not UTF-8, and so can be any that is not ASCII. */
  static final String UNREADABLE = "\uFFFD";

  /** Stands for the dot in a qualified name. No name holds a NUL. */
  static final String DOT = "\0";

  // The text of a versioned comment runs, so only its marks are passed over. A word takes in any
  // dollar sign and any letter beyond ASCII.
  private static final String COMMENT =
      "/\\*![0-9]*|/\\*.*?\\*/|(?:--(?=[\\x00-\\x20\\x7F])|#)[^\\n]*+";
  private static final String NAME = "`((?:[^`]++|``)*+)`";
  private static final String WORD = "([\\w$\\x{80}-\\x{10FFFF}]++|[(.])";
  private static final Pattern PLAIN =
      Pattern.compile(
          String.join("|", COMMENT, "'[^']*+'", NAME, "\"((?:[^\"]++|\"\")*+)\"", WORD),
          Pattern.DOTALL);
  private static final Pattern ESCAPED =
      Pattern.compile(
          String.join(
              "|",
              COMMENT,
              "'(?:[^'\\\\]++|\\\\.)*+'",
              NAME,
              "\"((?:[^\"\\\\]++|\\\\.|\"\")*+)\"",
              WORD),
          Pattern.DOTALL);

  private SqlWords() {}

  static Stream<String> of(String text) {
    return split(text, ESCAPED);
  }

  /**
   * Whether a backslash ends a string depends on the writer's SQL mode and character set, so this
   * gives each way to read the statement.
   */
  static List<List<String>> readings(String text) {
    return text.indexOf('\\') < 0
        ? List.of(of(text).toList())
        : List.of(
            of(text).toList(),
            split(text, PLAIN).toList(),
            split(text.replaceAll("['\"#*-]", " "), PLAIN).toList());
  }

  private static Stream<String> split(String text, Pattern tokens) {
    return tokens
        .matcher(text)
        .results()
        .flatMap(
            token ->
                token.group(1) != null
                    ? Stream.of(token.group(1).replace("``", "`"))
                    : token.group(2) != null
                        ? Stream.of(token.group(2).replace("\"\"", "\""))
                        : Stream.ofNullable(token.group(3))
                            .map(word -> word.equals(".") ? DOT : word))
        .map(word -> word.contains(UNREADABLE) ? UNREADABLE : word.toLowerCase(Locale.ROOT));
  }
}
