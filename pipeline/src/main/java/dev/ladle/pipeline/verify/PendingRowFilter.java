package dev.ladle.pipeline.verify;

import dev.ladle.extractor.schema.CheckColumns;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.schema.Zone;
import dev.ladle.pipeline.source.Shard;
import dev.ladle.tables.manifest.Manifest;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import org.jspecify.annotations.Nullable;

/** Says which rows have changed since a snapshot's window: those that the next night will read. */
record PendingRowFilter(@Nullable OffsetDateTime since) {
  // No night reads a stamp from the far future, so such a row must be right already.
  private static final Duration NEAR_FUTURE = Duration.ofDays(1);

  static PendingRowFilter after(Manifest manifest, Duration lookback) {
    return new PendingRowFilter(
        manifest.provenance().completeUntil().map(moment -> moment.minus(lookback)).orElse(null));
  }

  /** Returns {@link Sql#FALSE} if the table has no stamps to go by. */
  Sql in(Shard shard) {
    CheckColumns checks = shard.checks();
    if (since == null || checks.isEmpty()) {
      return Sql.FALSE;
    }
    Zone zone = checks.zone();
    Instant until = shard.database().watermarks().clock().plus(NEAR_FUTURE);
    return shard
        .stamps()
        .between(zone.from(since), zone.from(zone.show(until)))
        .or(shard.stamps().unstamped());
  }
}
