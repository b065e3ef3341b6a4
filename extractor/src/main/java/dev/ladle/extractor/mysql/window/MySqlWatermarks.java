package dev.ladle.extractor.mysql.window;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Warning;
import dev.ladle.extractor.jdbc.connection.JdbcException;
import dev.ladle.extractor.jdbc.connection.JdbcPool;
import dev.ladle.extractor.schema.CheckColumns;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.source.Watermark;
import dev.ladle.extractor.source.Watermarks;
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
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Measures the watermark from MySQL's clock, open transactions and replication delay. */
public record MySqlWatermarks(JdbcPool database) implements Watermarks {
  private static final int SYNTAX_ERROR = 1064;

  /** A replication channel's delay, which a stopped channel does not report. */
  private record Channel(@Nullable Long secondsBehind) {}

  @Override
  public Instant clock() {
    return Watermark.earlier(serversClock(), Instant.now().truncatedTo(ChronoUnit.SECONDS));
  }

  private Instant serversClock() {
    return database.one(
        Sql.of("SELECT UNIX_TIMESTAMP()"), row -> Instant.ofEpochSecond(row.getLong(1)));
  }

  @Override
  public Watermark measure(Clock host, Reporter reporter) throws IOException {
    Instant clock = Watermark.clock(serversClock(), host, "MySQL", reporter);
    List<String> unseen = new ArrayList<>();
    List<String> grants = new ArrayList<>();
    List<OpenWork> open = List.of();
    try {
      open = database.retrying(session -> OpenWork.list(session, clock, reporter));
    } catch (JdbcException e) {
      rethrowUnlessDenied(e);
      unseen.add("open transactions");
      grants.add("PROCESS");
    }
    List<Channel> channels = List.of();
    boolean mayListChannels = true;
    try {
      channels = channels();
    } catch (JdbcException e) {
      rethrowUnlessDenied(e);
      mayListChannels = false;
      unseen.add("replication delay");
      grants.add("REPLICATION CLIENT");
    }
    if (!grants.isEmpty()) {
      reporter.warning(
          Warning.MISSING_PRIVILEGE,
          "This account cannot see %s, so a row that arrives later than --lookback can be missed."
              + " To close that gap: GRANT %s ON *.* TO %s;",
          String.join(" or ", unseen),
          String.join(", ", grants),
          account());
    }
    boolean unlistedReplica = channels.isEmpty() && takesRowsFromElsewhere();
    if (unlistedReplica && mayListChannels) {
      reporter.warning(
          Warning.REPLICA,
          "MySQL at "
              + database.login()
              + " is read-only or a member of a cluster, and reports no replication delay. Ladle"
              + " trusts it only up to each table's newest stamp. Beyond that, only --lookback"
              + " guards against rows that it applies out of order.");
    }
    return combine(clock, open, channels, unlistedReplica);
  }

  private static Watermark combine(
      Instant clock, List<OpenWork> open, List<Channel> channels, boolean unlistedReplica) {
    Instant committedUntil = clock;
    String heldBackBy = null;
    Map<String, String> writers = new TreeMap<>();
    for (OpenWork work : open) {
      if (work.transaction() != null) {
        writers.put(work.transaction(), work.describe());
      }
      if (work.since().isBefore(committedUntil)) {
        committedUntil = work.since();
        heldBackBy = work.describe();
      }
    }
    for (Channel channel : channels) {
      Instant applied = clock.minusSeconds(requireNonNullElse(channel.secondsBehind, 0L));
      if (applied.isBefore(committedUntil)) {
        committedUntil = applied;
        heldBackBy = "the replica's delay";
      }
    }
    return new Watermark(
        clock,
        committedUntil,
        heldBackBy,
        writers,
        unlistedReplica || !channels.isEmpty(),
        channels.stream().anyMatch(channel -> channel.secondsBehind == null));
  }

  @Override
  public List<String> openWriters(Watermark measured) {
    Map<String, String> writers = measured.writers();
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

  @Override
  public Stamps stamps(CheckColumns checks) {
    return new MySqlStamps(database, checks);
  }

  @Override
  public Counter counter(SourceColumn column) {
    return new MySqlCounter(database, column);
  }

  /** SHOW REPLICA STATUS does not list Group Replication, Galera or a cloud's storage replicas. */
  private boolean takesRowsFromElsewhere() {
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

  private static void rethrowUnlessDenied(JdbcException failure) {
    if (!failure.isDenied()) {
      throw failure;
    }
  }

  /** Returns the account as GRANT takes it. */
  public String account() {
    String account = database.one(Sql.of("SELECT CURRENT_USER()"), row -> row.getString(1));
    int at = account.lastIndexOf('@');
    return "'" + account.substring(0, at) + "'@'" + account.substring(at + 1) + "'";
  }

  private List<Channel> channels() {
    try {
      return database.list(Sql.of("SHOW REPLICA STATUS"), MySqlWatermarks::channel);
    } catch (JdbcException e) {
      if (e.code() != SYNTAX_ERROR) {
        throw e;
      }
      return database.list(Sql.of("SHOW SLAVE STATUS"), MySqlWatermarks::channel);
    }
  }

  private static Channel channel(ResultSet row) throws SQLException {
    int column = 1;
    // The column's name ends in Source or in Master, depending on the version.
    while (!row.getMetaData().getColumnLabel(column).startsWith("Seconds_Behind_")) {
      column++;
    }
    return new Channel(row.getObject(column) == null ? null : row.getLong(column));
  }

  /** True if the server gets rows from another. It needs REPLICATION CLIENT. */
  public boolean isReplica() {
    return !channels().isEmpty() || takesRowsFromElsewhere();
  }

  /** Returns how far behind the slowest channel is, or empty if one has stopped. */
  public Optional<Duration> delay() {
    List<Channel> channels = channels();
    return channels.stream().anyMatch(channel -> channel.secondsBehind == null)
        ? Optional.empty()
        : Optional.of(
            Duration.ofSeconds(
                channels.stream()
                    .mapToLong(channel -> requireNonNull(channel.secondsBehind))
                    .max()
                    .orElse(0)));
  }

  public boolean hasSeveralSources() {
    return channels().size() > 1;
  }
}
