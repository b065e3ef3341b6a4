package dev.ladle.extractor.export;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.ColumnType.Kind;
import dev.ladle.common.rows.Days;
import dev.ladle.common.rows.Decimals;
import dev.ladle.common.rows.ValueParser;
import dev.ladle.common.rows.ValuePrinter;
import dev.ladle.common.rows.Vector;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Words;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.SourceType;
import dev.ladle.extractor.schema.Zone;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** Turns the values of one column of the files into those of one column in a database. */
public abstract class ExportColumn {
  private static final int MAX_DIGITS = 400;
  private static final char REPLACEMENT = 0xFFFD;

  private final SourceColumn column;
  private final ColumnType source;
  private final Zone zone;
  private final LongAdder rounded = new LongAdder();

  /** The value is not one that the column can hold. The message says what would be. */
  public static final class UnfitException extends Exception {
    public UnfitException(String expected) {
      super(expected);
    }
  }

  protected ExportColumn(SourceColumn column, ColumnType source, Zone zone) {
    this.column = column;
    this.source = source;
    this.zone = zone;
  }

  public SourceColumn column() {
    return column;
  }

  /** Returns how many values had more digits than the column keeps. */
  public long rounded() {
    return rounded.sum();
  }

  // Sqoop's Parquet holds dates and times as milliseconds since 1970.
  protected final boolean holdsInstants() {
    return source.kind() == Kind.TIMESTAMP_UTC
        || source.kind() == Kind.TIMESTAMP_INT96
        || (source.kind() == Kind.BIGINT && column.type().isDate());
  }

  /** Returns what to bind for a row. */
  private @Nullable Object value(Vector from, int row) throws UnfitException {
    if (from.isNull(row)) {
      return null;
    }
    try {
      return convert(from, row);
    } catch (ValueParser.BadValueException e) {
      throw new UnfitException(String.valueOf(e.getMessage()));
    } catch (ArithmeticException | DateTimeException e) {
      throw new UnfitException("within the range of " + column.type());
    }
  }

  /** Returns what to bind for a value that is not NULL. */
  protected abstract Object convert(Vector from, int row)
      throws UnfitException, ValueParser.BadValueException;

  /** Returns what to bind for each row of a batch. */
  public static List<List<@Nullable Object>> values(
      List<? extends ExportColumn> fields, ExportBatch batch) {
    List<List<@Nullable Object>> rows = new ArrayList<>();
    for (int row = 0; row < batch.rows().size(); row++) {
      List<@Nullable Object> values = new ArrayList<>(fields.size());
      for (ExportColumn field : fields) {
        Vector column = batch.rows().column(values.size());
        try {
          values.add(field.value(column, row));
        } catch (UnfitException e) {
          throw new LadleException(
              e,
              "%s, column %s: %s is not %s. Correct it, or check --columns and"
                  + " --input-null-non-string.",
              batch.place().apply(row),
              field.column().name(),
              Words.quoted(ValuePrinter.show(column, row)),
              e.getMessage());
        }
      }
      rows.add(values);
    }
    return rows;
  }

  protected static float single(Vector from, int row) throws ValueParser.BadValueException {
    return Float.intBitsToFloat((int) valueAs(Kind.FLOAT, from, row));
  }

  protected static double floating(Vector from, int row) throws ValueParser.BadValueException {
    return Double.longBitsToDouble(valueAs(Kind.DOUBLE, from, row));
  }

  protected final byte[] bytes(Vector from, int row)
      throws UnfitException, ValueParser.BadValueException {
    return source.kind() == Kind.BINARY ? from.bytes(row) : text(from, row).getBytes(UTF_8);
  }

  private static long valueAs(Kind kind, Vector from, int row)
      throws ValueParser.BadValueException {
    return from.type().kind() == kind ? from.value(row) : as(kind, from, row).value(0);
  }

  private static Vector as(Kind kind, Vector from, int row) throws ValueParser.BadValueException {
    Vector typed = new Vector(ColumnType.of(kind));
    if (from.type().kind() == kind) {
      typed.addFrom(from, row);
    } else {
      ValueParser.parse(ValuePrinter.show(from, row), typed);
    }
    return typed;
  }

  protected final String text(Vector from, int row)
      throws UnfitException, ValueParser.BadValueException {
    if (source.kind() == Kind.BINARY || source.kind() == Kind.STRING) {
      return utf8(from, row);
    }
    if (holdsInstants()) {
      Vector local = new Vector(ColumnType.of(Kind.TIMESTAMP));
      local.add(wallClock(from, row));
      return ValuePrinter.show(local, 0);
    }
    return ValuePrinter.show(from, row);
  }

  private static String utf8(Vector from, int row) throws UnfitException {
    long slice = from.value(row);
    String text =
        new String(from.heap().array(), Vector.offsetOf(slice), Vector.lengthOf(slice), UTF_8);
    // Bad bytes become the replacement character, which good text may hold too.
    if (text.indexOf(REPLACEMENT) >= 0 && !Arrays.equals(text.getBytes(UTF_8), from.bytes(row))) {
      throw new UnfitException("UTF-8 text");
    }
    return text;
  }

