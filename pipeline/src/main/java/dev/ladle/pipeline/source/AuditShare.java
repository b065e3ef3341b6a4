package dev.ladle.pipeline.source;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Words;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/** How many of a table's rows each day's audit compares, given how many it has. */
public record AuditShare(@Nullable LongUnaryOperator rows) {
  public static final long WHOLE_UP_TO = 1_000_000;
  private static final int TURNS = 30;

  public static final AuditShare OFF = new AuditShare(null);
  public static final AuditShare DEFAULT =
      new AuditShare(all -> Math.max(WHOLE_UP_TO, (all + TURNS - 1) / TURNS));

  public static AuditShare parse(String text) {
    if (text.strip().equalsIgnoreCase("off")) {
      return OFF;
    }
    LongUnaryOperator share = DeleteLimit.parse(text, "--audit").allowed();
    if (share.applyAsLong(1L << 40) == 0) {
      throw new UsageException(
          "--audit is %s, which would compare nothing. Give more, or off.", Words.quoted(text));
    }
    return new AuditShare(share);
  }

  public boolean isOff() {
    return rows == null;
  }

  public long of(long all) {
    return Math.max(1, requireNonNull(rows).applyAsLong(all));
  }
}
