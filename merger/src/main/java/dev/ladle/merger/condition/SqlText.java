package dev.ladle.merger.condition;

import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Words;
import dev.ladle.common.storage.Storage;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.parser.CCJSqlParser;
import net.sf.jsqlparser.parser.CCJSqlParserConstants;
import net.sf.jsqlparser.parser.CCJSqlParserUtil;
import net.sf.jsqlparser.parser.ParseException;
import net.sf.jsqlparser.parser.Token;
import net.sf.jsqlparser.parser.TokenMgrException;
import net.sf.jsqlparser.statement.update.UpdateSet;

/** The text of one option that holds SQL. */
record SqlText(String text, String option) {
  private static final int MAX_LENGTH = 100_000;
  private static final int MAX_NESTING = 10;

  private static final Set<String> KEYWORDS =
      Set.of(
          "AND",
          "OR",
          "NOT",
          "IS",
          "NULL",
          "ISNULL",
          "NOTNULL",
          "IN",
          "BETWEEN",
          "LIKE",
          "TRUE",
          "FALSE",
          "DATE",
          "TIME",
          "TIMESTAMP",
          "DATETIME");
  private static final Pattern SIGN_OR_LITERAL =
      Pattern.compile("(?s)[-+(),=<>]|[<>!]=|<>|'.*'|(\\d+\\.?\\d*|\\.\\d+)([eE][-+]?\\d+)?");
  // The source runs what stands in /*! */, and takes --1 for a number.
  private static final Pattern PLAIN_COMMENT = Pattern.compile("(?s)--(\\s.*)?|/\\*(?![!+]|M!).*");

  private interface Production<T> {
    T parse(CCJSqlParser parser) throws ParseException;
  }

  Expression condition() {
    return parse(CCJSqlParser::Expression);
  }

  List<UpdateSet> assignments() {
    return parse(CCJSqlParser::UpdateSets);
  }

  private <T> T parse(Production<T> production) {
    if (text.isBlank()) {
      throw new UsageException(
          option + " is empty. Check the variable that should have supplied it.");
    }
    // The parser's time grows exponentially with the depth of brackets.
    if (text.length() > MAX_LENGTH || CCJSqlParserUtil.getNestingDepth(text) > MAX_NESTING) {
      throw new UsageException(
          "%s is over the limit of 100,000 characters or %s levels of brackets. Simplify it, or run"
              + " it in parts.",
          option, MAX_NESTING);
    }
    try {
      CCJSqlParser parser = CCJSqlParserUtil.newParser(text).withAllowComplexParsing(false);
      T parsed = production.parse(parser);
      if (parser.getToken(1).kind != CCJSqlParserConstants.EOF) {
        throw new ParseException("Encountered unexpected text: " + parser.getToken(1).image);
      }
      return parsed;
    } catch (ParseException | TokenMgrException e) {
      throw new UsageException(
          "%s %s is not valid SQL. %s. Check its quotes and brackets.",
          option, Words.quoted(text), Storage.reason(e).strip());
    }
  }

  /**
   * The parser accepts words from many dialects that would change a condition's meaning, so each
   * word must be one that Ladle evaluates.
   */
  void checkWords(Schema schema) {
    for (String word : words()) {
      if (!KEYWORDS.contains(word.toUpperCase(Locale.ROOT))
          && !SIGN_OR_LITERAL.matcher(word).matches()
          && schema.indexOf(unquoted(word)) < 0) {
        throw unsupported(
            word, "columns, literals, comparisons, IN, BETWEEN, LIKE, IS NULL, AND, OR and NOT");
      }
    }
  }

  List<String> columns(Schema schema) {
    return words().stream()
        .map(SqlText::unquoted)
        .filter(word -> schema.indexOf(word) >= 0)
        .toList();
  }

  private static String unquoted(String word) {
    return word.replaceFirst("(?s)^`(.*)`$", "$1");
  }

  private List<String> words() {
    return parse(
        parser -> {
          List<String> words = new ArrayList<>();
          for (Token token = parser.getNextToken(); ; token = parser.getNextToken()) {
            for (Token comment = token.specialToken;
                comment != null;
                comment = comment.specialToken) {
              if (!PLAIN_COMMENT.matcher(comment.image).matches()) {
                throw unsupported(comment.image, "'-- ' with a space, or /* */, for a comment");
              }
            }
            if (token.kind == CCJSqlParserConstants.EOF) {
              return words;
            }
            words.add(token.image);
          }
        });
  }

  UsageException unsupported(Object what, String allowed) {
    return new UsageException(
        "%s uses %s, which Ladle does not evaluate. Use %s.",
        option, Words.quoted(what.toString()), allowed);
  }
}
