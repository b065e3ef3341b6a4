package dev.ladle.condition;

import dev.ladle.run.UsageException;
import dev.ladle.run.Words;
import dev.ladle.storage.Storage;
import java.util.List;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.parser.CCJSqlParser;
import net.sf.jsqlparser.parser.CCJSqlParserConstants;
import net.sf.jsqlparser.parser.CCJSqlParserUtil;
import net.sf.jsqlparser.parser.ParseException;
import net.sf.jsqlparser.parser.TokenMgrException;
import net.sf.jsqlparser.statement.update.UpdateSet;

/** The text of one option that holds SQL. */
record SqlText(String text, String option) {
  private static final int MAX_LENGTH = 100_000;
  private static final int MAX_NESTING = 10;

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
          option
              + " is over the limit of 100,000 characters or "
              + MAX_NESTING
              + " levels of brackets. Simplify it, or run it in parts.");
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
          option
              + " "
              + Words.quoted(text)
              + " is not valid SQL. "
              + Storage.reason(e).strip()
              + ". Check its quotes and brackets.");
    }
  }

  UsageException unsupported(Object what, String allowed) {
    return new UsageException(
        option
            + " uses "
            + Words.quoted(what.toString())
            + ", which Ladle does not evaluate. Use "
            + allowed
            + ".");
  }
}
