package dev.ladle.sync;

import dev.ladle.run.LadleException;
import dev.ladle.run.UsageException;
import dev.ladle.run.Words;
import java.math.BigDecimal;
import java.util.function.LongUnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The most rows that one night may lose, given how many there were. */
public record DeleteLimit(LongUnaryOperator allowed) {
  /** A fifth, or one row of a tiny table, but never the last. */
  public static final DeleteLimit DEFAULT =
      new DeleteLimit(rows -> Math.min(rows - 1, Math.max(1, rows / 5)));

  public static DeleteLimit parse(String text) {
    Matcher limit =
        Pattern.compile("(\\d{1,18})|(100|\\d\\d?(?:\\.\\d{1,6})?) ?%").matcher(text.strip());
    if (!limit.matches()) {
      throw new UsageException(
          "--max-deleted is "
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

  void check(long lost, long rows) {
    if (lost > allowed.applyAsLong(rows)) {
      throw new LadleException(
          "The snapshot would lose "
              + Words.number(lost)
              + " of its "
              + Words.count(rows, "row")
              + ", so nothing was published. If they were meant to go, run again with --max-deleted"
              + " "
              + (lost * 100 + rows - 1) / rows
              + "%.");
    }
  }
}
