package dev.ladle.extractor.postgres;

import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Warning;
import dev.ladle.extractor.jdbc.connection.JdbcPool;
import dev.ladle.extractor.jdbc.window.JdbcCounter;
import dev.ladle.extractor.jdbc.window.JdbcStamps;
import dev.ladle.extractor.schema.CheckColumns;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.schema.Zone;
import dev.ladle.extractor.source.SourceMetadata;
import dev.ladle.extractor.source.Watermark;
import dev.ladle.extractor.source.Watermarks;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Measures the watermark from PostgreSQL's clock, and its open and prepared transactions. */
final class PostgresWatermarks implements Watermarks {
  // A procedure that commits as it goes keeps the start of its statement.
  // A transaction that has only read so far can still write rows stamped with its start. The
  // account sees another's id, but not its start, without pg_read_all_stats.

  private static final String OPEN =
      """
      SELECT 'the transaction of PostgreSQL process ' || pid,
        floor(extract(epoch FROM LEAST(xact_start,
          CASE WHEN state = 'active' AND backend_type = 'client backend' THEN query_start END))),
        CASE WHEN xact_start IS NULL THEN backend_xid::text END
      FROM pg_stat_activity
      WHERE datname = current_database() AND pid <> pg_backend_pid()
        AND (xact_start IS NOT NULL OR state = 'active' OR backend_xid IS NOT NULL)
        AND COALESCE(backend_type, '') NOT IN ('autovacuum worker', 'walsender')
        AND (application_name NOT IN (?, 'pg_dump') OR backend_xid IS NOT NULL)\
      """;
  // The time is that of the PREPARE, and the stamps are from before it.

  private static final String PREPARED =
      "SELECT 'the prepared transaction ' || transaction, floor(extract(epoch FROM prepared)),"
          + " transaction::text FROM pg_prepared_xacts WHERE database = current_database()";
  private static final String SERVER =
      """
      SELECT pg_has_role('pg_read_all_stats', 'USAGE'), current_setting('track_activities')::bool,
        quote_ident(current_user), pg_is_in_recovery(),
        CASE WHEN pg_is_in_recovery() THEN pg_is_wal_replay_paused() END,
        EXISTS (SELECT FROM pg_subscription_rel)\
      """;
  private static final String HOLDS_TABLE =
      """
      SELECT FROM pg_locks own JOIN pg_locks held USING (virtualtransaction)
      WHERE own.transactionid::text = ANY (string_to_array(?, ',')) AND own.mode = 'ExclusiveLock'
        AND held.mode <> 'AccessShareLock' AND held.relation IN (\
      """;

  private static final RetryPolicy<List<String>> UNTIL_ENDED =
      RetryPolicy.<List<String>>builder()
          .handleResultIf(open -> !open.isEmpty())
          .abortIf((open, failure) -> failure != null)
          .withDelay(Duration.ofMillis(100))
          .withMaxRetries(3)
          .build();

  /**
   * {@code id} is set where the start is unknown, and {@code since} is then a time after it, if
   * any.
   */
  private record Open(String description, @Nullable Instant since, @Nullable String id) {}

  private record Server(
      boolean seesAll,
      boolean tracks,
      String account,
      boolean standby,
      boolean paused,
      boolean subscribes) {}

  private final JdbcPool database;
  private final SourceMetadata metadata;
  private volatile Set<String> ofUnknownStart = Set.of();

  PostgresWatermarks(JdbcPool database, SourceMetadata metadata) {
    this.database = database;
    this.metadata = metadata;
  }

  private Instant serversClock() {
    return database.one(
        Sql.of("SELECT floor(extract(epoch FROM clock_timestamp()))"),
        row -> Instant.ofEpochSecond(row.getLong(1)));
  }

  @Override
  public Instant clock() {
    return Watermark.earlier(serversClock(), Instant.now().truncatedTo(ChronoUnit.SECONDS));
  }

  @Override
  public Watermark measure(Clock host, Reporter reporter) {
    Instant clock = Watermark.clock(serversClock(), host, "PostgreSQL", reporter);
    Server server =
        database.one(
            Sql.of(SERVER),
            row ->
                new Server(
                    row.getBoolean(1),
                    row.getBoolean(2),
                    row.getString(3),
                    row.getBoolean(4),
                    row.getBoolean(5),
                    row.getBoolean(6)));
    warn(server, reporter);
    Instant committedUntil = clock;
    String heldBackBy = null;
    Map<String, String> writers = new TreeMap<>();
    for (Open open : open()) {
      if (open.id != null) {
        writers.put(open.id, open.description);
      }
      if (open.since != null && open.since.isBefore(committedUntil)) {
        committedUntil = open.since;
        heldBackBy = open.description;
      }
    }
    ofUnknownStart = Set.copyOf(writers.keySet());
    return new Watermark(
        clock,
        committedUntil,
        heldBackBy,
        writers,
        server.standby || server.subscribes,
        server.paused);
  }

  // In this order, a transaction that is prepared in between is still seen.

  private List<Open> open() {
    return Stream.of(PostgresMetadata.catalog(OPEN, PostgresDialect.READER), Sql.of(PREPARED))
        .flatMap(
            query ->
                database
                    .list(
                        query,
                        row ->
                            new Open(
                                row.getString(1),
                                row.getObject(2) == null
                                    ? null
                                    : Instant.ofEpochSecond(row.getLong(2)),
                                row.getString(3)))
                    .stream())
        .toList();
  }

  private void warn(Server server, Reporter reporter) {
    if (server.standby || server.subscribes) {
      reporter.warning(
          Warning.REPLICA,
          "PostgreSQL at %s is a %s, which does not show the open transactions of its source. Ladle"
              + " trusts it only up to each table's newest stamp. Beyond that, only --lookback"
              + " guards against a transaction that commits late.",
          database.login(),
          server.standby ? "standby" : "subscriber");
    }
    if (!server.standby && !(server.seesAll && server.tracks)) {
      reporter.warning(
          Warning.MISSING_PRIVILEGE,
          "This account cannot see when other accounts' open transactions began, so a row that"
              + " arrives later than --lookback can be missed. To close that gap: %s;",
          server.tracks
              ? "GRANT pg_read_all_stats TO " + server.account
              : "ALTER SYSTEM SET track_activities = on");
    }
  }

  @Override
  public List<String> openWriters(Watermark measured) {
    // A writer that stays open holds its tables back for a whole night, and most end at once.
    return measured.writers().isEmpty()
        ? List.of()
        : Failsafe.with(UNTIL_ENDED)
            .get(
                () ->
                    open().stream()
                        .filter(open -> open.id != null && measured.writers().containsKey(open.id))
                        .map(Open::description)
                        .toList());
  }

  @Override
  public Stamps stamps(CheckColumns checks) {
    return new JdbcStamps(database, checks) {
      /**
       * PostgreSQL has no dirty read, so a writer that holds the table may have written any stamp.
       */
      @Override
      public Optional<Instant> earliestUncommitted(
          Selection rows, List<SourceColumn> columns, Zone.Moment from, Zone.Moment to) {
        return new PostgresStorage(database)
                .afterOpening(
                    rows.relation(),
                    PostgresMetadata.catalog(
                        HOLDS_TABLE + PostgresStorage.OPENED + ")",
                        String.join(",", ofUnknownStart)),
                    row -> from.instant())
                .stream()
                .findFirst();
      }
    };
  }

  @Override
  public Counter counter(SourceColumn column) {
    return new JdbcCounter(database, column, metadata.zone(), this::serversClock);
  }
}
