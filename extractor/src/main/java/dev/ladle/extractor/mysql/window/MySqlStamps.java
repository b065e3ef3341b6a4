package dev.ladle.extractor.mysql.window;

import static java.util.stream.Collectors.joining;

import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Warning;
import dev.ladle.extractor.jdbc.connection.JdbcException;
import dev.ladle.extractor.jdbc.connection.JdbcPool;
import dev.ladle.extractor.mysql.connection.MySqlErrors;
import dev.ladle.extractor.mysql.types.MySqlSyntax;
import dev.ladle.extractor.schema.CheckColumns;
import dev.ladle.extractor.schema.CheckColumns.Unit;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.SourceType;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.schema.Zone.Moment;
import dev.ladle.extractor.source.Watermarks;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Writes MySQL's conditions on check columns. */
record MySqlStamps(JdbcPool database, CheckColumns checks) implements Watermarks.Stamps {
  private static final DateTimeFormatter LITERAL =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSS", Locale.ROOT);
  private static final long DAY_SECONDS = 86_400;
  private static final long CLOCK_CHANGE_SECONDS = 7200;

  @Override
  public Sql between(@Nullable Moment from, @Nullable Moment to) {
    return Sql.any(checks.columns().stream().map(column -> between(column, from, to)).toList());
  }

  private Sql between(SourceColumn column, @Nullable Moment from, @Nullable Moment to) {
    return (from == null ? Sql.TRUE : atOrAfter(column, from))
        .and(to == null ? Sql.TRUE : before(column, to));
  }

  @Override
  public Sql unstamped() {
    return Sql.all(
        checks.columns().stream()
            .map(column -> column.isNull().or(Sql.of(column.sql() + " < " + firstStamp(column))))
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
    // A column keeps only some digits, so a stamp can lie before the moment at which it was made.
    long dropped = (long) Math.pow(10, 9 - column.type().size());
    LocalDateTime wallClock =
        column.type().family() == SourceType.Family.DATE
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
          checks.unit() == Unit.MILLIS ? instant.toEpochMilli() : instant.getEpochSecond());
    }
    if (!CheckColumns.holdsInstants(column) || checks.zone().name() == null) {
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

  @Override
  public Instant newest(Selection rows, Moment limit) {
    Instant newest = Instant.EPOCH;
    for (SourceColumn column : checks.columns()) {
      Sql query =
          rows.and(before(column, limit)).select(seconds(column, "MAX(" + column.sql() + ")"));
      Instant stamp = instant(column, database.one(query, row -> row.getLong(1)));
      newest = stamp.isAfter(newest) ? stamp : newest;
    }
    return newest;
  }

  @Override
  public Watermarks.Outliers countOutliers(Selection rows, Moment future) {
    Sql query =
        rows.and(unstamped().or(between(future, null)))
            .select(Sql.of("COUNT(*), COALESCE(SUM(").then(unstamped()).then("), 0)"));
    return database.one(
        query, row -> new Watermarks.Outliers(row.getLong(2), row.getLong(1) - row.getLong(2)));
  }

  @Override
  public Optional<Instant> earliestUncommitted(
      Selection rows, List<SourceColumn> columns, Moment from, Moment to) throws IOException {
    String hash =
        columns.stream()
            .map(column -> "IFNULL(CRC32(" + column.sql() + "), '')")
            .collect(joining(", ", "CRC32(CONCAT_WS(',', ", "))"));
    List<Instant> found = new ArrayList<>();
    for (SourceColumn stamp : checks.columns()) {
      Sql query =
          rows.and(between(stamp, from, to))
              .select(seconds(stamp, stamp.sql()) + ", " + hash)
              .then(" ORDER BY 1, 2");
      try {
        new UncommittedRows(database)
            .first(query)
            .ifPresent(seconds -> found.add(instant(stamp, seconds)));
      } catch (JdbcException e) {
        if (e.code() != MySqlErrors.LOCK_WAIT_TIMEOUT) {
          throw e;
        }
        return Optional.of(from.instant());
      }
    }
    return found.stream().min(Comparator.naturalOrder());
  }

  /** Selects a stamp as whole seconds since 1970, counted as an instant or as a wall clock. */
  private String seconds(SourceColumn column, String stamp) {
    return switch (column.type().family()) {
      case INTEGER -> stamp + (checks.unit() == Unit.MILLIS ? " DIV 1000" : "");
      case TIMESTAMP -> "FLOOR(UNIX_TIMESTAMP(" + stamp + "))";
      default -> "TIMESTAMPDIFF(SECOND, '1970-01-01', " + stamp + ")";
    };
  }

  private Instant instant(SourceColumn column, long seconds) {
    return CheckColumns.holdsInstants(column)
        ? Instant.ofEpochSecond(seconds)
        : checks.zone().at(LocalDateTime.ofEpochSecond(seconds, 0, ZoneOffset.UTC)).instant();
  }

  @Override
  public void warnIfUnindexed(Relation relation, Reporter reporter) {
    for (SourceColumn column : checks.columns()) {
      if (relation.isTable() && !relation.isIndexed(column.name())) {
        // MySQL's names have at most 64 characters.
        String index =
            "ix_" + column.name().substring(0, Math.min(60, column.name().length())).strip();
        reporter.warning(
            Warning.NO_INDEX,
            "No index starts with %s, so MySQL scans all of %s to find the changed rows. To spare"
                + " it that: CREATE INDEX %s ON %s (%s);",
            column.name(),
            relation.name(),
            MySqlSyntax.quote(index),
            relation.from(),
            column.sql());
      }
    }
  }
}
