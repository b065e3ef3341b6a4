package dev.ladle.cli.sync;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.ladle.cli.command.CommandContext;
import dev.ladle.cli.command.Result;
import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.rows.MaskKey;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.RunContext;
import dev.ladle.common.run.Tasks;
import dev.ladle.common.run.Warning;
import dev.ladle.common.storage.Location;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.source.Login;
import dev.ladle.pipeline.feed.AskedPeriod;
import dev.ladle.pipeline.plan.Retention;
import dev.ladle.pipeline.plan.SyncRequest;
import dev.ladle.pipeline.run.PeriodResult;
import dev.ladle.pipeline.run.Sync;
import dev.ladle.pipeline.source.LatestSnapshot;
import dev.ladle.pipeline.source.SourceServer;
import dev.ladle.pipeline.source.SourceTable;
import dev.ladle.pipeline.status.FailureRecord;
import dev.ladle.pipeline.verify.Verification;
import dev.ladle.pipeline.verify.VerifyOptions;
import dev.ladle.pipeline.verify.VerifyTarget;
import dev.ladle.tables.Partition;
import dev.ladle.tables.Table;
import dev.ladle.tables.directory.DirectoryTable;
import dev.ladle.tables.manifest.SyncMode;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One table's night, ready to run.
 *
 * @param byPattern whether a pattern found it, so that status can know it only by its directory
 * @param applied the stored settings that it takes over
 * @param storedRows how many rows its latest partition has
 * @param look what was found of it, if it is new
 * @param admission decides on the columns that it gains
 */
