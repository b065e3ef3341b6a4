package dev.ladle.sync;

import dev.ladle.extract.UncommittedRows;
import dev.ladle.mysql.Horizon;
import dev.ladle.mysql.Zone;
import dev.ladle.table.Shard;
import dev.ladle.table.SourceTable;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The moment before which every change has reached every shard.
 *
 * @param heldBackBy why it is earlier than the clock
 */
record Settled(Instant moment, @Nullable String heldBackBy) {
  private static final Duration LONGEST_LOCK_WAIT = Duration.ofDays(1);

  /**
   * {@code known} is how far the latest snapshot is complete, and {@code end} as far as matters.
   */
  static Settled of(SourceTable table, List<Server> servers, @Nullable Instant known, Instant end)
      throws IOException {
    Settled settled = new Settled(Server.clock(servers), null);
    for (Server server : servers) {
      Horizon horizon = server.horizon();
      settled = settled.atMost(horizon.settled(), horizon.heldBackBy());
      List<Shard> shards =
          table.shards().stream()
              .filter(
                  shard -> shard.database().equals(server.database()) && !shard.checks().isEmpty())
              .toList();
      List<String> writers = shards.isEmpty() ? List.of() : horizon.openWriters(server.database());
      for (Shard shard : shards) {
        if (horizon.replica()) {
          settled =
              horizon.stalled() && known != null
                  ? settled.atMost(known, "a replica that is not applying changes")
                  : settled.atMost(
                      applied(shard, horizon, known),
                      "a replica that holds no later stamp of this table");
        }
        // A server whose zone is behind goes on stamping rows into a day that has ended here.
        if (!table.zone().servers() && shard.checks().followsServersWallClock()) {
          LocalDateTime wallClock = server.zone().show(horizon.settled()).toLocalDateTime();
          settled =
              settled.atMost(
                  table.zone().at(wallClock).instant(),
                  "the server's time zone, which is behind --time-zone");
        }
        if (!writers.isEmpty()) {
          settled = settled.beforeUncommitted(shard, writers, known, end);
        }
      }
    }
    return settled;
  }

  private Settled atMost(Instant limit, @Nullable String cause) {
    return limit.isBefore(moment) ? new Settled(limit, cause) : this;
  }

  // A replica reports no delay while it merely hears nothing. Only a row that it holds is proof.
  private static Instant applied(Shard shard, Horizon horizon, @Nullable Instant known) {
    Zone zone = shard.checks().zone();
    Instant newest =
        shard
            .checks()
            .newest(shard.database(), shard.relation(), zone.from(zone.show(horizon.clock())));
    return known != null && known.isAfter(newest) ? known : newest;
  }

  private Settled beforeUncommitted(
      Shard shard, List<String> writers, @Nullable Instant known, Instant end) throws IOException {
    Instant to = Horizon.earlier(moment, end);
    Instant longest = to.minus(LONGEST_LOCK_WAIT);
    // The run that made the latest snapshot saw every write that was stamped before its watermark.
    Instant from = known != null && known.isAfter(longest) ? known : longest;
    if (!from.isBefore(to)) {
      return this;
    }
    Zone zone = shard.checks().zone();
    return new UncommittedRows(
            shard.database(), shard.selection(), shard.mapping().columns(), shard.checks())
        .earliest(zone.from(zone.show(from)), new Zone.Moment(to, zone.show(to).toLocalDateTime()))
        .map(
            stamp ->
                atMost(stamp, String.join(" or ", writers.subList(0, Math.min(3, writers.size())))))
        .orElse(this);
  }
}
