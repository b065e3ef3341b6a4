package dev.ladle.extract;

import dev.ladle.mysql.Database;
import dev.ladle.mysql.MySqlType;
import dev.ladle.mysql.Relation;
import dev.ladle.mysql.SourceColumn;
import dev.ladle.mysql.Sql;
import dev.ladle.mysql.Zone;
import dev.ladle.mysql.Zone.Moment;
import dev.ladle.run.LadleException;
import dev.ladle.run.Reporter;
import dev.ladle.run.UsageException;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The columns that say when a row last changed, and the conditions built on them. */
public record CheckColumns(List<SourceColumn> columns, @Nullable Unit unit, Zone zone) {
  /** What an integer stamp counts since 1970. */
  public enum Unit {
    SECONDS,
    MILLIS
  }

  private static final DateTimeFormatter LITERAL =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSS", Locale.ROOT);
  private static final long DAY_SECONDS = 86_400;
  private static final long CLOCK_CHANGE_SECONDS = 7200;

  public CheckColumns {
    for (SourceColumn column : columns) {
      boolean integer = column.type().family() == MySqlType.Family.INTEGER;
      if (integer ? unit == null : !column.type().isDate()) {
        throw new LadleException(
            "--check-column "
                + column.name()
                + " is "
                + column.type()
                + ". "
                + (integer
                    ? "Say what it counts with --check-unit seconds or millis."
                    : "Choose a DATETIME, TIMESTAMP or DATE column, or an integer one with"
                        + " --check-unit."));
      }
    }
    if (unit != null && columns.stream().allMatch(column -> column.type().isDate())) {
      throw new UsageException(
          "--check-unit applies to an integer --check-column, and there is none. Leave it out.");
    }
  }

  public boolean isEmpty() {
    return columns.isEmpty();
  }

  /** Fails unless the zone is known well enough to say which day each stamp falls on. */
  public CheckColumns requireDays() {
    columns.stream()
        .filter(CheckColumns::holdsInstants)
        .forEach(column -> zone.require("it decides on which day " + column.name() + " falls"));
    return this;
  }

  /** Whether MySQL fills a column with its own wall clock, whatever zone the days are cut in. */
  public boolean followsServersWallClock() {
    return columns.stream()
        .anyMatch(
            column -> !holdsInstants(column) && column.stamping() != SourceColumn.Stamping.NEVER);
  }

  private static boolean holdsInstants(SourceColumn column) {
    return column.type().family() == MySqlType.Family.TIMESTAMP || !column.type().isDate();
  }

  /** Rows with any stamp in {@code [from, to)}. A null bound is open. */
  public Sql between(@Nullable Moment from, @Nullable Moment to) {
    return Sql.any(
        columns.stream()
            .map(
                column ->
                    (from == null ? Sql.TRUE : atOrAfter(column, from))
                        .and(to == null ? Sql.TRUE : before(column, to)))
            .toList());
  }

  /** Rows whose stamps are all NULL or zero, and so fall in no window. */
  public Sql unstamped() {
    return Sql.all(
        columns.stream()
            .map(
                column ->
                    Sql.of(
                        "("
                            + column.sql()
                            + " IS NULL OR "
                            + column.sql()
                            + " < "
                            + firstStamp(column)
                            + ")"))
            .toList());
  }

  private static String firstStamp(SourceColumn column) {
    return switch (column.type().family()) {
      case INTEGER -> "1";
      case TIMESTAMP -> "FROM_UNIXTIME(" + DAY_SECONDS + ")";
      default -> "'0001-01-01'";
    };
  }

