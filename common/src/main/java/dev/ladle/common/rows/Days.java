package dev.ladle.common.rows;

import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;

/** The proleptic Gregorian calendar on plain numbers, with no object per value. */
public final class Days {
  public static final long MICROS_PER_SECOND = 1_000_000;
  public static final long MICROS_PER_DAY = 86_400 * MICROS_PER_SECOND;

  /** What {@link #since1970} returns for a date that does not exist. */
  public static final int INVALID = Integer.MIN_VALUE;

  private static final int[] BEFORE_MONTH = {
    0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365
  };
  private static final int FROM_YEAR_1_TO_1970 = 719_162;

  private Days() {}

  public static int since1970(int year, int month, int day) {
    if (year < 1 || month < 1 || month > 12 || day < 1) {
      return INVALID;
    }
    int leapDay = (year & 3) == 0 && (year % 100 != 0 || year % 400 == 0) ? 1 : 0;
    if (day > BEFORE_MONTH[month] - BEFORE_MONTH[month - 1] + (month == 2 ? leapDay : 0)) {
      return INVALID;
    }
    int past = year - 1;
    int beforeYear = past * 365 + past / 4 - past / 100 + past / 400;
    return beforeYear
        + BEFORE_MONTH[month - 1]
        + (month > 2 ? leapDay : 0)
        + day
        - 1
        - FROM_YEAR_1_TO_1970;
  }

  public static LocalDateTime wallClock(long micros) {
    return LocalDateTime.ofEpochSecond(
        Math.floorDiv(micros, MICROS_PER_SECOND),
        (int) Math.floorMod(micros, MICROS_PER_SECOND) * 1000,
        ZoneOffset.UTC);
  }

  public static long micros(LocalDateTime wallClock) {
    return wallClock.toEpochSecond(ZoneOffset.UTC) * MICROS_PER_SECOND
        + wallClock.get(ChronoField.MICRO_OF_SECOND);
  }

  public static long wholeMicros(long nanos) {
    if (nanos % 1000 != 0) {
      throw new ArithmeticException(
          "a timestamp is finer than a microsecond, which Ladle cannot keep");
    }
    return nanos / 1000;
  }
}
