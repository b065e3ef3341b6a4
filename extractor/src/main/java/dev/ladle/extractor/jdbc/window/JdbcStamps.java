package dev.ladle.extractor.jdbc.window;

import static java.util.Objects.requireNonNullElse;

import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Warning;
import dev.ladle.extractor.jdbc.connection.JdbcPool;
import dev.ladle.extractor.jdbc.types.JdbcValues;
import dev.ladle.extractor.schema.CheckColumns;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.SourceType;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.schema.Zone;
import dev.ladle.extractor.source.Watermarks;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Writes conditions on check columns in standard SQL. */
public class JdbcStamps implements Watermarks.Stamps {
  // Oracle and SQL Server take no earlier year in every type, and programs write such dates for
  // "never".

  private static final LocalDateTime FIRST_STAMP = LocalDateTime.of(1900, 1, 2, 0, 0);
  protected final JdbcPool database;
  protected final CheckColumns checks;

  public JdbcStamps(JdbcPool database, CheckColumns checks) {
    this.database = database;
    this.checks = checks;
  }

  @Override
  public final Sql between(Zone.@Nullable Moment from, Zone.@Nullable Moment to) {
    return Sql.any(
        checks.columns().stream()
            .map(
                column ->
                    (from == null ? Sql.TRUE : atOrAfter(column, from))
                        .and(to == null ? Sql.TRUE : before(column, to)))
            .toList());
  }

  @Override
  public final Sql unstamped() {
    return Sql.all(
        checks.columns().stream()
            .map(
                column ->
                    column.isNull().or(database.dialect().compare(column, "<", firstStamp(column))))
            .toList());
  }

  private static Sql.Value firstStamp(SourceColumn column) {
    return column.type().isDate()
        ? JdbcValues.valueOf(FIRST_STAMP, column.type().family())
        : new Sql.Value(Sql.Value.Kind.NUMBER, "1");
  }

  // A column keeps only some digits, so a stamp can lie before the moment at which it was made.

  private Sql atOrAfter(SourceColumn column, Zone.Moment from) {
    return compare(
        column,
        ">=",
        from,
        time -> time.minusNanos(Math.floorMod(time.toLocalTime().toNanoOfDay(), step(column))));
  }

  private Sql before(SourceColumn column, Zone.Moment to) {
    return compare(
        column,
        "<",
        to,
        time -> time.plusNanos(Math.floorMod(-time.toLocalTime().toNanoOfDay(), step(column))));
  }

  /** Returns the nanoseconds between two values that the column can hold. */
  private static long step(SourceColumn column) {
    return column.type().family() == SourceType.Family.DATE
        ? Duration.ofDays(1).toNanos()
        : (long) Math.pow(10, 9 - column.type().size());
  }

  private Sql compare(
      SourceColumn column,
      String operator,
      Zone.Moment bound,
      UnaryOperator<LocalDateTime> rounded) {
    SourceType.Family family = column.type().family();
    Instant instant = bound.instant();
    if (column.type().isDate()) {
      return database
          .dialect()
          .compare(
              column,
              operator,
              JdbcValues.valueOf(
                  rounded.apply(
                      family == SourceType.Family.TIMESTAMP
                          ? LocalDateTime.ofInstant(instant, ZoneOffset.UTC)
                          : bound.wallClock()),
                  family));
    }
    return database
        .dialect()
        .compare(
            column,
            operator,
            new Sql.Value(
                Sql.Value.Kind.NUMBER,
                Long.toString(
                    checks.unit() == CheckColumns.Unit.MILLIS
                        ? instant.toEpochMilli()
                        : instant.getEpochSecond())));
  }

  @Override
  public final Instant newest(Selection rows, Zone.Moment limit) {
    return checks.columns().stream()
        .map(
            column ->
                database.one(
                    rows.and(
                            before(column, limit)
                                .and(database.dialect().compare(column, ">=", firstStamp(column))))
                        .select("MAX(" + column.sql() + ")"),
                    row -> stamp(row, column)))
        .max(Comparator.naturalOrder())
        .orElse(Instant.EPOCH)
        .truncatedTo(ChronoUnit.SECONDS);
  }

  private Instant stamp(ResultSet row, SourceColumn column) throws SQLException {
    if (!column.type().isDate()) {
      return Instant.EPOCH.plus(
          row.getLong(1),
          checks.unit() == CheckColumns.Unit.MILLIS ? ChronoUnit.MILLIS : ChronoUnit.SECONDS);
    }
    LocalDateTime time = database.values().moment(row, 1, column.type().family());
    return time == null
        ? Instant.EPOCH
        : CheckColumns.holdsInstants(column)
            ? time.toInstant(ZoneOffset.UTC)
            : checks.zone().at(time).instant();
  }

  @Override
  public final Watermarks.Outliers countOutliers(Selection rows, Zone.Moment future) {
    return new Watermarks.Outliers(
        count(rows.and(unstamped())), count(rows.and(between(future, null))));
  }

  private long count(Selection rows) {
    return database.one(rows.select("COUNT(*)"), row -> row.getLong(1));
  }

  @Override
  public Optional<Instant> earliestUncommitted(
      Selection rows, List<SourceColumn> columns, Zone.Moment from, Zone.Moment to) {
    return Optional.of(from.instant());
  }

  @Override
  public final void warnIfUnindexed(Relation relation, Reporter reporter) {
    for (SourceColumn column : checks.columns()) {
      if (relation.isTable() && !relation.isIndexed(column.name())) {
        reporter.warning(
            Warning.NO_INDEX,
            "No index starts with %s, so %s scans all of %s to find the changed rows. To spare it"
                + " that, create one.",
            column.name(),
            database.login().product(),
            relation.name());
      }
    }
  }

  @Override
  public final void warnIfZoneIsAssumed(Reporter reporter) {
    List<String> wallClocks =
        Relation.names(
            checks.columns().stream()
                .filter(column -> !CheckColumns.holdsInstants(column))
                .toList());
    if (checks.zone().servers() && !wallClocks.isEmpty()) {
      reporter.warning(
          Warning.ZONE_ASSUMED,
          "%s holds no time zone, and Ladle takes it to be written in %s. If your programs write it"
              + " in another, days are cut at the wrong hour: start again with that one as"
              + " --time-zone.",
          String.join(", ", wallClocks),
          requireNonNullElse(checks.zone().name(), checks.zone().unsureName()));
    }
  }
}
