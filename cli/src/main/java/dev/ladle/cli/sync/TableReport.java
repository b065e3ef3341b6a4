package dev.ladle.cli.sync;

import static java.util.Objects.requireNonNull;

import dev.ladle.cli.command.PartitionSummary;
import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.run.Words;
import dev.ladle.common.storage.Location;
import dev.ladle.pipeline.advice.Choice;
import dev.ladle.pipeline.feed.PeriodPlan;
import dev.ladle.pipeline.plan.Gates;
import dev.ladle.pipeline.plan.Plan;
import dev.ladle.pipeline.plan.SyncRequest;
import dev.ladle.pipeline.plan.TableChange;
import dev.ladle.pipeline.run.DryRun;
import dev.ladle.pipeline.run.PeriodResult;
import dev.ladle.tables.Partition;
import dev.ladle.tables.manifest.ColumnChoices;
import dev.ladle.tables.manifest.Provenance;
import dev.ladle.tables.manifest.SyncMode;
import java.time.Clock;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What happened to one table. The names of the records' components are JSON fields. */
final class TableReport {
  /** A day that was published. */
  record DaySummary(
      String dt,
      boolean open,
      boolean fullRead,
      @Nullable String windowFrom,
      @Nullable String windowTo,
      @Nullable String completeUntil,
      @Nullable PartitionSummary increment,
      PartitionSummary snapshot,
      @Nullable LogSummary binlog,
      AuditSummary audit) {}

  /** A day that a dry run would publish. {@code action} is load, merge, append or replace. */
  record DayPlan(
      String dt,
      String action,
      boolean open,
      boolean fullRead,
      @Nullable String windowFrom,
      @Nullable String windowTo,
      long estimatedRows,
      List<String> sql,
      @Nullable String increment,
      String snapshot,
      List<String> columns,
      List<String> gates,
      List<Change> changes) {}

  /** How the table differs from its latest partition, and what it takes to follow that. */
  record Change(String change, String cost) {}

  /** {@code status} is synced, unchanged, planned, differs, blocked or failed. */
  record Summary(
      String table,
      String status,
      @Nullable String error,
      @Nullable String latestSnapshot,
      List<DaySummary> days,
      List<DayPlan> plan,
      List<String> removed,
      List<String> wouldRemove,
      @Nullable Object verification,
      String mode,
      Map<String, List<String>> settings,
      @Nullable String choice) {
    static Summary ofRefused(String table, String error) {
      return new Summary(
          table,
          "failed",
          error,
          null,
          List.of(),
          List.of(),
          List.of(),
          List.of(),
          null,
          SyncMode.MERGE.toString(),
          Map.of(),
          null);
    }
  }

  private static final int STATEMENTS_SHOWN = 4;

  private final String table;
  private final List<String> lines = new ArrayList<>();
  private final List<DaySummary> days = new ArrayList<>();
  private final List<DayPlan> plan = new ArrayList<>();
  private final List<String> removed = new ArrayList<>();
  private final List<String> wouldRemove = new ArrayList<>();
  private final SyncRequest request;
  private final @Nullable Choice choice;
  private final Set<TableOutcome.Quality> qualities = EnumSet.noneOf(TableOutcome.Quality.class);
  private final Clock clock;
  private final Instant startedAt;
  private @Nullable SyncPeriod asked;
  private @Nullable String latest;
  private @Nullable Object verification;
  private boolean differs;

  TableReport(String table, SyncRequest request, @Nullable Choice choice, Clock clock) {
    this.choice = choice;
    this.request = request;
    this.clock = clock;
    this.startedAt = clock.instant();
    this.table = table;
  }

  void asked(SyncPeriod day) {
    asked = day;
  }

  private String finishedAlready() {
    return table + ": " + asked + " is finished already";
  }

  void published(PeriodResult day) {
    PeriodPlan period = day.period();
    Provenance.Window window = requireNonNull(day.snapshot().manifest().provenance().window());
    PartitionSummary increment =
        day.increment() == null ? null : PartitionSummary.of(day.increment());
    PartitionSummary snapshot = PartitionSummary.of(day.snapshot());
    AuditSummary audit = AuditSummary.of(day.snapshot().provenance().audit());
    days.add(
        new DaySummary(
            period.when().toString(),
            period.open(),
            period.wholeTable(),
            text(window.from()),
            text(window.to()),
            text(window.completeUntil()),
            increment,
            snapshot,
            LogSummary.of(window.log(), clock.instant()),
            audit));
    latest = snapshot.path();
    lines.add(title(period) + ": " + snapshot.changes());
    if (increment != null) {
      lines.add("  increment  " + increment.contents());
    }
    lines.add(label() + snapshot.contents());
    Optional.ofNullable(LogSummary.of(window.log(), clock.instant()))
        .ifPresent(log -> lines.add("  binlog     " + log.text()));
    if (audit.compared() > 0 && !period.wholeTable()) {
      lines.add("  audit      " + audit.text());
    }
    differs |= audit.unmended() > 0;
    if (period.last()) {
      note(TableOutcome.Quality.EXACT, window.log() != null && window.log().notExact() == null);
      note(
          TableOutcome.Quality.CHECKED,
          day.snapshot()
                  .provenance()
                  .audit()
                  .last()
                  .filter(turn -> !turn.at().isBefore(startedAt))
                  .isPresent()
              || audit.compared() > 0);
      note(TableOutcome.Quality.MENDED, audit.mended() > 0);
    }
  }

  private void note(TableOutcome.Quality quality, boolean holds) {
    if (holds) {
      qualities.add(quality);
    }
  }

