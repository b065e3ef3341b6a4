package dev.ladle.extractor.values;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.Days;
import dev.ladle.common.rows.Decimals;
import dev.ladle.common.rows.ValuePrinter;
import dev.ladle.common.rows.Vector;
import dev.ladle.common.run.LadleException;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.SourceType;
import dev.ladle.extractor.schema.ValueLosses;
import dev.ladle.extractor.schema.ValueStyle;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Adds one source column's values to vectors of its stored type, and counts those that lose
 * something. One thread may use it.
 */
public final class StoredColumn {
  // Microseconds since 1970 end in the year 294247, and a zone's offset must still fit.

  public static final long MOST_DAYS = Long.MAX_VALUE / Days.MICROS_PER_DAY - 2;
  private final SourceColumn column;
  private final ValueStyle style;
  private final ColumnType natural;
  private final ColumnType type;
  private final boolean storesInstant;
  private final boolean instant;
  private final @Nullable Vector unconverted;
  private final ZoneId zone;
  private long unstorable;
  private long cut;
  private long clamped;
  private long lostCharacters;

  public StoredColumn(SourceColumn column, ValueStyle asked) {
    this.column = column;
    style = asked.of(column);
    ColumnType wanted = style.typeOf(column.name());
    natural = natural(wanted);
    type = requireNonNullElse(wanted, natural);
    unconverted = type.equals(natural) ? null : new Vector(natural);
    instant = column.type().family() == SourceType.Family.TIMESTAMP;
    storesInstant = column.type().isDate() && StoredMicros.holdsInstants(natural);
    zone =
        storesInstant == instant
            ? ZoneOffset.UTC
            : style.zone().require("the times in column " + column.name() + " must be converted");
  }

  private ColumnType natural(@Nullable ColumnType wanted) {
    SourceType source = column.type();
    boolean millis = wanted != null && wanted.kind() == ColumnType.Kind.BIGINT;
    return switch (source.family()) {
      case INTEGER, YEAR ->
          ColumnType.of(
              source.size() > 32
                  ? ColumnType.Kind.BIGINT
                  : source.size() > 16
                      ? ColumnType.Kind.INT
                      : source.size() > 8 ? ColumnType.Kind.SMALLINT : ColumnType.Kind.TINYINT);
      case BIT -> ColumnType.of(ColumnType.Kind.BOOLEAN);
      case DECIMAL ->
          source.size() == 0
              ? ColumnType.of(ColumnType.Kind.STRING)
              : ColumnType.decimal(source.size(), source.scale());
      case FLOAT -> ColumnType.of(ColumnType.Kind.FLOAT);
      case DOUBLE -> ColumnType.of(ColumnType.Kind.DOUBLE);
      case DATE ->
          wanted != null && (millis || wanted.isInstant())
              ? wanted
              : ColumnType.of(ColumnType.Kind.DATE);
      case DATETIME, TIMESTAMP ->
          ColumnType.of(millis ? ColumnType.Kind.BIGINT : StoredTimes.kind(column, style, wanted));
      case TIME -> ColumnType.of(millis ? ColumnType.Kind.BIGINT : ColumnType.Kind.TIME);
      case TEXT, ENUM, JSON -> ColumnType.of(ColumnType.Kind.STRING);
      case BINARY, SPATIAL -> ColumnType.of(ColumnType.Kind.BINARY);
    };
  }

  public ColumnType type() {
    return type;
  }

  private Vector open(Vector into) {
    if (unconverted == null) {
      return into;
    }
    unconverted.clear();
    return unconverted;
  }

  private void close(Vector into) {
    if (unconverted != null) {
      Conversion.add(unconverted, 0, into, column);
    }
  }

  /**
   * Adds an integer, a boolean, the bits of a float or a double, or an unscaled decimal of up to 18
   * digits.
   */
  public void addLong(long value, Vector into) {
    open(into).add(value);
    close(into);
  }

  public void addBytes(byte[] bytes, int offset, int length, Vector into) {
    open(into).addBytes(bytes, offset, length);
    close(into);
  }

  public void addText(String text, Vector into) {
    byte[] bytes = text.getBytes(UTF_8);
    // Half of a surrogate pair has no form in UTF-8, and has become a question mark.

    if (hasLoneSurrogate(text)) {
      lostCharacters++;
    }
    addBytes(bytes, 0, bytes.length, into);
  }

  /** Throws {@link ArithmeticException} if the value is not of the column's type. */
  public void addDecimal(BigDecimal value, Vector into) {
    if (natural.kind() == ColumnType.Kind.STRING) {
      addText(value.toPlainString(), into);
    } else {
      Decimals.add(open(into), value);
      close(into);
    }
  }