  private Sql atOrAfter(SourceColumn column, Moment from) {
    // A column keeps only so many digits, so its stamp can lie before the moment it was made.
    long dropped = (long) Math.pow(10, 9 - column.type().size());
    LocalDateTime wallClock =
        column.type().family() == MySqlType.Family.DATE
            ? from.wallClock().truncatedTo(ChronoUnit.DAYS)
            : from.wallClock()
                .minusNanos(
                    column.type().isDate()
                        ? from.wallClock().get(ChronoField.NANO_OF_SECOND) % dropped
                        : 0);
    return compare(
        column,
        ">=",
        new Moment(from.instant().minus(Duration.between(wallClock, from.wallClock())), wallClock),
        -CLOCK_CHANGE_SECONDS);
  }

  private Sql before(SourceColumn column, Moment to) {
    return compare(column, "<", to, CLOCK_CHANGE_SECONDS);
  }

  private Sql compare(SourceColumn column, String operator, Moment bound, long slackSeconds) {
    String comparison = column.sql() + " " + operator + " ";
    Instant instant = bound.instant();
    if (!column.type().isDate()) {
      return Sql.of(
          comparison + "?",
          unit == Unit.MILLIS ? instant.toEpochMilli() : instant.getEpochSecond());
    }
    if (!holdsInstants(column) || zone.name() == null) {
      return Sql.of(comparison + "?", LITERAL.format(bound.wallClock()));
    }
    // Only the instant is exact when the clocks go back, and only the bare column can use an index.
    Sql exact =
        Sql.of(
            "UNIX_TIMESTAMP(" + column.sql() + ") " + operator + " ?",
            BigDecimal.valueOf(instant.getNano() / 1000, 6)
                .add(BigDecimal.valueOf(instant.getEpochSecond())));
    long loose = instant.getEpochSecond() + slackSeconds;
    return loose < DAY_SECONDS || loose > Integer.MAX_VALUE
        ? exact
        : Sql.of(comparison + "FROM_UNIXTIME(?)", loose).and(exact);
  }

  /** The latest stamp before {@code limit} in any column, or 1970 if there is none. */
  public Instant newest(Database database, Relation relation, Moment limit) {
    Instant newest = Instant.EPOCH;
    for (SourceColumn column : columns) {
      long seconds =
          database.one(
              new Selection(relation, before(column, limit))
                  .select(seconds(column, "MAX(" + column.sql() + ")")),
              row -> row.getLong(1));
      Instant stamp = instant(column, seconds);
      newest = stamp.isAfter(newest) ? stamp : newest;
    }
    return newest;
  }

  /** A stamp of this column in whole seconds since 1970, as an instant or as a wall clock. */
  String seconds(SourceColumn column, String stamp) {
    return switch (column.type().family()) {
      case INTEGER -> stamp + (unit == Unit.MILLIS ? " DIV 1000" : "");
      case TIMESTAMP -> "FLOOR(UNIX_TIMESTAMP(" + stamp + "))";
      default -> "TIMESTAMPDIFF(SECOND, '1970-01-01', " + stamp + ")";
    };
  }

  Instant instant(SourceColumn column, long seconds) {
    return holdsInstants(column)
        ? Instant.ofEpochSecond(seconds)
        : zone.at(LocalDateTime.ofEpochSecond(seconds, 0, ZoneOffset.UTC)).instant();
  }

  public CheckColumns only(SourceColumn column) {
    return new CheckColumns(List.of(column), column.type().isDate() ? null : unit, zone);
  }

  /** Without an index on each column, every window reads the whole table. */
  public void warnIfUnindexed(Relation relation, Reporter reporter) {
    for (SourceColumn column : columns) {
      if (relation.isTable() && !relation.isIndexed(column.name())) {
        reporter.warning(
            "No index starts with "
                + column.name()
                + ", so MySQL scans all of "
                + relation.name()
                + " to find the changed rows. To spare it that: CREATE INDEX "
                + Sql.quote(indexName(column))
                + " ON "
                + relation.from()
                + " ("
                + column.sql()
                + ");");
      }
    }
  }

  // MySQL's names have at most 64 characters.
  private static String indexName(SourceColumn column) {
    return "ix_" + column.name().substring(0, Math.min(60, column.name().length())).strip();
  }
}
