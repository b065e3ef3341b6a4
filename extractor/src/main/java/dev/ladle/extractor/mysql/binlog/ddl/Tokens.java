package dev.ladle.extractor.mysql.binlog.ddl;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** A statement's tokens, and a place among them. Whatever could be read in two ways is refused. */
final class Tokens {
  /** The statement is not of a form whose effect is certain. */
  static final class NotUnderstoodException extends RuntimeException {
    NotUnderstoodException() {
      super(null, null, false, false);
    }
  }

  private static final Pattern TOKEN =
      Pattern.compile(
          "\\s++|/\\*(?!M?!).*?\\*/|(?:--(?=[\\x00-\\x20\\x7F])|#)[^\\n"
              + "]*+|('(?:[^']++|'')*+'|`(?:[^`]++|``)*+`|\"(?:[^\"]++|\"\")*+\"|\\d++\\.\\d++(?![\\w$])|[\\w$\\x{80}-\\x{10FFFF}]++|(?!/\\*)[^'\"`])",
          Pattern.DOTALL);

  private final List<String> tokens = new ArrayList<>();
  private int at;

  Tokens(String text) {
    // A backslash depends on the SQL mode, and bytes that are not UTF-8 may hide a quote.
    check(text.indexOf('\\') < 0 && text.indexOf('\uFFFD') < 0);
    Matcher token = TOKEN.matcher(text);
    for (int from = 0; from < text.length(); from = token.end()) {
      check(token.region(from, text.length()).lookingAt());
      if (token.group(1) != null) {
        tokens.add(token.group(1));
      }
    }
    if (!tokens.isEmpty() && tokens.get(tokens.size() - 1).equals(";")) {
      tokens.remove(tokens.size() - 1);
    }
  }

  static void check(boolean understood) {
    if (!understood) {
      throw new NotUnderstoodException();
    }
  }

  boolean atEnd() {
    return at == tokens.size();
  }

  boolean atClauseEnd() {
    return atEnd() || sees("[,)]");
  }

  /** True if the next tokens match these patterns, which have spaces between them. */
  boolean sees(String patterns) {
    String[] words = patterns.split(" ", -1);
    return at + words.length <= tokens.size()
        && IntStream.range(0, words.length)
            .allMatch(i -> tokens.get(at + i).matches("(?is)" + words[i]));
  }

  boolean accept(String patterns) {
    boolean seen = sees(patterns);
    at += seen ? patterns.split(" ", -1).length : 0;
    return seen;
  }

  void expect(String patterns) {
    check(accept(patterns));
  }

  String next(String pattern) {
    expect(pattern);
    return tokens.get(at - 1);
  }

  /** Returns a keyword, or the name of a character set, in lower case. */
  String word() {
    return next("\\w+|'\\w+'|`\\w+`").replaceAll("\\W", "").toLowerCase(Locale.ROOT);
  }

  String name() {
    String name = next("`.+`|[\\w$\\x{80}-\\x{10FFFF}]+");
    return name.startsWith("`") ? name.substring(1, name.length() - 1).replace("``", "`") : name;
  }

  void skipOne() {
    int depth = 0;
    do {
      String token = next(".+");
      depth += token.equals("(") ? 1 : token.equals(")") ? -1 : 0;
    } while (depth > 0);
  }

  /** Passes over the rest of a clause, which must not hold one of these words outside brackets. */
  void skipClause(String forbidden) {
    while (!atClauseEnd()) {
      check(!sees(forbidden));
      skipOne();
    }
  }
}
