package dev.ladle.mysql;

import static java.util.Objects.requireNonNullElse;

import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import dev.ladle.run.Reporter;
import java.io.IOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What a read that starts now can be sure to see.
 *
 * @param clock the database's clock
 * @param settled every change stamped before this has been committed here
 * @param replica if so, rows carry another server's stamps, and {@code settled} may be too late
 * @param stalled a replica that is not applying changes
 */
public record Horizon(Instant clock, Instant settled, boolean replica, boolean stalled) {
  private static final int SYNTAX_ERROR = 1064;

  /** A replication channel's delay, which a stopped one does not report. */
  private record Channel(@Nullable Long secondsBehind) {}

  public static Instant clock(Database database) {
    return database.one(
        Sql.of("SELECT UNIX_TIMESTAMP()"), row -> Instant.ofEpochSecond(row.getLong(1)));
  }

  public static Horizon measure(Database database, Reporter reporter) throws IOException {
    Instant clock = clock(database);
    List<String> unseen = new ArrayList<>();
    List<String> grants = new ArrayList<>();
    Instant settled = clock;
    try {
      settled = earlier(clock, oldestWork(database, reporter));
    } catch (MySqlException e) {
      rethrowUnlessDenied(e);
      unseen.add("open transactions");
      grants.add("PROCESS");
    }
    List<Channel> channels = List.of();
    boolean replica;
    try {
      channels = channels(database);
      replica = !channels.isEmpty();
    } catch (MySqlException e) {
      rethrowUnlessDenied(e);
      unseen.add("replication delay");
      grants.add("REPLICATION CLIENT");
      replica = database.one(Sql.of("SELECT @@read_only + 0"), row -> row.getInt(1) != 0);
    }
    if (!grants.isEmpty()) {
      reporter.warning(
          "This account cannot see "
              + String.join(" or ", unseen)
              + ", so a row that arrives later than --lookback can be missed. To close that gap:"
              + " GRANT "
              + String.join(", ", grants)
              + " ON *.* TO "
              + account(database)
              + ";");
    }
    for (Channel channel : channels) {
      settled = earlier(settled, clock.minusSeconds(requireNonNullElse(channel.secondsBehind, 0L)));
    }
    return new Horizon(
        clock,
        settled,
        replica,
        channels.stream().anyMatch(channel -> channel.secondsBehind == null));
  }

  private static void rethrowUnlessDenied(MySqlException failure) {
    if (!failure.isDenied()) {
      throw failure;
    }
  }

  public static Instant earlier(Instant a, Instant b) {
    return a.isBefore(b) ? a : b;
  }

  private static String account(Database database) {
    String account = database.one(Sql.of("SELECT CURRENT_USER()"), row -> row.getString(1));
    int at = account.lastIndexOf('@');
    return "'" + account.substring(0, at) + "'@'" + account.substring(at + 1) + "'";
  }

  /** When the oldest open transaction or running write began, less the second lost to rounding. */
  private static Instant oldestWork(Database database, Reporter reporter) throws IOException {
    try (Session session = database.session()) {
      // A write that waits for a table lock has its stamp already, but no transaction yet.
      long writes =
          session
              .list(
                  Sql.of(
                      "SELECT UNIX_TIMESTAMP() - COALESCE(MAX(time) + 1, 0) FROM"
                          + " information_schema.processlist WHERE command IN ('Query', 'Execute')"
                          + " AND id <> CONNECTION_ID() AND state LIKE 'Waiting for%lock'"),
                  row -> row.getLong(1))
              .get(0);
      session.execute("START TRANSACTION WITH CONSISTENT SNAPSHOT");
      try {
        RetryPolicy<Optional<Instant>> untilFresh =
            RetryPolicy.<Optional<Instant>>builder()
                .handleResultIf(Optional::isEmpty)
                .abortIf((result, failure) -> failure != null)
                .withDelay(Duration.ofMillis(150))
                .withJitter(0.3)
                .withMaxRetries(20)
                .build();
        Optional<Instant> oldest = Failsafe.with(untilFresh).get(() -> oldestTransaction(session));
        if (oldest.isEmpty()) {
          reporter.warning(
              "MySQL's list of open transactions is stale, because something reads"
                  + " information_schema.innodb_trx without pause. Only --lookback guards against"
                  + " late commits.");
        }
        return earlier(Instant.ofEpochSecond(writes), oldest.orElse(Instant.MAX));
      } finally {
        session.execute("COMMIT");
      }
    }
  }

  /** Empty if MySQL answered from a cache, which shows in that this very query is not in it. */
  private static Optional<Instant> oldestTransaction(Session session) {
    String token = UUID.randomUUID().toString();
    return session
        .list(
            Sql.of(
                "SELECT MAX(trx_query LIKE '%"
                    + token
                    + "%'), MIN(IF(trx_mysql_thread_id = CONNECTION_ID(), NULL,"
                    + " TIMESTAMPDIFF(SECOND, '1970-01-01', CONVERT_TZ(trx_started, 'SYSTEM',"
                    + " '+00:00')))) FROM information_schema.innodb_trx"),
            row ->
                row.getInt(1) == 0
                    ? Optional.<Instant>empty()
                    : Optional.of(
                        row.getObject(2) == null
                            ? Instant.MAX
                            : Instant.ofEpochSecond(row.getLong(2) - 1)))
        .get(0);
  }

  private static List<Channel> channels(Database database) {
    try {
      return database.list(Sql.of("SHOW REPLICA STATUS"), Horizon::channel);
    } catch (MySqlException e) {
      if (e.code() != SYNTAX_ERROR) {
        throw e;
      }
      return database.list(Sql.of("SHOW SLAVE STATUS"), Horizon::channel);
    }
  }

  private static Channel channel(ResultSet row) throws SQLException {
    int column = 1;
    // It ends in Source or Master, by version.
    while (!row.getMetaData().getColumnLabel(column).startsWith("Seconds_Behind_")) {
      column++;
    }
    return new Channel(row.getObject(column) == null ? null : row.getLong(column));
  }
}
