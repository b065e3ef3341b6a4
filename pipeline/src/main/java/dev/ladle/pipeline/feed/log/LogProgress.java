package dev.ladle.pipeline.feed.log;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.model.Consistency;
import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Warning;
import dev.ladle.extractor.source.Watermark;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.pipeline.feed.ChangeSet;
import dev.ladle.pipeline.feed.PeriodPlan;
import dev.ladle.pipeline.feed.Position;
import dev.ladle.pipeline.source.Shard;
import dev.ladle.pipeline.source.SourceTable;
import dev.ladle.tables.manifest.LogState;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Where in the log a run's periods stand, and whether they are exact. */
final class LogProgress {
  private final SourceTable table;
  private final Reporter reporter;
  private @Nullable LogState state;
  private @Nullable String droppedShard;
  private @Nullable SyncPeriod skipped;

  LogProgress(SourceTable table, Reporter reporter) {
    this.table = table;
    this.reporter = reporter;
  }

  void startAt(@Nullable LogState stored) {
    state = stored;
  }

  void noteDropped(String shard) {
    droppedShard = shard;
  }

  /** Notes a period whose logged changes are not applied, though its deleted rows stay. */
  void noteSkipped(SyncPeriod period) {
    skipped = period;
  }

  Optional<LogState.Entry> entryOf(Shard shard) {
    return state == null ? Optional.empty() : state.entryOf(shard.id());
  }

  /**
   * Returns the columns that the table gained after the position, which an earlier run may have
   * stored as NULL.
   */
  List<String> unfilled() {
    return state == null
        ? List.of()
        : state.entries().stream()
            .flatMap(
                entry ->
                    table.schema().names().stream()
                        .filter(
                            name ->
                                !table.source().choices().added().containsKey(name)
                                    && !name.equals(table.source().shardColumn())
                                    && entry.table().columns().stream()
                                        .noneMatch(
                                            column ->
                                                column
                                                    .name()
                                                    .equalsIgnoreCase(
                                                        table
                                                            .source()
                                                            .choices()
                                                            .sourceName(name)))))
            .distinct()
            .toList();
  }

  /** Notes where the period's snapshot will stand, which is where the next one starts. */
  void reach(List<LogRange> ranges, PeriodPlan period, Optional<Duration> retention) {
    LogRange inexact =
        ranges.stream().filter(range -> range.notExact() != null).findFirst().orElse(null);
    // When a shard went is unknown, so that counts against every period of this run.
    String notExact =
        inexact != null
            ? inexact.notExact()
            : droppedShard != null
                ? "the shard " + droppedShard + " is gone, and its last changes with it"
                : period.when().equals(skipped)
                    ? "the table was read again, so a row that was deleted in that period may lack"
                        + " its last state"
                    : null;
    Instant oldest =
        ranges.stream()
            .map(range -> range.cut().position().at())
            .min(Comparator.naturalOrder())
            .orElseThrow();
    state =
        LogState.of(
            ranges.stream().map(LogRange::entry).toList(),
            notExact,
            retention.map(oldest::plus).orElse(null));
    if (notExact != null) {
      Instant heldAt = inexact == null ? period.to().instant() : inexact.cut().position().at();
      reporter.warning(
          Warning.NOT_EXACT,
          "The snapshot of %s is not exact, because %s.%s",
          period.when(),
          notExact,
          heldAt.equals(period.to().instant())
              ? ""
              : " It holds the table as of "
                  + table.zone().show(heldAt)
                  + ", and no change is lost.");
    }
  }

  ChangeSet changeSet(Dataset rows, long invalidDates, PeriodPlan period) {
    List<LogState.Entry> entries = requireNonNull(state).entries();
    return new ChangeSet(
        rows,
        List.of(),
        0,
        invalidDates,
        entries.stream().anyMatch(LogState.Entry::needsReload)
            ? Consistency.PER_SPLIT
            : Consistency.ONE_MOMENT,
        new Position.Log(
            entries.stream()
                .map(entry -> entry.position().at())
                .reduce(period.completeUntil(), Watermark::earlier),
            requireNonNull(state)));
  }
}
