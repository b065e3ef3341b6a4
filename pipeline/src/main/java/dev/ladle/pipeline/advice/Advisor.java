package dev.ladle.pipeline.advice;

import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Reporter;
import dev.ladle.extractor.log.ChangeLog;
import dev.ladle.extractor.log.LogCache;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.ValueStyle;
import dev.ladle.extractor.schema.Zone;
import dev.ladle.extractor.source.Login;
import dev.ladle.extractor.source.SourceDatabase;
import dev.ladle.extractor.source.SourceException;
import dev.ladle.formats.registry.Formats;
import dev.ladle.pipeline.source.Shard;
import dev.ladle.pipeline.source.SourceRequest;
import dev.ladle.pipeline.source.SourceTable;
import dev.ladle.tables.manifest.SyncMode;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Looks at the new tables of one run, and tells once of each server what would make its days exact.
 */
public final class Advisor {
  private static final Duration SHORTEST_RETENTION = Duration.ofDays(2);
  private static final String NO_LOG = "the log cannot be used";

  /** {@code obstacle} is null if its log can be followed. */
  private record Server(@Nullable String obstacle, Instant clock, Zone zone) {}

  private final Reporter reporter;
  private final Function<Login, Optional<String>> logOf;
  private final Map<SourceDatabase, Server> servers = new HashMap<>();

  /** {@code logOf} gives the value of {@code --changes} for a database's log. */
  public Advisor(Function<Login, Optional<String>> logOf, Reporter reporter) {
    this.logOf = logOf;
    this.reporter = reporter;
  }

  /** Describes a table under the user's columns and key, but in no mode and with no feed. */
  public static SourceTable open(List<SourceDatabase> databases, SourceRequest asked)
      throws IOException {
    return SourceTable.open(
        databases,
        new SourceRequest(
            asked.table(),
            asked.databases(),
            asked.shardColumn(),
            asked.filter(),
            asked.columns(),
            asked.key(),
            List.of(),
            null,
            SyncMode.REPLACE),
        SourceTable.style(
            Formats.DEFAULT, ValueStyle.Timestamps.INT64, new Zone(ZoneOffset.UTC, null, true)));
  }

  public static long estimate(SourceTable table) {
    return table.shards().stream()
        .filter(shard -> shard.relation().isTable())
        .mapToLong(shard -> shard.database().metadata().estimate(Selection.all(shard.relation())))
        .sum();
  }

  /** {@code day} is the one that is asked for, if it is a fixed one. */
  public Choice choose(SourceTable table, long rows, @Nullable SyncPeriod day, boolean zoneIsGiven)
      throws IOException {
    boolean keyed = !table.key().isEmpty();
    Shard first = table.first();
    return Choice.of(
        new Choice.Facts(
            keyed,
            rows,
            keyed ? logObstacle(table, day, zoneIsGiven) : null,
            () ->
                StampColumns.of(
                    first.database().metadata(), first.relation(), table.clearColumns())));
  }

  private @Nullable String logObstacle(
      SourceTable table, @Nullable SyncPeriod day, boolean zoneIsGiven) throws IOException {
    for (Shard shard : table.shards()) {
      Server server = server(shard.database());
      if (server.obstacle != null) {
        return server.obstacle;
      }
      if (day != null
          && server.zone.endOf(day).instant().isBefore(server.clock.minus(SHORTEST_RETENTION))) {
        return "--dt lies too far back for the log";
      }
      if (server.zone.name() == null && !zoneIsGiven) {
        return "the log needs a --time-zone, since the server's has no sure name";
      }
      if (!shard.relation().isUnique(Relation.names(shard.key()))) {
        return "the log needs a unique index on the key";
      }
      try (LogCache unread = new LogCache()) {
        shard.database().changeLog(unread).check(shard.selection(), shard.mapping(), shard.key());
      } catch (LadleException e) {
        return NO_LOG + " for it (" + refusal(e).replaceFirst("(?s)\\.( [A-Z].*)?$", "") + ")";
      }
    }
    return null;
  }

  /** A server that did not answer has refused nothing, and must not decide for good. */
  private static String refusal(LadleException failure) {
    if (failure instanceof SourceException) {
      throw failure;
    }
    return String.valueOf(failure.getMessage());
  }

  private synchronized Server server(SourceDatabase database) throws IOException {
    Server server = servers.get(database);
    if (server == null) {
      server =
          new Server(obstacle(database), database.watermarks().clock(), database.metadata().zone());
      servers.put(database, server);
    }
    return server;
  }

  private @Nullable String obstacle(SourceDatabase database) throws IOException {
    String log = logOf.apply(database.login()).orElse(null);
    if (log == null) {
      return "Ladle reads no log of " + database.login().product();
    }
    if (log.equals("wal")) {
      reporter.notice(
          "For exact days, give --changes wal. Ladle does not choose that, because it creates a"
              + " replication slot on %s.",
          database.login());
      return "--changes wal is not given";
    }
    String problem;
    try (LogCache unread = new LogCache()) {
      ChangeLog changes = database.changeLog(unread);
      problem =
          changes.isFiltered()
              ? "It leaves out some databases' statements. Remove binlog-do-db and"
                  + " binlog-ignore-db."
              : changes
                  .retention()
                  .filter(retention -> retention.kept().compareTo(SHORTEST_RETENTION) < 0)
                  .map(
                      retention ->
                          "It is kept for under two days. To keep it longer: "
                              + retention.remedy()
                              + ";")
                  .orElse(null);
    } catch (LadleException e) {
      problem = refusal(e).replaceFirst(" Use a --check-column\\.$", "");
    }
    if (problem != null) {
      reporter.notice(
          "The binary log would make the days exact. %s Then run once with --changes binlog.",
          problem);
    }
    return problem == null ? null : NO_LOG;
  }
}
