package dev.ladle.pipeline.source;

import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Words;
import java.math.BigDecimal;
import java.util.function.LongUnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The most rows that one night or one repair may remove or mark, given how many there were. */
public record DeleteLimit(LongUnaryOperator allowed) {
  /** Allows a fifth, or one row of a tiny table, but never the last row. */
  public static final DeleteLimit DEFAULT =
      new DeleteLimit(rows -> Math.min(rows - 1, Math.max(1, rows / 5)));

  public static DeleteLimit parse(String text) {
    return parse(text, "--max-deleted");
  }

  public static DeleteLimit parse(String text, String option) {
    Matcher limit =
        Pattern.compile("(\\d{1,18})|(100|\\d\\d?(?:\\.\\d{1,6})?) ?%").matcher(text.strip());
    if (!limit.matches()) {
      throw new UsageException(
          option
              + " is "
              + Words.quoted(text)
              + ". Give a share such as 50% or a number of rows such as 1000.");
    }
    if (limit.group(1) != null) {
      long count = Long.parseLong(limit.group(1));
      return new DeleteLimit(rows -> count);
    }
    BigDecimal share = new BigDecimal(limit.group(2)).movePointLeft(2);
    return new DeleteLimit(rows -> share.multiply(BigDecimal.valueOf(rows)).longValue());
  }

  public void check(long lost, long rows) {
    if (lost > 0 && lost > allowed.applyAsLong(rows)) {
      throw new LadleException(
          "The snapshot would lose %s of its %s, so nothing was published. If they were meant to"
              + " go, run again with --max-deleted %s.",
          Words.number(lost), Words.count(rows, "row"), lost);
    }
  }
}
