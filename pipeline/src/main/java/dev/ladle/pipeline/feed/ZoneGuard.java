package dev.ladle.pipeline.feed;

import dev.ladle.extractor.schema.CheckColumns;
import dev.ladle.extractor.schema.Zone;
import dev.ladle.extractor.source.Watermark;
import dev.ladle.pipeline.source.SourceTable;
import dev.ladle.tables.manifest.Provenance;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Comparator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Guards against a program that writes its stamps in a zone behind the table's. Its next row can be
 * stamped before the watermark, but not before the newest stamp. A quiet table looks the same, so a
 * night reads back to that stamp only if rows have appeared since.
 */
public record ZoneGuard(SourceTable table, Duration lookback) {
  private static final ZoneOffset FURTHEST_WEST = ZoneOffset.ofHours(-12);

  /** Returns how far a stamp that is written at this moment can lie before it. */
  public Duration greatestLag(Instant moment) {
    return table.first().checks().columns().stream().allMatch(CheckColumns::holdsInstants)
        ? Duration.ZERO
        : Duration.ofSeconds(
            table.zone().show(moment).getOffset().getTotalSeconds()
                - FURTHEST_WEST.getTotalSeconds());
  }

  /** Returns the earliest stamp that a change after the watermark can get. */
  public Instant earliestNext(Instant clock, Instant watermark) {
    Instant floor = clock.minus(greatestLag(clock));
    Instant newest = newest(clock).min(Comparator.naturalOrder()).orElse(clock);
    return (newest.isBefore(floor) ? floor : newest).minus(Duration.between(watermark, clock));
  }

  /** Is called before the period is read. */
  public Provenance.@Nullable NewestStamps note(Instant earliestNext, Instant completeUntil) {
    return !earliestNext.isBefore(completeUntil)
        ? null
        : new Provenance.NewestStamps(
            table.zone().show(earliestNext), count(earliestNext, completeUntil));
  }

  /** Returns from where the next window must really start. */
  public Instant resumeAt(Provenance.@Nullable NewestStamps noted, Instant completeUntil) {
    if (noted == null) {
      return completeUntil;
    }
    Instant at = table.zone().from(noted.at()).instant();
    return newest(completeUntil.minus(lookback)).anyMatch(at::isBefore)
            || count(at, completeUntil) != noted.rows()
        ? Watermark.earlier(at, completeUntil)
        : completeUntil;
  }

  /** Returns it for each shard's columns that name no zone. */
  private Stream<Instant> newest(Instant limit) {
    return table.shards().stream()
        .flatMap(
            shard ->
                shard.checks().columns().stream()
                    .filter(column -> !CheckColumns.holdsInstants(column))
                    .map(
                        column ->
                            shard
                                .database()
                                .watermarks()
                                .stamps(shard.checks().only(column))
                                .newest(shard.selection(), moment(limit))));
  }

  /** The next window holds the later rows in any case. */
  private long count(Instant from, Instant completeUntil) {
    return table.shards().stream()
        .mapToLong(
            shard ->
                shard
                    .database()
                    .metadata()
                    .count(
                        shard
                            .selection()
                            .and(
                                shard
                                    .stamps()
                                    .between(
                                        moment(from.minus(lookback)),
                                        moment(completeUntil.minus(lookback))))))
        .sum();
  }

  private Zone.Moment moment(Instant instant) {
    return table.zone().from(table.zone().show(instant));
  }
}
