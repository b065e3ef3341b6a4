package dev.ladle.pipeline.verify;

import static java.util.Objects.requireNonNull;

import dev.ladle.pipeline.source.AuditRequest;
import dev.ladle.tables.manifest.Audit;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;

/**
 * The buckets that one night compares: from where the last turn ended, through the shards in the
 * order of their names.
 *
 * @param audit the table's turns once this one is done
 */
record AuditTurn(List<ShardBuckets> shards, Audit audit) {
  static AuditTurn of(List<ShardBuckets> all, AuditRequest request, long rows) {
    Order order =
        new Order(all.stream().sorted(Comparator.comparing(each -> each.shard().id())).toList());
    long share = request.share().of(rows);
    Audit.Place resumeAt = request.before().last().map(Audit.Turn::next).orElse(null);
    OptionalInt known =
        resumeAt == null || share >= rows ? OptionalInt.of(0) : order.numberOf(resumeAt);
    int start = known.orElse(0);

    Map<String, ShardBuckets> slices = new HashMap<>();
    Audit.Place next = null;
    double left = share >= rows ? Double.POSITIVE_INFINITY : share;
    double taken = 0;
    int offset = 0;
    for (ShardBuckets shard : order.shards) {
      int count = shard.buckets().count();
      int from = Math.max(0, Math.min(count, start - offset));
      double perBucket = (double) shard.rows() / count;
      // The bucket that holds the last turn's end was partly done then, and does not count.
      int overlap = from > 0 && from < count && !shard.startOf(from).equals(resumeAt) ? 1 : 0;
      int to =
          left <= 0 ? from : (int) Math.min(count, from + overlap + Math.ceil(left / perBucket));
      slices.put(shard.shard().id(), shard.slice(from, to));
      next = next == null && to < count ? shard.startOf(to) : next;
      left -= (to - from - overlap) * perBucket;
      taken += (to - from - overlap) * perBucket;
      offset += count;
    }

    Audit.Place end = next;
    int reached = end == null ? offset : order.numberOf(end).orElseThrow();
    Audit before = known.isEmpty() || share >= rows ? Audit.NONE : request.before();
    return new AuditTurn(
        all.stream().map(shard -> requireNonNull(slices.get(shard.shard().id()))).toList(),
        before.after(
            request.turn(Math.round(taken), end),
            place -> place.equals(end) || order.numberOf(place).orElse(reached) < reached));
  }

  /** Numbers the buckets of all shards in a row. */
  private record Order(List<ShardBuckets> shards) {
    /** A shard that is gone gives way to the next. */
    OptionalInt numberOf(Audit.Place place) {
      int offset = 0;
      for (ShardBuckets shard : shards) {
        int order = shard.shard().id().compareTo(place.shard());
        if (order >= 0) {
          OptionalInt own = order == 0 ? shard.holding(place) : OptionalInt.of(0);
          return own.isEmpty() ? own : OptionalInt.of(offset + own.getAsInt());
        }
        offset += shard.buckets().count();
      }
      return OptionalInt.of(offset);
    }
  }
}
