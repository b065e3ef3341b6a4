package dev.ladle.pipeline.feed;

import static java.util.Objects.requireNonNullElse;

import dev.ladle.common.model.SyncPeriod;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.Zone;
import dev.ladle.extractor.source.Watermark;
import dev.ladle.extractor.source.Watermarks;
import dev.ladle.pipeline.source.Shard;
import dev.ladle.pipeline.source.SourceServer;
import dev.ladle.pipeline.source.SourceTable;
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
public record TableWatermark(Instant moment, @Nullable String heldBackBy) {
  private static final Duration USUAL_TRANSACTION = Duration.ofSeconds(1);

  /** The latest snapshot is complete up to {@code known}, and nothing after {@code end} matters. */
  public static TableWatermark of(
      SourceTable table, List<SourceServer> servers, @Nullable Instant known, Instant end)
      throws IOException {
    TableWatermark committedUntil = new TableWatermark(SourceServer.clock(servers), null);
    for (SourceServer server : servers) {
      Watermark watermark = server.watermark();
      committedUntil = committedUntil.atMost(watermark.committedUntil(), watermark.heldBackBy());
      List<Shard> shards =
          table.shards().stream()
              .filter(
                  shard -> shard.database().equals(server.database()) && !shard.checks().isEmpty())
              .toList();
      List<String> writers =
          shards.isEmpty() ? List.of() : server.database().watermarks().openWriters(watermark);
      for (Shard shard : shards) {
        if (watermark.replica()) {
          committedUntil =
              watermark.stalled() && known != null
                  ? committedUntil.atMost(known, "a replica that is not applying changes")
                  : committedUntil.atMost(
                      applied(shard, watermark, known),
                      "a replica that holds no later stamp of this table");
        }
        // A server whose zone is behind goes on stamping rows into a day that has ended here.
        if (!table.zone().servers() && shard.checks().followsServersWallClock()) {
          LocalDateTime wallClock =
              server.zone().show(watermark.committedUntil()).toLocalDateTime();
          committedUntil =
              committedUntil.atMost(
                  table.zone().at(wallClock).instant(),
                  "the server's time zone, which is behind --time-zone");
        }
        if (!writers.isEmpty()) {
          committedUntil = committedUntil.beforeUncommitted(shard, writers, known, end);
        }
      }
    }
    return committedUntil;
  }

  /** Returns the plan of a period that is read up to its end. */
  public PeriodPlan plan(
      SyncPeriod period,
      Zone zone,
      Zone.@Nullable Moment from,
      Instant clock,
      boolean stamped,
      boolean wholeTable,
      boolean last) {
    Zone.Moment to = zone.endOf(period);
    Instant complete = Watermark.earlier(to.instant(), moment);
    boolean heldBack = stamped && moment.isBefore(to.instant()) && isHeldBack(clock);
    return new PeriodPlan(
        period,
        clock.isBefore(to.instant()),
        from,
        to,
        complete,
        heldBack ? heldBackBy : null,
        wholeTable,
        last,
        PeriodPlan.ShardChanges.NONE,
        null);
  }

  public boolean isHeldBack(Instant clock) {
    return moment.isBefore(clock.minus(USUAL_TRANSACTION));
  }

  private TableWatermark atMost(Instant limit, @Nullable String cause) {
    return limit.isBefore(moment) ? new TableWatermark(limit, cause) : this;
  }

  // A replica that has lost its source reports no delay, so only a stamp that it holds is proof.
  private static Instant applied(Shard shard, Watermark watermark, @Nullable Instant known) {
    Zone zone = shard.checks().zone();
    Instant newest =
        shard
            .stamps()
            .newest(Selection.all(shard.relation()), zone.from(zone.show(watermark.clock())));
    return known != null && known.isAfter(newest) ? known : newest;
  }

  private TableWatermark beforeUncommitted(
      Shard shard, List<String> writers, @Nullable Instant known, Instant end) throws IOException {
    Instant to = Watermark.earlier(moment, end);

    // The run that made the latest snapshot saw every write that was stamped before its watermark.
    Instant from = requireNonNullElse(known, Watermarks.FIRST_STAMP);
    if (!from.isBefore(to)) {
      return this;
    }
    Zone zone = shard.checks().zone();
    return shard
        .stamps()
        .earliestUncommitted(
            shard.selection(),
            shard.mapping().columns(),
            zone.from(zone.show(from)),
            new Zone.Moment(to, zone.show(to).toLocalDateTime()))
        .map(
            stamp ->
                atMost(stamp, String.join(" or ", writers.subList(0, Math.min(3, writers.size())))))
        .orElse(this);
  }
}
