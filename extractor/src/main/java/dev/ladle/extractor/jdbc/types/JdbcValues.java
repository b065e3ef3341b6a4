package dev.ladle.extractor.jdbc.types;

import dev.ladle.extractor.schema.SourceType;
import dev.ladle.extractor.schema.Sql;
import java.math.BigDecimal;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.Year;
import java.time.ZoneOffset;
import java.util.Calendar;
import java.util.GregorianCalendar;
import java.util.HexFormat;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reads and binds dates and times so that this machine's zone never moves them.
 *
 * @param javaTime whether the driver knows the types of {@code java.time}
 */
public record JdbcValues(boolean javaTime) {
  /** Text that must be bound as national characters. */
  public record NationalText(String text) {}

  /** Drivers read an older type's fields by this. It has no zone, and no jump in 1582. */
  private static Calendar plainCalendar() {
    GregorianCalendar calendar = GregorianCalendar.from(Instant.EPOCH.atZone(ZoneOffset.UTC));
    calendar.setLenient(true);
    return calendar;
  }

  /** Returns a date's first moment, a wall clock, or an instant in UTC. */
  public @Nullable LocalDateTime moment(ResultSet row, int column, SourceType.Family family)
      throws SQLException {
    if (family == SourceType.Family.TIMESTAMP) {
      OffsetDateTime time = row.getObject(column, OffsetDateTime.class);
      return time == null
          ? null
          : time.getYear() == Year.MAX_VALUE || time.getYear() == Year.MIN_VALUE
              ? time.toLocalDateTime()
              : LocalDateTime.ofInstant(time.toInstant(), ZoneOffset.UTC);
    }
    if (family == SourceType.Family.DATE) {
      LocalDate date =
          javaTime
              ? row.getObject(column, LocalDate.class)
              : Optional.ofNullable(row.getDate(column, plainCalendar()))
                  .map(
                      old ->
                          LocalDate.ofEpochDay(
                              Math.floorDiv(old.getTime(), Duration.ofDays(1).toMillis())))
                  .orElse(null);
      return date == null ? null : date.atStartOfDay();
    }
    if (javaTime) {
      return row.getObject(column, LocalDateTime.class);
    }
    java.sql.Timestamp old = row.getTimestamp(column, plainCalendar());
    return old == null ? null : LocalDateTime.ofInstant(old.toInstant(), ZoneOffset.UTC);
  }

  public @Nullable LocalTime timeOfDay(ResultSet row, int column) throws SQLException {
    if (javaTime) {
      return row.getObject(column, LocalTime.class);
    }
    java.sql.Time old = row.getTime(column, plainCalendar());
    return old == null
        ? null
        : LocalTime.ofInstant(Instant.ofEpochMilli(old.getTime()), ZoneOffset.UTC);
  }

  /** Returns the value that stands for such a moment beside a column of this family. */
  public static Sql.Value valueOf(LocalDateTime moment, SourceType.Family family) {
    return switch (family) {
      case DATE -> new Sql.Value(Sql.Value.Kind.DATE, moment.toLocalDate().toString());
      case TIMESTAMP -> new Sql.Value(Sql.Value.Kind.INSTANT, moment.toString());
      default -> new Sql.Value(Sql.Value.Kind.WALL_CLOCK, moment.toString());
    };
  }

  public static Sql.Value.Kind kindOf(SourceType type) {
    return switch (type.family()) {
      case INTEGER, YEAR, DECIMAL -> Sql.Value.Kind.NUMBER;
      case FLOAT, DOUBLE -> Sql.Value.Kind.DOUBLE;
      case DATE -> Sql.Value.Kind.DATE;
      case DATETIME -> Sql.Value.Kind.WALL_CLOCK;
      case TIMESTAMP -> Sql.Value.Kind.INSTANT;
      case BINARY, SPATIAL -> Sql.Value.Kind.BYTES;
      case BIT, TIME, TEXT, ENUM, JSON -> Sql.Value.Kind.TEXT;
    };
  }

  /** Reads a value as the text from which {@link #objectOf} makes it again. */
  public @Nullable String text(ResultSet row, int column, SourceType type) throws SQLException {
    Object value =
        switch (kindOf(type)) {
          case NUMBER ->
              Optional.ofNullable(row.getBigDecimal(column))
                  .map(BigDecimal::toPlainString)
                  .orElse(null);
          case DOUBLE -> {
            double number =
                type.family() == SourceType.Family.FLOAT
                    ? row.getFloat(column)
                    : row.getDouble(column);
            yield row.wasNull() ? null : number;
          }
          case DATE, WALL_CLOCK, INSTANT ->
              Optional.ofNullable(moment(row, column, type.family()))
                  .map(time -> valueOf(time, type.family()).text())
                  .orElse(null);
          case BYTES ->
              Optional.ofNullable(row.getBytes(column)).map(HexFormat.of()::formatHex).orElse(null);
          case TEXT, NATIONAL_TEXT -> row.getString(column);
        };
    return value == null ? null : value.toString();
  }

  public static Object objectOf(Sql.Value value) {
    String text = value.text();
    return switch (value.kind()) {
      case NUMBER -> new BigDecimal(text);
      case DOUBLE -> Double.valueOf(text);
      case TEXT -> text;
      case NATIONAL_TEXT -> new NationalText(text);
      case DATE -> LocalDate.parse(text);
      case WALL_CLOCK -> LocalDateTime.parse(text);
      case INSTANT -> LocalDateTime.parse(text).atOffset(ZoneOffset.UTC);
      case BYTES -> HexFormat.of().parseHex(text);
    };
  }

  public void bind(PreparedStatement statement, int position, Object value) throws SQLException {
    if (value instanceof BigDecimal number
        && number.scale() == 0
        && number.unscaledValue().bitLength() < Long.SIZE) {
      statement.setLong(position, number.longValueExact());
    } else if (value instanceof BigDecimal number) {
      statement.setBigDecimal(position, number);
    } else if (value instanceof NationalText national) {
      statement.setNString(position, national.text);
    } else if (value instanceof byte[] bytes) {
      statement.setBytes(position, bytes);
    } else if (!javaTime && value instanceof LocalDate date) {
      statement.setDate(
          position,
          new java.sql.Date(date.atStartOfDay(ZoneOffset.UTC).toInstant().toEpochMilli()),
          plainCalendar());
    } else if (!javaTime && value instanceof LocalDateTime time) {
      statement.setTimestamp(
          position, java.sql.Timestamp.from(time.toInstant(ZoneOffset.UTC)), plainCalendar());
    } else if (!javaTime && value instanceof LocalTime time) {
      statement.setTime(
          position,
          new java.sql.Time(time.atDate(LocalDate.EPOCH).toInstant(ZoneOffset.UTC).toEpochMilli()),
          plainCalendar());
    } else {
      statement.setObject(position, value);
    }
  }
}
