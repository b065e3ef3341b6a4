package dev.ladle.extractor.split;

import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Words;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.SourceType;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.source.ReadPlan;
import java.math.BigInteger;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Decides how many splits and files a read gets.
 *
 * @param maxRowsPerSecond 0 for no limit
 */
public record SplitSizes(int readers, long maxRowsPerSecond) {
  public static final int MAX_SPLITS = 100_000;
  // A split holds off an ALTER, and every write queued behind that, for as long as it runs.

  private static final long SPLIT_BYTES = 64 << 20;
  private static final long THROTTLED_SPLIT_SECONDS = 2;
  private static final long TASK_BYTES = 256 << 20;
  private static final long WORTHWHILE_ROWS = 10_000;

  /** With no index, every split scans the whole table, so each reader gets just one. */
  public int splits(Relation relation, long rows, boolean indexed, ReadPlan.FileCount files) {
    long toBeShort = rows / rowsInShortRead(relation);
    long wanted = indexed ? Math.max(readers == 1 ? 1 : 2L * readers, toBeShort) : readers;
    long even = (wanted + 2L * readers - 1) / (2L * readers) * 2 * readers;
    return (int)
        Math.min(
            Math.min(wanted > 2L * readers ? even : wanted, MAX_SPLITS),
            Math.max(
                rows / (files == ReadPlan.FileCount.BY_READER ? 1 : WORTHWHILE_ROWS), toBeShort));
  }

  private long rowsInShortRead(Relation relation) {
    long byBytes = SPLIT_BYTES / relation.rowBytes();
    return Math.max(
        1,
        maxRowsPerSecond == 0
            ? byBytes
            : Math.min(
                byBytes, Math.min(byBytes, maxRowsPerSecond / readers) * THROTTLED_SPLIT_SECONDS));
  }

  public ReadPlan share(List<Sql> splits, Relation relation, long rows, ReadPlan.FileCount files) {
    long tasks =
        files == ReadPlan.FileCount.BY_READER
            ? readers
            : Math.max(2L * readers, rows * relation.rowBytes() / TASK_BYTES);
    return new ReadPlan(ReadPlan.share(splits, tasks), rows);
  }

  /**
   * Cuts the integers between two ends evenly. It returns empty if there are too many gaps for
   * that.
   */
  public static Optional<List<List<String>>> evenCuts(List<BigInteger> ends, long rows, int parts) {
    BigInteger span = ends.get(1).subtract(ends.get(0)).add(BigInteger.ONE);
    if (span.compareTo(BigInteger.valueOf(2 * rows)) > 0) {
      return Optional.empty();
    }
    return Optional.of(
        IntStream.range(1, parts)
            .mapToObj(
                part -> span.multiply(BigInteger.valueOf(part)).divide(BigInteger.valueOf(parts)))
            .filter(offset -> offset.signum() > 0)
            .distinct()
            .map(offset -> List.of(ends.get(0).add(offset).toString()))
            .toList());
  }

  public static void checkTakesLimit(SourceColumn by) {
    if (!by.type().isDate() && by.type().family() != SourceType.Family.INTEGER) {
      throw new LadleException(
          "--split-limit needs an integer or a date to split by, and %s is %s. Leave it out.",
          by.name(), by.type());
    }
  }

  /** Returns the cuts that Sqoop's {@code --split-limit} asks for between two ends. */
  public Stream<BigInteger> cutsWithin(long limit, List<BigInteger> ends, SourceColumn by) {
    BigInteger span = ends.get(1).subtract(ends.get(0));
    BigInteger width =
        BigInteger.valueOf(limit).min(span.divide(BigInteger.valueOf(readers)).add(BigInteger.ONE));
    if (span.divide(width).compareTo(BigInteger.valueOf(MAX_SPLITS)) >= 0) {
      throw new LadleException(
          "--split-limit %s would make over %s splits of %s. Raise it, or leave it out.",
          limit, Words.number(MAX_SPLITS), by.name());
    }
    return IntStream.rangeClosed(1, span.divide(width).intValueExact())
        .mapToObj(i -> ends.get(0).add(width.multiply(BigInteger.valueOf(i))));
  }
}
