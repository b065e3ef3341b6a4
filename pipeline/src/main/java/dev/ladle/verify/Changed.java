package dev.ladle.verify;

import dev.ladle.extract.CheckColumns;
import dev.ladle.mysql.Horizon;
import dev.ladle.mysql.Sql;
import dev.ladle.mysql.Zone;
import dev.ladle.partition.Manifest;
import dev.ladle.table.Shard;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Says which rows have changed since a snapshot's window: those that the next night will read. */
record Changed(@Nullable OffsetDateTime since) {
  // No night reads a stamp from the far future, so such a row must be right already.
  private static final Duration NEAR_FUTURE = Duration.ofDays(1);

  static Changed after(@Nullable Manifest manifest, Duration lookback) {
    return new Changed(
        Optional.ofNullable(manifest)
            .flatMap(found -> found.provenance().completeUntil())
            .map(moment -> moment.minus(lookback))
            .orElse(null));
  }

  /** {@link Sql#FALSE} where nothing can tell. */
  Sql in(Shard shard) {
    CheckColumns checks = shard.checks();
    if (since == null || checks.isEmpty()) {
      return Sql.FALSE;
    }
    Zone zone = checks.zone();
    Instant until = Horizon.clock(shard.database()).plus(NEAR_FUTURE);
    return checks.between(zone.from(since), zone.from(zone.show(until))).or(checks.unstamped());
  }
}
