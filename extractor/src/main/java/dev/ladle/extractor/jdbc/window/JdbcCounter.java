package dev.ladle.extractor.jdbc.window;

import dev.ladle.common.run.LadleException;
import dev.ladle.extractor.jdbc.connection.JdbcPool;
import dev.ladle.extractor.jdbc.types.JdbcValues;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.SourceType;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.schema.Zone;
import dev.ladle.extractor.source.Watermarks;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.function.Supplier;

/** Compares a growing column in standard SQL. Times travel as wall clocks in the server's zone. */
public record JdbcCounter(
    JdbcPool database, SourceColumn column, Zone zone, Supplier<Instant> clock)
    implements Watermarks.Counter {
  @Override
  public Optional<String> greatest(Selection rows) {
    return database.one(
        rows.select("MAX(" + column.sql() + ")"),
        row ->
            column.type().isDate()
                ? Optional.ofNullable(database.values().moment(row, 1, column.type().family()))
                    .map(this::show)
                : Optional.ofNullable(database.values().text(row, 1, column.type())));
  }

  private boolean holdsInstants() {
    return column.type().family() == SourceType.Family.TIMESTAMP;
  }

  // A last value keeps microseconds. Rounding up keeps the greatest row inside its own range.

  private String show(LocalDateTime time) {
    if (time.getYear() < 1 || time.getYear() > 9999) {
      throw new LadleException(
          "The greatest %s lies outside the years 1 to 9999, so no later row could follow it."
              + " Correct that row, or choose another --check-column.",
          column.name());
    }
    if (column.type().family() == SourceType.Family.DATE) {
      return time.toLocalDate().toString();
    }
    LocalDateTime whole = time.plusNanos(999).truncatedTo(ChronoUnit.MICROS);
    return DateTimeFormatter.ISO_LOCAL_DATE_TIME
        .format(
            holdsInstants()
                ? LocalDateTime.ofInstant(whole.toInstant(ZoneOffset.UTC), zone.id())
                : whole)
        .replace('T', ' ');
  }

  private static LocalDateTime parse(String text) {
    return LocalDateTime.parse(text.contains(" ") ? text.replace(' ', 'T') : text + "T00:00");
  }

  private Sql.Value value(String text) {
    if (!column.type().isDate()) {
      return new Sql.Value(JdbcValues.kindOf(column.type()), text);
    }
    return JdbcValues.valueOf(
        holdsInstants()
            ? LocalDateTime.ofInstant(zone.at(parse(text)).instant(), ZoneOffset.UTC)
            : parse(text),
        column.type().family());
  }

  @Override
  public Sql above(String value) {
    return database.dialect().compare(column, ">", value(value));
  }

  @Override
  public Sql atMost(String value) {
    return database.dialect().compare(column, "<=", value(value));
  }

  @Override
  public long secondsUntil(String value) {
    LocalDateTime now = zone.show(clock.get()).toLocalDateTime();
    return Duration.between(
            column.type().family() == SourceType.Family.DATE
                ? now.truncatedTo(ChronoUnit.DAYS)
                : now,
            parse(value))
        .toSeconds();
  }
}
