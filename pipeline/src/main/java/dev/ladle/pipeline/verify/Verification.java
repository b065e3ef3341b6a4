package dev.ladle.pipeline.verify;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * How a snapshot compares with the source.
 *
 * @param rows the snapshot's rows, without past versions
 * @param fetched the rows that had to be read from the source
 * @param differentColumns in how many rows each column differs
 * @param skippedColumns why each column that was not compared was not
 */
public record Verification(
    long rows,
    long missing,
    long extra,
    long different,
    Pending pending,
    long fetched,
    Map<String, Long> differentColumns,
    Map<String, String> skippedColumns,
    List<Sample> samples) {
  private static final int MOST_SAMPLES = 30;

  /**
   * Rows that differ for a known reason.
   *
   * @param changed stamped after the snapshot's window, or not at all, so the next night reads them
   * @param kept gone from the source, and kept by the delete policy
   * @param marked gone from the source, and marked so
   */
  public record Pending(long changed, long kept, long marked) {
    public long total() {
      return changed + kept + marked;
    }
  }

  /** One row. {@code kind} is missing, extra or different. */
  public record Sample(String kind, String key, List<String> columns) {}

  public boolean differs() {
    return missing + extra + different > 0;
  }

  /** A sample is read under its partition's masks, and may show what is masked since. */
  public Verification withoutSamples() {
    return new Verification(
        rows,
        missing,
        extra,
        different,
        pending,
        fetched,
        differentColumns,
        skippedColumns,
        List.of());
  }

  Verification plusMissing(long more) {
    return new Verification(
        rows,
        missing + more,
        extra,
        different,
        pending,
        fetched,
        differentColumns,
        skippedColumns,
        samples);
  }

  /** Adds the outcome for another partition of the same table. */
  public Verification plus(Verification other) {
    Map<String, Long> columns = new LinkedHashMap<>(differentColumns);
    other.differentColumns.forEach((column, count) -> columns.merge(column, count, Long::sum));
    Map<String, String> skipped = new LinkedHashMap<>(skippedColumns);
    skipped.putAll(other.skippedColumns);
    return new Verification(
        rows + other.rows,
        missing + other.missing,
        extra + other.extra,
        different + other.different,
        new Pending(
            pending.changed + other.pending.changed,
            pending.kept + other.pending.kept,
            pending.marked + other.pending.marked),
        fetched + other.fetched,
        columns,
        skipped,
        Stream.concat(samples.stream(), other.samples.stream()).limit(MOST_SAMPLES).toList());
  }
}
