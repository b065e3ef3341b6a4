package dev.ladle.pipeline.feed.append;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.ladle.extractor.schema.Selection;
import dev.ladle.pipeline.feed.ChangeFeed;
import dev.ladle.pipeline.feed.PeriodPlan;
import dev.ladle.pipeline.feed.Timing;
import dev.ladle.pipeline.source.LatestSnapshot;
import dev.ladle.pipeline.source.Shard;
import dev.ladle.tables.PeriodPartition;
import dev.ladle.tables.manifest.Provenance;
import java.io.IOException;
import java.math.BigInteger;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Decides which values of a growing id a period covers. {@code restarted} are the shards that count
 * anew.
 */
record IdRanges(ChangeFeed.Request reading, List<String> restarted) {
  /** Returns them by shard, or null if the period goes by time. */
  @Nullable Map<String, Provenance.IdRange> of(PeriodPlan period) throws IOException {
    if (reading.table().first().counter() == null || period.when().isUnstamped()) {
      return null;
    }
    Timing timing = reading.timing();
    LatestSnapshot latest = LatestSnapshot.of(reading.snapshots());
    PeriodPartition place = reading.snapshots().periods().get(period.when());
    Map<String, Provenance.IdRange> own =
        place == null
            ? null
            : reading
                .snapshots()
                .table()
                .read(place)
                .map(found -> found.provenance().ids())
                .orElse(null);
    if (own != null
        && !(period.last()
            && timing.first() == null
            && (requireNonNull(latest).isOpen() || timing.force() || timing.full()))) {
      return own;
    }
    Map<String, Provenance.IdRange> before =
        own != null
            ? own
            : latest == null
                ? Map.of()
                : requireNonNullElse(latest.published().provenance().ids(), Map.of());
    Map<String, Provenance.IdRange> ids = new TreeMap<>();
    // A shard that is away for now keeps its place.
    before.forEach(
        (shard, range) ->
            ids.put(
                shard, own != null ? range : new Provenance.IdRange(range.upTo(), range.upTo())));

    for (Shard shard : reading.table().shards()) {
      Provenance.IdRange known = ids.getOrDefault(shard.id(), new Provenance.IdRange(null, null));
      String greatest =
          shard
              .database()
              .watermarks()
              .counter(requireNonNull(shard.counter()))
              .greatest(Selection.all(shard.relation()))
              .orElse(null);
      boolean fellBack =
          greatest == null
              || (known.upTo() != null
                  && new BigInteger(greatest).compareTo(new BigInteger(known.upTo())) < 0);
      ids.put(
          shard.id(),
          restarted.contains(shard.id())
              ? new Provenance.IdRange(null, greatest)
              : fellBack ? known : new Provenance.IdRange(known.after(), greatest));
    }
    return ids;
  }
}
