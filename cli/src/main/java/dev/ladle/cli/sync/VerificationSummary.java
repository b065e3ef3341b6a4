package dev.ladle.cli.sync;

import static java.util.stream.Collectors.joining;

import dev.ladle.common.run.Words;
import dev.ladle.pipeline.verify.Verification;
import dev.ladle.tables.Partition;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/**
 * How a snapshot compares with the source. The names of the components are JSON fields that scripts
 * read.
 *
 * @param pending the sum of {@code changed}, {@code kept} and {@code marked}
 */
record VerificationSummary(
    String snapshot,
    boolean differs,
    long rows,
    long missing,
    long extra,
    long different,
    long pending,
    long changed,
    long kept,
    long marked,
    long fetched,
    Map<String, Long> differentColumns,
    Map<String, String> skippedColumns,
    List<Sample> samples,
    double seconds) {
  /** One row that differs. */
  record Sample(String kind, String key, List<String> columns) {}

  static VerificationSummary of(Partition snapshot, Verification found, Duration took) {
    Verification.Pending pending = found.pending();
    return new VerificationSummary(
        snapshot.location().toString(),
        found.differs(),
        found.rows(),
        found.missing(),
        found.extra(),
        found.different(),
        pending.total(),
        pending.changed(),
        pending.kept(),
        pending.marked(),
        found.fetched(),
        found.differentColumns(),
        found.skippedColumns(),
        found.samples().stream()
            .map(row -> new Sample(row.kind(), row.key(), row.columns()))
            .toList(),
        took.toMillis() / 1000.0);
  }

  List<String> lines() {
    List<String> lines = new ArrayList<>();
    lines.add(
        String.format(
            Locale.ROOT,
            "verified %s in %.1f s: %s",
            Words.count(rows, "row"),
            seconds,
            differs
                ? counted(missing, "missing", extra, "extra", different, "different")
                : "no differences"));
    samples.forEach(
        row ->
            lines.add(
                String.format(
                    Locale.ROOT,
                    "  %-10s%s%s",
                    row.kind,
                    row.key,
                    row.columns.isEmpty() ? "" : " in " + String.join(", ", row.columns))));
    if (samples.size() < missing + extra + different) {
      lines.add(
          samples.isEmpty()
              ? "  ...       their keys are not known"
              : "  ...       and "
                  + Words.number(missing + extra + different - samples.size())
                  + " more");
      differentColumns.forEach(
          (column, count) ->
              lines.add("  column    " + column + " differs in " + Words.count(count, "row")));
    }
    if (pending > 0) {
      lines.add(
          "  pending   "
              + counted(
                  changed,
                  "changed since the snapshot",
                  kept,
                  "gone from the source and kept",
                  marked,
                  "marked as gone"));
    }
    skippedColumns.forEach((column, why) -> lines.add("  skipped   column " + column + ", " + why));
    return lines;
  }

  private static String counted(
      long first, String firstName, long second, String secondName, long third, String thirdName) {
    return Stream.of(
            Map.entry(first, firstName), Map.entry(second, secondName), Map.entry(third, thirdName))
        .filter(count -> count.getKey() > 0)
        .map(count -> Words.number(count.getKey()) + " " + count.getValue())
        .collect(joining(", "));
  }
}