  protected static BigDecimal number(Vector from, int row) throws UnfitException {
    if (from.type().integerBits() > 0 || from.type().kind() == Kind.BOOLEAN) {
      return BigDecimal.valueOf(from.value(row));
    }
    if (from.type().kind() == Kind.DECIMAL) {
      return Decimals.get(from, row);
    }
    String text = ValuePrinter.show(from, row).strip();
    if (text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false")) {
      return Boolean.parseBoolean(text) ? BigDecimal.ONE : BigDecimal.ZERO;
    }
    try {
      // Parsing a huge number, or rescaling 1e999999999, would take all time or memory.
      BigDecimal number = text.length() > MAX_DIGITS ? null : new BigDecimal(text);
      if (number == null || Math.abs((long) number.scale()) > MAX_DIGITS) {
        throw new ArithmeticException();
      }
      return number;
    } catch (NumberFormatException e) {
      throw new UnfitException("a number, with a decimal point and no grouping");
    }
  }

  protected static BigDecimal whole(BigDecimal number) throws UnfitException {
    if (number.scale() > 0 && number.stripTrailingZeros().scale() > 0) {
      throw new UnfitException("a whole number");
    }
    return number.setScale(0, RoundingMode.UNNECESSARY);
  }

  protected final BigDecimal atScale(BigDecimal number) {
    BigDecimal kept = number.setScale(column.type().scale(), RoundingMode.HALF_UP);
    countIf(kept.compareTo(number) != 0);
    return kept;
  }

  private void countIf(boolean changed) {
    if (changed) {
      rounded.increment();
    }
  }

  private long heldInstant(Vector from, int row) {
    return source.kind() == Kind.BIGINT
        ? Math.multiplyExact(from.value(row), 1000)
        : from.value(row);
  }

  private ZoneId zoneId() {
    return zone.require("the times for column " + column.name() + " must be converted");
  }

  protected final long wallClock(Vector from, int row) throws ValueParser.BadValueException {
    return holdsInstants()
        ? Days.micros(
            LocalDateTime.ofInstant(
                Instant.EPOCH.plus(heldInstant(from, row), ChronoUnit.MICROS), zoneId()))
        : source.kind() == Kind.DATE
            ? Math.multiplyExact(from.value(row), Days.MICROS_PER_DAY)
            : valueAs(Kind.TIMESTAMP, from, row);
  }

  protected final long instant(Vector from, int row)
      throws UnfitException, ValueParser.BadValueException {
    if (holdsInstants()) {
      return heldInstant(from, row);
    }
    long wallClock = wallClock(from, row);
    List<ZoneOffset> offsets = zoneId().getRules().getValidOffsets(Days.wallClock(wallClock));
    if (offsets.isEmpty()) {
      throw new UnfitException("a time that exists in " + zone.id());
    }
    return wallClock - offsets.get(0).getTotalSeconds() * Days.MICROS_PER_SECOND;
  }

  // The server would round, which can move the last moment of a day into the next.
  protected final long cut(long micros) {
    long dropped = Math.floorMod(micros, (long) Math.pow(10, 6 - column.type().size()));
    countIf(dropped != 0);
    return micros - dropped;
  }

  /** Returns a wall clock with no more digits than the column keeps. */
  protected final long kept(long wallClock) throws UnfitException {
    if (column.type().family() == SourceType.Family.DATE && wallClock % Days.MICROS_PER_DAY != 0) {
      throw new UnfitException(
          "a date with no time of day" + (holdsInstants() ? " in " + zone.id() : ""));
    }
    return cut(wallClock);
  }

  protected final String time(Vector from, int row) throws ValueParser.BadValueException {
    String text =
        source.kind() == Kind.BIGINT
            ? timeOf(from.value(row))
            : ValuePrinter.show(as(Kind.TIME, from, row), 0);
    int point = text.indexOf('.');
    int end = point < 0 ? text.length() : Math.min(text.length(), point + 1 + column.type().size());
    countIf(!text.substring(end).replace("0", "").isEmpty());
    return text.substring(0, end == point + 1 ? point : end);
  }

  /** Sqoop stores a TIME as that time on 1 January 1970, in milliseconds. */
  private String timeOf(long millis) {
    Duration time =
        Duration.between(
            LocalDate.EPOCH.atStartOfDay(zoneId()).toInstant(), Instant.ofEpochMilli(millis));
    Duration size = time.abs();
    return String.format(
        Locale.ROOT,
        "%s%02d:%02d:%02d.%03d",
        time.isNegative() ? "-" : "",
        size.toHours(),
        size.toMinutesPart(),
        size.toSecondsPart(),
        size.toMillisPart());
  }

  protected final Zone zone() {
    return zone;
  }
}
