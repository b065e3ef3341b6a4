package dev.ladle.extractor.mysql.export;

import dev.ladle.common.rows.Bytes;
import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.Days;
import dev.ladle.common.rows.ValueParser;
import dev.ladle.common.rows.ValuePrinter;
import dev.ladle.common.rows.Vector;
import dev.ladle.extractor.jdbc.connection.Dialect;
import dev.ladle.extractor.jdbc.export.JdbcColumn;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.SourceType;
import dev.ladle.extractor.schema.Zone;
import java.math.BigDecimal;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Makes the values that MySQL takes for one column. */
final class MySqlColumn extends JdbcColumn {
  private static final long END_OF_TIMESTAMPS = (1L << 31) * Days.MICROS_PER_SECOND;
  private static final int LONG_DIGITS = 18;
  private static final Pattern ZERO = Pattern.compile("\\s*[-+]?0+ *");
  private final AtomicLong zeros = new AtomicLong();
  private boolean takesOneZero;

  MySqlColumn(SourceColumn column, ColumnType source, Zone zone) {
    super(column, source, zone);
  }

  /** Returns how many values were the integer 0. */
  long zeros() {
    return zeros.get();
  }

  /** Where 0 is kept as an id, a second one could only overwrite the first. */
  void refuseSecondZero() {
    takesOneZero = true;
  }

  /** True if this is the value that an ENUM holds in place of one that it does not list. */
  boolean isEmptyEnum(@Nullable Object value) {
    return "".equals(value) && column().type().declared().startsWith("enum");
  }

  boolean isTimestamp() {
    return column().type().family() == SourceType.Family.TIMESTAMP;
  }

  /** True if values are sent as seconds since 1970. */
  boolean sendsInstants() {
    return isTimestamp() && (holdsInstants() || !zone().servers());
  }

  @Override
  protected String placeholder(Dialect dialect) {
    return sendsInstants() ? "FROM_UNIXTIME(?)" : "?";
  }

  @Override
  protected Object convert(Vector from, int row)
      throws UnfitException, ValueParser.BadValueException {
    return switch (column().type().family()) {
      case INTEGER, YEAR, BIT -> narrowed(countingZero(whole(number(from, row))));
      case DECIMAL -> atScale(number(from, row));
      case FLOAT -> finite(single(from, row));
      case DOUBLE -> finite(floating(from, row));
      case DATE, DATETIME, TIMESTAMP ->
          sendsInstants() ? seconds(instant(from, row)) : moment(kept(wallClock(from, row)));
      case TIME -> time(from, row);
      case TEXT, JSON -> text(from, row);
      case ENUM -> label(text(from, row));
      case BINARY, SPATIAL -> bytes(from, row);
    };
  }

  /**
   * MySQL takes a number that is no label for a label's place, and 0 for its empty value, with no
   * warning.
   */
  private String label(String text) throws UnfitException {
    String declared = column().type().declared();
    if (declared.startsWith("enum")
        && ZERO.matcher(text).matches()
        && !declared.contains("'" + text.stripTrailing() + "'")) {
      throw new UnfitException("a label of " + declared);
    }
    return text;
  }

  private BigDecimal countingZero(BigDecimal number) throws UnfitException {
    if (number.signum() == 0 && zeros.incrementAndGet() > 1 && takesOneZero) {
      throw new UnfitException(
          "an id of its own, since another row has it too. To have MySQL number the rows, leave the"
              + " column out");
    }
    return number;
  }

  /** A long is much cheaper than a decimal to send, and for MySQL to store. */
  private static Number narrowed(BigDecimal whole) {
    return whole.precision() <= LONG_DIGITS ? (Number) whole.longValueExact() : whole;
  }

  private static double finite(double number) throws UnfitException {
    if (!Double.isFinite(number)) {
      throw new UnfitException("a finite number");
    }
    return number;
  }

  private BigDecimal seconds(
      long instant) { // Beyond these, FROM_UNIXTIME gives NULL without an error.
    if (instant < Days.MICROS_PER_SECOND || instant >= END_OF_TIMESTAMPS) {
      throw new ArithmeticException();
    }
    return BigDecimal.valueOf(cut(instant), 6);
  }

  private String moment(long wallClock) {
    Bytes text = new Bytes();
    ValuePrinter.wholeSeconds(wallClock, text);
    ValuePrinter.fixedFraction(
        (int) Math.floorMod(wallClock, Days.MICROS_PER_SECOND), column().type().size(), text);
    return text.toString();
  }
}
