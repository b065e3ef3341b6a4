package dev.ladle.pipeline.verify;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.Key;
import dev.ladle.common.rows.ValuePrinter;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.source.Buckets;
import dev.ladle.merger.sort.KeyRange;
import dev.ladle.pipeline.source.Shard;
import dev.ladle.tables.manifest.Audit;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One shard's buckets, and those from {@code from} up to {@code to} that a comparison covers.
 *
 * @param cuts the full key of a stored row at each border; null unless the buckets are ranges
 * @param leading how many of the shard's key columns make a border
 * @param rows how many are stored
 */
record ShardBuckets(
    Shard shard,
    Hashing hashing,
    Buckets buckets,
    @Nullable Batch cuts,
    int leading,
    long rows,
    int from,
    int to) {
  private static final String BY_KEY = "key";
  private static final String BY_HASH = "hash";

  ShardBuckets slice(int first, int end) {
    return new ShardBuckets(
        shard,
        hashing,
        first == end ? buckets : buckets.slice(first, end),
        cuts,
        leading,
        rows,
        first,
        end);
  }

  BitSet covered() {
    BitSet covered = new BitSet();
    covered.set(from, to);
    return covered;
  }

  /** Returns stored keys that lie around the covered buckets. */
  KeyRange around() {
    // A border's own row may not be the first with its leading columns.
    return cuts == null
        ? KeyRange.ALL
        : new KeyRange(
            from < 2 ? null : cuts.copy(from - 2, from - 1),
            to > cuts.size() || to == 0 ? null : cuts.copy(to - 1, to));
  }

  /** Returns where a bucket starts, in a form that outlasts these buckets. */
  Audit.Place startOf(int bucket) {
    return cuts == null
        ? new Audit.Place(
            shard.id(),
            BY_HASH,
            List.of(Integer.toString(bucket), Integer.toString(buckets.count())))
        : new Audit.Place(shard.id(), BY_KEY, bucket == 0 ? List.of() : border(bucket - 1));
  }

  private List<String> border(int cut) {
    Batch keys = requireNonNull(cuts);
    return ValuePrinter.showAll(
        new Key(keys.schema(), Relation.names(shard.key().subList(0, leading))).of(keys), cut);
  }

  /**
   * Returns the bucket that holds a place, or empty if the table was then divided in another way.
   */
  OptionalInt holding(Audit.Place place) {
    List<String> values = place.values();
    if (values.isEmpty() || (place.by().equals(BY_HASH) && values.get(0).equals("0"))) {
      return OptionalInt.of(0);
    }
    if (cuts == null) {
      return place.by().equals(BY_HASH) && values.get(1).equals(Integer.toString(buckets.count()))
          ? OptionalInt.of(Integer.parseInt(values.get(0)))
          : OptionalInt.empty();
    }
    return !place.by().equals(BY_KEY) || values.size() != leading
        ? OptionalInt.empty()
        : OptionalInt.of(
            (int)
                IntStream.range(0, cuts.size())
                    .takeWhile(cut -> Arrays.compare(numbers(border(cut)), numbers(values)) <= 0)
                    .count());
  }

  private static BigDecimal[] numbers(List<String> values) {
    return values.stream().map(BigDecimal::new).toArray(BigDecimal[]::new);
  }
}