record TableJob(
    TablePlace place,
    List<Login> logins,
    SyncRequest request,
    Retention retention,
    boolean verify,
    boolean byPattern,
    Map<String, List<String>> applied,
    long storedRows,
    NewTables.Look look,
    Tasks.Work<List<SourceColumn>, List<String>> admission) {
  /** Above this many rows, a table's night is bound by the machine and not by round trips. */
  static final long SMALL_ROWS = 250_000;

  TableJob after(NewTables.Look found, Tasks.Work<List<SourceColumn>, List<String>> guard) {
    return new TableJob(
        place, logins, request, retention, verify, byPattern, applied, storedRows, found, guard);
  }

  /**
   * True if it can go by a reading of the catalog that is a minute old. A log, hidden columns and
   * growing ids all need to know of a change at once.
   */
  boolean sharesCatalog() {
    return !request.changes().readsLog()
        && request.mode() != SyncMode.APPEND
        && !request.source().columns().choices().hidesValues();
  }

  /** Returns this job for a past range of the append mode, which removes nothing. */
  TableJob backfill(AskedPeriod from, @Nullable AskedPeriod to) {
    return new TableJob(
        place,
        logins,
        request.backfill(from, to),
        new Retention(null, null, false),
        verify,
        byPattern,
        applied,
        storedRows,
        look,
        admission);
  }

  /** Reads some periods again, and returns the last partition that it wrote. */
  Optional<Partition> reread(
      NavigableSet<SyncPeriod> periods,
      SyncPeriod latest,
      List<SourceServer> servers,
      RunContext context)
      throws IOException {
    List<Partition> written = new ArrayList<>();
    for (SyncPeriod period : periods) {
      SyncRequest again =
          request.mode() == SyncMode.APPEND
              ? request.between(AskedPeriod.of(period), AskedPeriod.of(period))
              : request.redoing(latest);
      place.open(
          context.reporter(),
          catalog ->
              new Sync(again, servers, catalog, context, result -> written.add(result.snapshot()))
                  .run(new Retention(null, null, false)));
    }
    return written.stream().reduce((first, last) -> last);
  }

  TableTask task(boolean dryRun, CommandContext command) {
    return new Task(this, dryRun, command);
  }

  private static final class Task implements TableTask, Sync.Listener {
    private final TableJob job;
    private final boolean dryRun;
    private final CommandContext command;
    private final TableReport report;
    private @Nullable Table stored;
    private @Nullable SyncPeriod firstPublished;
    private @Nullable SyncPeriod asked;
    private Supplier<List<SourceServer>> servers = List::of;
    private @Nullable RunContext context;

    Task(TableJob job, boolean dryRun, CommandContext command) {
      this.job = job;
      this.dryRun = dryRun;
      this.command = command;
      this.report = new TableReport(name(), job.request, job.look.choice(), command.clock());
      Location directory = job.place.target().snapshots();
      this.stored = directory == null ? null : new DirectoryTable(directory);
    }

    @Override
    public String name() {
      return job.place.name();
    }

    @Override
    public List<Login> logins() {
      return job.logins;
    }

    @Override
    public int connections() {
      return job.request.reading().connections();
    }

    @Override
    public boolean isLarge() {
      return Math.max(job.storedRows, job.look.rows()) > SMALL_ROWS;
    }

    @Override
    public Set<Warning> silenced() {
      return job.place.silenced();
    }

    @Override
    public boolean hidesValues() {
      return job.request.source().columns().choices().hidesValues();
    }

    @Override
    public void run(Supplier<List<SourceServer>> source, RunContext tasks) throws IOException {
      Instant startedAt = command.clock().instant();
      job.look.tell(tasks.reporter());
      // A table that a pattern finds has nothing but stored settings, and there may be hundreds.
      if (!job.applied.isEmpty()
          && !(job.byPattern
              && Set.of("mode", "changes", "check-column", "check-unit")
                  .containsAll(job.applied.keySet()))) {
        tasks.reporter().notice("Applying the stored settings " + Settings.show(job.applied));
      }
      servers = source;
      context = tasks;
      // The table is found before the source is asked, so that a source which is down is recorded
      // in it.

      job.place.open(
          tasks.reporter(),
          catalog -> {
            stored = catalog.target().snapshots();
            Sync sync = new Sync(job.request, source.get(), catalog, tasks, this);
            if (dryRun) {
              sync.dryRun(job.retention).ifPresent(report::planned);
            } else {
              sync.run(job.retention);
            }
            if (!dryRun && job.request.timing().first() == null) {
              FailureRecord.clear(
                  catalog.target().snapshots(),
                  requireNonNull(asked),
                  firstPublished != null,
                  startedAt);
            }
          });
    }

    @Override
    public void asked(SyncPeriod period) {
      asked = period;
      report.asked(period);
    }

    @Override
    public void gains(List<SourceColumn> columns) throws IOException {
      HiddenElsewhere.warnOf(job.admission.run(columns), requireNonNull(context).reporter());
    }

    @Override
    public void published(PeriodResult period) {
      report.published(period);
      command.print(report.takeLines());
      firstPublished = requireNonNullElse(firstPublished, period.period().when());
    }

    @Override
    public boolean accept(LatestSnapshot latest) throws IOException {
      report.latest(latest.published());
      if (!job.verify) {
        return true;
      }
      Instant startedAt = command.clock().instant();
      MaskKey key = job.request.source().columns().key();
      SourceTable table =
          SourceTable.behind(
              servers.get().stream().map(SourceServer::database).toList(), latest.published(), key);
      Verification found =
          new VerifyTarget(latest, table)
              .verify(
                  requireNonNullElse(firstPublished, latest.period()),
                  key,
                  job.request.reading(),
                  new VerifyOptions(job.request.timing().lookback(), firstPublished != null),
                  requireNonNull(context))
              .found();
      VerificationSummary summary =
          VerificationSummary.of(
              latest.published(), found, Duration.between(startedAt, command.clock().instant()));
      report.verified(summary, summary.lines(), summary.differs());
      return !summary.differs();
    }

    @Override
    public void removed(List<Location> partitions) {
      report.removed(partitions);
    }

    @Override
    public TableOutcome end(@Nullable TableFailure failure, Reporter reporter) {
      TableOutcome outcome = report.end(failure);
      if (stored != null
          && !dryRun
          && job.request.timing().first() == null
          && (failure != null || outcome.differs())) {
        String error =
            failure == null
                ? (job.verify ? "--verify" : "The audit")
                    + " found that the snapshot differs from the source."
                : failure.message();
        FailureRecord.at(
                command.clock().instant(),
                outcome.differs() ? Result.DIFFERENCES : Result.FAILURE,
                error,
                asked)
            .write(stored, job.byPattern, reporter);
      }
      return outcome;
    }
  }
}