  /** Returns the lines so far, which the outcome then leaves out. */
  List<String> takeLines() {
    List<String> taken = List.copyOf(lines);
    lines.clear();
    return taken;
  }

  private String label() {
    return request.mode() == SyncMode.APPEND ? "  partition  " : "  snapshot   ";
  }

  private List<String> columns(DryRun run) {
    ColumnChoices choices = request.source().columns().choices();
    return run.plan().shape().snapshot().schema().columns().stream()
        .map(
            column ->
                column
                    + choices
                        .maskOf(choices.sourceName(column.name()))
                        .map(mask -> " (" + mask + ")")
                        .orElse(""))
        .toList();
  }

  private List<String> gates() {
    Gates gates = request.gates();
    return Stream.of(
            gates.assertions().stream().map(assertion -> "assert " + assertion),
            Stream.ofNullable(gates.maxChanged()).map(limit -> "max-changed"),
            Stream.of("verify-first").filter(name -> gates.verifyFirst()))
        .flatMap(names -> names)
        .toList();
  }

  private String title(PeriodPlan period) {
    return table
        + " "
        + period.when()
        + (period.open() ? " (open)" : period.when().isUnstamped() ? " (rows without a stamp)" : "")
        + (period.wholeTable() ? ", whole table" : "");
  }

  void planned(DryRun run) {
    for (DryRun.Period period : run.periods()) {
      planned(run, period);
    }
    if (run.periods().isEmpty()) {
      lines.add(finishedAlready());
    }
    if (!request.settings().values().isEmpty()) {
      lines.add("  settings   " + Settings.show(request.settings().values()));
    }
    run.removed().forEach(partition -> wouldRemove.add(partition.toString()));
    wouldRemove.forEach(path -> lines.add("  remove     " + path));
  }

  private void planned(DryRun run, DryRun.Period day) {
    PeriodPlan period = day.bounds();
    String from = period.from() == null ? null : text(run.zone().show(period.from().instant()));
    String to = from == null ? null : text(run.zone().show(period.to().instant()));
    // The first period follows the changes, and the later ones go on from it.
    List<TableChange> changes = plan.isEmpty() ? run.plan().changes().all() : List.of();
    List<Plan.Check> checks = plan.isEmpty() ? run.plan().checks() : List.of();
    plan.add(
        new DayPlan(
            period.when().toString(),
            run.plan().step().action(),
            period.open(),
            period.wholeTable(),
            from,
            to,
            day.estimatedRows(),
            day.statements(),
            day.increment() == null ? null : day.increment().toString(),
            day.snapshot().toString(),
            columns(run),
            gates(),
            changes.stream()
                .map(
                    change ->
                        new Change(
                            change.words(),
                            change.cost().name().toLowerCase(Locale.ROOT).replace('_', '-')))
                .toList()));
    boolean log = request.changes().readsLog();
    lines.add(
        title(period)
            + (log && !period.wholeTable()
                ? ": would read the log"
                : ": would read about "
                    + Words.count(day.estimatedRows(), "row")
                    + " in "
                    + Words.count(day.statements().size(), "split")));
    lines.add(
        "  action     "
            + run.plan().step().action()
            + (request.mode() == SyncMode.MERGE
                ? ", with deletes " + StatusSummary.policy(run.deletes())
                : ""));
    changes.forEach(
        change -> lines.add("  change     " + change.words() + ", which " + change.cost().words()));
    checks.forEach(check -> lines.add("  checked    " + check.words()));
    if (log) {
      lines.add("  binlog     the server's settings and the account's rights suit it");
    }
    lines.add("  window     " + (from == null ? "none" : "from " + from + " up to " + to));
    if (day.increment() != null) {
      lines.add("  increment  " + day.increment());
    }
    lines.add(label() + day.snapshot());
    if (!request.source().columns().choices().equals(ColumnChoices.NONE)) {
      lines.add("  columns    " + String.join(", ", columns(run)));
    }
    gates().forEach(gate -> lines.add("  gate       " + gate));
    day.statements().stream()
        .limit(STATEMENTS_SHOWN)
        .forEach(sql -> lines.add("  sql        " + sql));
    if (day.statements().size() > STATEMENTS_SHOWN) {
      lines.add("  sql        ... --json lists them all");
    }
  }

  void latest(Partition snapshot) {
    latest = snapshot.location().toString();
    if (days.isEmpty()) {
      lines.add(finishedAlready() + "; the latest snapshot is " + latest);
    }
  }

  void verified(Object summary, List<String> text, boolean different) {
    verification = summary;
    differs |= different;
    text.forEach(line -> lines.add("  " + line));
  }

  void removed(List<Location> partitions) {
    partitions.forEach(partition -> removed.add(partition.toString()));
    removed.forEach(path -> lines.add("  removed    " + path));
  }

  private static @Nullable String text(@Nullable OffsetDateTime time) {
    return time == null ? null : DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(time);
  }

  TableOutcome end(@Nullable TableFailure failure) {
    String error = failure == null ? null : failure.message();
    boolean blocked = failure != null && failure.isGate();
    String status =
        blocked
            ? "blocked"
            : failure != null
                ? "failed"
                : differs
                    ? "differs"
                    : !plan.isEmpty() ? "planned" : days.isEmpty() ? "unchanged" : "synced";
    return new TableOutcome(
        table,
        failure,
        differs || blocked,
        lines.isEmpty() && days.isEmpty() && failure == null ? List.of(finishedAlready()) : lines,
        new Summary(
            table,
            status,
            error,
            latest,
            days,
            plan,
            removed,
            wouldRemove,
            verification,
            request.mode().toString(),
            request.settings().values(),
            choice == null ? null : "Chose " + choice.reason()),
        failure == null ? qualities : Set.of());
  }
}
