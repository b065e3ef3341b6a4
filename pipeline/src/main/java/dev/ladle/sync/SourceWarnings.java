package dev.ladle.sync;

import dev.ladle.extract.CheckColumns;
import dev.ladle.mysql.Relation;
import dev.ladle.mysql.SourceColumn;
import dev.ladle.mysql.Sql;
import dev.ladle.mysql.Zone;
import dev.ladle.run.Reporter;
import dev.ladle.run.Words;
import dev.ladle.table.Shard;
import dev.ladle.table.SourceTable;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;

/** Tells of what in a table makes its copy slow or less sure. */
final class SourceWarnings {
  private static final Duration FAR_AHEAD = Duration.ofDays(1);

  private static final Instant LONG_AGO = Instant.parse("1980-01-01T00:00:00Z");

  private SourceWarnings() {}

  static void report(SyncPlan plan, Instant clock, Reporter reporter) {
    Shard first = plan.table().first();
    List<String> key = Relation.names(first.key());
    if (!first.relation().isUnique(key)) {
      reporter.warning(
          "No unique index on NOT NULL columns backs the key ("
              + String.join(", ", key)
              + "). Two rows that share it will stop the run.");
    }
    List<String> splitBy = plan.request().reading().splitBy();
    if (!splitBy.isEmpty()
        && !plan.splitBy(first).equals(first.relation().require(splitBy, "--split-by"))) {
      reporter.warning(
          "Splitting by the key instead of "
              + String.join(", ", splitBy)
              + ": a row whose value changed during the read could be lost. --split-by holds"
              + " together with --consistent.");
    }
    Night last = plan.nights().get(plan.nights().size() - 1);
    if (last.heldBackBy() != null) {
      reporter.notice(
          "The snapshot will be complete only up to "
              + plan.table().zone().show(last.completeUntil())
              + ", because of "
              + last.heldBackBy()
              + ". The next run reads from there.");
    }
    if (!first.checks().isEmpty()) {
      plan.table()
          .shards()
          .forEach(shard -> shard.checks().warnIfUnindexed(shard.relation(), reporter));
      reportStamps(plan.table(), clock, reporter);
      reportUnit(plan.table(), clock, reporter);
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
              .map(shard -> alone.newest(shard.database(), shard.relation(), now))
              .max(Comparator.naturalOrder())
              .orElseThrow();
      if (newest.isAfter(Instant.EPOCH) && newest.isBefore(LONG_AGO)) {
        reporter.warning(
            "The newest stamp in "
                + column.name()
                + " stands for "
                + newest
                + ", so no night will find a change by it. Correct --check-unit or --check-column,"
                + " and run with --full.");
      }
    }
  }

  private static void reportStamps(SourceTable table, Instant clock, Reporter reporter) {
    Zone.Moment farAhead = table.zone().from(table.zone().show(clock.plus(FAR_AHEAD)));
    long unstamped = 0;
    long future = 0;
    for (Shard shard : table.shards()) {
      Sql none = shard.checks().unstamped();
      Sql query =
          shard
              .selection()
              .and(none.or(shard.checks().between(farAhead, null)))
              .select(Sql.of("COUNT(*), COALESCE(SUM(").then(none).then("), 0)"));
      List<Long> counts =
          shard.database().one(query, row -> List.of(row.getLong(1), row.getLong(2)));
      unstamped += counts.get(1);
      future += counts.get(0) - counts.get(1);
    }
    String columns = String.join(", ", table.source().checkColumns());
    if (unstamped > 0) {
      reporter.warning(
          "Reading "
              + Words.count(unstamped, "row")
              + " with NULL or zero in "
              + columns
              + ", as every night. If another column says when they were made, add it as a second"
              + " --check-column.");
    }
    if (future > 0) {
      reporter.warning(
          "Found "
              + Words.count(future, "row")
              + " stamped over a day in the future in "
              + columns
              + ". No window holds them until then: correct the stamps, check --check-unit, or run"
              + " with --full.");
    }
  }
}