  public void addDate(long days, Vector into) {
    if (natural.kind() == ColumnType.Kind.DATE ? days != (int) days : Math.abs(days) > MOST_DAYS) {
      addSpecial(LocalDate.ofEpochDay(days).toString(), into);
    } else if (natural.kind() == ColumnType.Kind.DATE) {
      addLong(days, into);
    } else {
      addMoment(days * Days.MICROS_PER_DAY, into);
    }
  }

  /** Adds an instant if the column holds those, and otherwise a wall clock. */
  public void addMoment(long micros, Vector into) {
    long stored =
        storesInstant == instant
            ? micros
            : instant
                ? StoredTimes.wallClock(micros, zone)
                : StoredTimes.instant(micros, zone, column);
    StoredTimes.add(
        natural.kind() == ColumnType.Kind.BIGINT ? StoredTimes.wholeMillis(stored, column) : stored,
        open(into),
        column,
        style);
    close(into);
  }

  /** The same for any year and any precision. An instant is given in UTC. */
  public void addMoment(LocalDateTime time, Vector into) {
    boolean finer = time.get(ChronoField.NANO_OF_SECOND) % 1000 != 0;
    if (Math.abs(time.toLocalDate().toEpochDay()) > MOST_DAYS) {
      addSpecial(time.toString().replace('T', ' '), into);
    } else if (finer && type.kind() == ColumnType.Kind.STRING) {
      addText(
          DateTimeFormatter.ISO_LOCAL_DATE_TIME
              .format(
                  instant ? LocalDateTime.ofInstant(time.toInstant(ZoneOffset.UTC), zone) : time)
              .replace('T', ' '),
          into);
    } else {
      cut += finer ? 1 : 0;
      addMoment(Days.micros(time), into);
    }
  }

  public void addTimeOfDay(long nanos, Vector into) {
    long micros = nanos / 1000;
    boolean finer = nanos % 1000 != 0;
    if (finer && type.kind() == ColumnType.Kind.STRING) {
      into.addBytes(
          DateTimeFormatter.ISO_LOCAL_TIME.format(LocalTime.ofNanoOfDay(nanos)).getBytes(UTF_8));
      return;
    }
    cut += finer ? 1 : 0;
    if (natural.kind() == ColumnType.Kind.BIGINT) {
      addLong(
          StoredTimes.millisOfTimeZero(column, style) + StoredTimes.wholeMillis(micros, column),
          into);
      return;
    }
    Vector text = open(into);
    int start = text.heap().size();
    int seconds = (int) (micros / Days.MICROS_PER_SECOND);
    ValuePrinter.digits(seconds / 3600, 2, text.heap());
    ValuePrinter.twoDigits(':', seconds / 60 % 60, text.heap());
    ValuePrinter.twoDigits(':', seconds % 60, text.heap());
    StoredTimes.printFraction(
        (int) (micros % Days.MICROS_PER_SECOND),
        column.type().size(),
        style.likeSqoop(),
        text.heap());
    text.addHeapFrom(start);
    close(into);
  }

  /**
   * Adds a value such as infinity. A date or time gets the nearest that readers take, and another
   * type with no place for it gets NULL.
   */
  public void addSpecial(String text, Vector into) {
    if (type.kind() == ColumnType.Kind.STRING) {
      into.addBytes(text.getBytes(UTF_8));
    } else if (column.type().isDate()) {
      clamped++;
      LocalDateTime end = StoredTimes.end(!text.startsWith("-"), column, natural, style.zone());
      if (column.type().family() == SourceType.Family.DATE) {
        addDate(end.toLocalDate().toEpochDay(), into);
      } else {
        addMoment(end, into);
      }
    } else if (type.kind() == ColumnType.Kind.DOUBLE) {
      into.add(Double.doubleToRawLongBits(Double.parseDouble(text)));
    } else {
      unstorable++;
      into.addNull();
    }
  }

  public LadleException misfit(Exception cause) {
    return new LadleException(
        cause,
        "Column %s holds a value that does not fit its declared type, %s. If the table was just"
            + " altered, run again; otherwise CAST the column in a view or query.",
        column.name(),
        column.type());
  }

  public static ValueLosses losses(List<StoredColumn> columns) {
    return columns.stream()
        .map(StoredColumn::ownLosses)
        .reduce(ValueLosses.NONE, ValueLosses::plus);
  }

  private ValueLosses ownLosses() {
    return new ValueLosses(
        Map.of(), counted(lostCharacters), counted(unstorable), counted(cut), counted(clamped));
  }

  private Map<String, Long> counted(long count) {
    return count == 0 ? Map.of() : Map.of(column.name(), count);
  }

  private static boolean hasLoneSurrogate(String text) {
    for (int at = 0; at < text.length(); at++) {
      if (Character.isSurrogate(text.charAt(at))
          && !Character.isSupplementaryCodePoint(text.codePointAt(at++))) {
        return true;
      }
    }
    return false;
  }
}
