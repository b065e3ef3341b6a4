package dev.ladle.sync;

import dev.ladle.mysql.Relation;
import dev.ladle.mysql.Sql;
import dev.ladle.mysql.Zone;
import dev.ladle.run.Reporter;
import dev.ladle.run.Words;
import dev.ladle.table.Shard;
import dev.ladle.table.SourceTable;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** Tells of what in a table makes its copy slow or less sure. */
final class SourceWarnings {
  private static final Duration FAR_AHEAD = Duration.ofDays(1);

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
    if (!first.checks().isEmpty()) {
      plan.table()
          .shards()
          .forEach(shard -> shard.checks().warnIfUnindexed(shard.relation(), reporter));
      reportStamps(plan.table(), clock, reporter);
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
