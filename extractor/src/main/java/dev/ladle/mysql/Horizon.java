package dev.ladle.mysql;

import static java.util.Objects.requireNonNullElse;

import dev.ladle.run.Reporter;
import java.io.IOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What a read that starts now can be sure to see.
 *
 * @param clock the earlier of the database's clock and this host's
 * @param settled every change stamped before this has been committed here, except by {@code
 *     writers}
 * @param heldBackBy what makes {@code settled} earlier than the clock
 * @param writers the open transactions that have changed rows, described by their ids. One that
 *     waited for a lock before it began holds stamps from before its start
 * @param replica if so, rows carry another server's stamps, and {@code settled} may be too late
 * @param stalled a replica that is not applying changes
 */
public record Horizon(
    Instant clock,
    Instant settled,
    @Nullable String heldBackBy,
    Map<String, String> writers,
    boolean replica,
    boolean stalled) {
  private static final int SYNTAX_ERROR = 1064;
  private static final Duration NOTABLE_SKEW = Duration.ofMinutes(10);

  /** A replication channel's delay, which a stopped one does not report. */
  private record Channel(@Nullable Long secondsBehind) {}

  /** The moment that both clocks have passed. One that is ahead would close a window too early. */
  public static Instant clock(Database database) {
    return earlier(serversClock(database), Instant.now().truncatedTo(ChronoUnit.SECONDS));
  }

  private static Instant serversClock(Database database) {
    return database.one(
        Sql.of("SELECT UNIX_TIMESTAMP()"), row -> Instant.ofEpochSecond(row.getLong(1)));
  }

  public static Horizon measure(Database database, Clock host, Reporter reporter)
      throws IOException {
    Instant servers = serversClock(database);
    Instant clock = earlier(servers, host.instant().truncatedTo(ChronoUnit.SECONDS));
    if (servers.isAfter(clock.plus(NOTABLE_SKEW))) {
      reporter.warning(
          "MySQL's clock says "
              + servers
              + ", and this host's "
              + clock
              + ". Ladle goes by the earlier, so rows that MySQL stamps now arrive only when this"
              + " host's clock reaches them. Correct the wrong clock.");
    }
    List<String> unseen = new ArrayList<>();
    List<String> grants = new ArrayList<>();
    List<OpenWork> open = List.of();
    try {
      open = database.retrying(session -> OpenWork.list(session, clock, reporter));
    } catch (MySqlException e) {
      rethrowUnlessDenied(e);
      unseen.add("open transactions");
      grants.add("PROCESS");
    }
    List<Channel> channels = List.of();
    boolean mayListChannels = true;
    try {
      channels = channels(database);
    } catch (MySqlException e) {
      rethrowUnlessDenied(e);
      mayListChannels = false;
      unseen.add("replication delay");
      grants.add("REPLICATION CLIENT");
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
    boolean unlistedReplica = channels.isEmpty() && takesRowsFromElsewhere(database);
    if (unlistedReplica && mayListChannels) {
      reporter.warning(
          "MySQL at "
              + database.login()
              + " is read-only or a member of a cluster, and reports no replication delay. Ladle"
              + " trusts it only up to each table's newest stamp. Beyond that, only --lookback"
              + " guards against rows that it applies out of order.");
    }

    Instant settled = clock;
    String heldBackBy = null;
    Map<String, String> writers = new TreeMap<>();
    for (OpenWork work : open) {
      if (work.transaction() != null) {
        writers.put(work.transaction(), work.describe());
      }
      if (work.since().isBefore(settled)) {
        settled = work.since();
        heldBackBy = work.describe();
      }
    }
    for (Channel channel : channels) {
      Instant applied = clock.minusSeconds(requireNonNullElse(channel.secondsBehind, 0L));
      if (applied.isBefore(settled)) {
        settled = applied;
        heldBackBy = "the replica's delay";
      }
    }
    return new Horizon(
        clock,
        settled,
        heldBackBy,
        writers,
        unlistedReplica || !channels.isEmpty(),
        channels.stream().anyMatch(channel -> channel.secondsBehind == null));
  }

  /** Those of the writers that are still open. */
  public List<String> openWriters(Database database) {
    if (writers.isEmpty()) {
      return List.of();
    }
    // MySQL renews its list only after a tenth of a second without a read.
    database.one(Sql.of("SELECT SLEEP(0.15)"), row -> true);
    return database
        .list(Sql.of("SELECT trx_id FROM information_schema.innodb_trx"), row -> row.getString(1))
        .stream()
        .filter(writers::containsKey)
        .map(writers::get)
        .toList();
  }

  /** SHOW REPLICA STATUS does not list Group Replication, Galera or a cloud's storage replicas. */
  private static boolean takesRowsFromElsewhere(Database database) {
    Map<String, String> settings = new HashMap<>();
    database
        .list(
            Sql.of(
                "SHOW GLOBAL VARIABLES WHERE Variable_name IN ('read_only', 'innodb_read_only',"
                    + " 'wsrep_on', 'group_replication_single_primary_mode')"),
            row -> Map.entry(row.getString(1), row.getString(2)))
        .forEach(setting -> settings.put(setting.getKey(), setting.getValue()));
    return "OFF".equals(settings.remove("group_replication_single_primary_mode"))
        || settings.values().stream().anyMatch(value -> !value.equals("OFF"));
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
