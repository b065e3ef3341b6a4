package dev.ladle.pipeline.feed.window;

import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Warning;
import dev.ladle.common.run.Words;
import dev.ladle.extractor.schema.CheckColumns;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.Zone;
import dev.ladle.extractor.source.Watermarks;
import dev.ladle.pipeline.feed.ChangeFeed;
import dev.ladle.pipeline.feed.PeriodPlan;
import dev.ladle.pipeline.source.Shard;
import dev.ladle.pipeline.source.SourceServer;
import dev.ladle.pipeline.source.SourceTable;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;

/** Tells of what in a table makes its copy slow or less sure. */
final class SourceWarnings {
  static final Duration FAR_AHEAD = Duration.ofDays(1);

  private static final Instant LONG_AGO = Instant.parse("1980-01-01T00:00:00Z");

  private SourceWarnings() {}

  static void report(ChangeFeed.Request request, PeriodPlan last) throws IOException {
    SourceTable table = request.table();
    Reporter reporter = request.context().reporter();
    Instant clock = SourceServer.clock(request.servers());
    Shard first = table.first();
    List<String> key = Relation.names(first.key());
    if (!key.isEmpty() && !first.relation().isUnique(key)) {
      reporter.warning(
          Warning.KEY_NOT_UNIQUE,
          "No unique index on NOT NULL columns backs the key ("
              + String.join(", ", key)
              + "). Two rows that share it will stop the run.");
    }
    List<String> splitBy = request.reading().splitBy();
    if (!splitBy.isEmpty()
        && !first
            .splitBy(request.reading())
            .equals(first.relation().require(splitBy, "--split-by"))) {
      reporter.warning(
          Warning.SPLIT_COLUMN,
          "Splitting by the key instead of "
              + String.join(", ", splitBy)
              + ": a row whose value changed during the read could be lost. --split-by holds"
              + " together with --consistent.");
    }

    if (last.heldBackBy() != null) {
      reporter.notice(
          "The snapshot will be complete only up to %s, because of %s. The next run reads from"
              + " there.",
          table.zone().show(last.completeUntil()), last.heldBackBy());
    }
    if (!first.checks().isEmpty()) {
      table.shards().forEach(shard -> shard.stamps().warnIfUnindexed(shard.relation(), reporter));
      if (request.snapshots().isEmpty()) {
        first.stamps().warnIfZoneIsAssumed(reporter);
      }
      reportStamps(table, clock, reporter);
      reportUnit(table, clock, reporter);
    }
  }

  // Seconds taken for milliseconds, a date as digits and a version number all fall in the 1970s.
  private static void reportUnit(SourceTable table, Instant clock, Reporter reporter) {
    CheckColumns checks = table.first().checks();
    Zone.Moment now = table.zone().from(table.zone().show(clock));
    for (SourceColumn column : checks.columns()) {
      if (column.type().isDate()) {
        continue;
      }
      CheckColumns alone = checks.only(column);
      Instant newest =
          table.shards().stream()
              .map(
                  shard ->
                      shard
                          .database()
                          .watermarks()
                          .stamps(alone)
                          .newest(Selection.all(shard.relation()), now))
              .max(Comparator.naturalOrder())
              .orElseThrow();
      if (newest.isAfter(Instant.EPOCH) && newest.isBefore(LONG_AGO)) {
        reporter.warning(
            Warning.CHECK_UNIT,
            "The newest stamp in %s stands for %s, so no night will find a change by it. Correct"
                + " --check-unit or --check-column, and run with --full.",
            column.name(),
            newest);
      }
    }
  }

  private static void reportStamps(SourceTable table, Instant clock, Reporter reporter) {
    Zone.Moment farAhead = table.zone().from(table.zone().show(clock.plus(FAR_AHEAD)));
    long unstamped = 0;
    long future = 0;
    for (Shard shard : table.shards()) {
      Watermarks.Outliers counts = shard.stamps().countOutliers(shard.selection(), farAhead);
      unstamped += counts.unstamped();
      future += counts.future();
    }
    String columns = String.join(", ", table.source().checkColumns());
    if (unstamped > 0) {
      reporter.warning(
          Warning.UNSTAMPED_ROWS,
          "Reading %s with NULL or zero in %s, as every night. If another column says when they"
              + " were made, add it as a second --check-column.",
          Words.count(unstamped, "row"),
          columns);
    }
    if (future > 0) {
      reporter.warning(
          Warning.FUTURE_STAMPS,
          "Reading %s stamped over a day in the future in %s, as every night. Correct the stamps,"
              + " or check --check-unit.",
          Words.count(future, "row"),
          columns);
    }
  }
}
