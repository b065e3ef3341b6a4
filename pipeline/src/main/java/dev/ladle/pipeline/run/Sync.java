package dev.ladle.pipeline.run;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toCollection;

import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.RunContext;
import dev.ladle.common.run.Warning;
import dev.ladle.common.run.Words;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Lock;
import dev.ladle.extractor.log.ReloadNeededException;
import dev.ladle.extractor.read.SavedLoad;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.MergeBase;
import dev.ladle.formats.dataset.MergeResult;
import dev.ladle.pipeline.feed.AskedPeriod;
import dev.ladle.pipeline.feed.ChangeFeed;
import dev.ladle.pipeline.feed.PeriodPlan;
import dev.ladle.pipeline.logged.SlotPins;
import dev.ladle.pipeline.plan.Observation;
import dev.ladle.pipeline.plan.Plan;
import dev.ladle.pipeline.plan.Planner;
import dev.ladle.pipeline.plan.Retention;
import dev.ladle.pipeline.plan.SyncRequest;
import dev.ladle.pipeline.plan.SyncTarget;
import dev.ladle.pipeline.source.AuditRequest;
import dev.ladle.pipeline.source.LatestSnapshot;
import dev.ladle.pipeline.source.SourceServer;
import dev.ladle.pipeline.verify.Verification;
import dev.ladle.pipeline.verify.VerificationRecord;
import dev.ladle.tables.Partition;
import dev.ladle.tables.PeriodPartition;
import dev.ladle.tables.Table;
import dev.ladle.tables.Transaction;
import dev.ladle.tables.manifest.Audit;
import dev.ladle.tables.manifest.Provenance;
import dev.ladle.tables.manifest.SyncMode;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * One table's run: it reads the state, plans, and for each period reads a change set and commits
 * it.
 */
public final class Sync {
  // An older load may have been stopped because its --dt was wrong.
  private static final int MOST_DAYS_TO_RESUME = 7;

  private final SyncRequest request;
  private final List<SourceServer> servers;
  private final SyncCatalog catalog;
  private final SyncTarget target;
  private final RunContext context;
  private final Reporter reporter;
  private final Listener listener;

  /** Receives each step once it has happened, so that a later failure hides none. */
  public interface Listener {
    /** Is told which period the request asks for. */
    default void asked(SyncPeriod period) {}

    /** Is told of the clear columns that are new to the copy, before any is read. It may refuse. */
    default void gains(List<SourceColumn> columns) throws IOException {}

    void published(PeriodResult period);

    /**
     * Is called when the latest snapshot is in place. It returns false to keep every old partition.
     */
    default boolean accept(LatestSnapshot latest) throws IOException {
      return true;
    }

    default void removed(List<Location> partitions) {}
  }

  public Sync(
      SyncRequest request,
      List<SourceServer> servers,
      SyncCatalog catalog,
      RunContext context,
      Listener listener) {
    this.request = request;
    this.servers = servers;
    this.catalog = catalog;
    this.target = catalog.target();
    this.context = context;
    this.reporter = context.reporter();
    this.listener = listener;
  }

  /** Writes nothing, and takes no lock. It returns empty if another tool has made the period. */
  public Optional<DryRun> dryRun(Retention retention) throws IOException {
    Night night = plan(request);
    return night == null
        ? Optional.empty()
        : Optional.of(DryRun.of(night, new Expiration(retention, catalog, reporter)));
  }

  public void run(Retention retention) throws IOException {
    try (Lock snapshots = target.snapshots().lock(reporter);
        Lock increments = target.increments() == null ? null : target.increments().lock(reporter)) {
      Night night = plan(request);
      if (target.snapshots().adopt(reporter)) {
        night = plan(request);
      }
      SyncPeriod begun = night == null ? null : earlierLoad(night).orElse(null);
      if (begun != null) {
        reporter.notice("Finishing the load of " + begun + " first, and then catching up.");
        publish(
            requireNonNull(plan(request.between(null, AskedPeriod.of(begun)))),
            snapshots,
            increments);
        night = requireNonNull(plan(request.afterLoad()));
      }
      LatestSnapshot latest = null;
      // Each plan reaches as far as the table's columns stay the same.
      while (night != null && latest == null) {
        try {
          LatestSnapshot reached = publish(night, snapshots, increments);
          if (night.seen().followed() != null && reached.period().isBefore(night.asked())) {
            night = requireNonNull(plan(request.afterLoad()));
          } else {
            latest = reached;
          }
        } catch (ReloadNeededException e) {
          night = requireNonNull(plan(request, false));
        }
      }
      if (night != null && latest != null) {
        snapshots.checkHeld();
        request.settings().remember(night.table(), latest);
        warnOfSlots(night, latest);
      }
      // The first commit may have been a merge onto a period that could not be taken over as it
      // was.
      target.snapshots().adopt(reporter);
      dropSavedLoad(snapshots);
      if (latest == null) {
        reporter.notice(
            "Another tool wrote the latest snapshot, so nothing is verified, registered or removed"
                + " yet.");
      } else if (listener.accept(latest)) {
        listener.removed(new Expiration(retention, catalog, reporter).apply(snapshots));
      }
    }
  }

  /**
   * Makes every check that could refuse the run. It returns null if another tool has made the
   * period.
   */
  private @Nullable Night plan(SyncRequest asked) throws IOException {
    return plan(asked, true);
  }

  private @Nullable Night plan(SyncRequest asked, boolean mayFollow) throws IOException {

    Observer observer = new Observer(asked, servers, catalog);
    listener.asked(observer.lastPeriod());
    Observation present = observer.observe(reporter).orElse(null);
    if (present == null) {
      return null;
    }
    ColumnHistory.Planned planned =
        (mayFollow
                ? new ColumnHistory(present, servers.stream().map(SourceServer::database).toList())
                    .plan()
                : Optional.<ColumnHistory.Planned>empty())
            .orElseGet(() -> new ColumnHistory.Planned(present, Planner.plan(present)));
    Observation seen = planned.seen();
    Plan plan = planned.plan();
    for (Plan.Check check : plan.checks()) {
      new FreshStartGuard(
              seen.request(), requireNonNull(seen.previous()), requireNonNull(seen.old()), context)
          .run(check, seen.table());
    }
    plan.messages().forEach(message -> message.tell(reporter));
    List<SourceColumn> gained = gained(seen);
    if (!gained.isEmpty()) {
      listener.gains(gained);
    }
    catalog.checkLatest();
    ChangeFeed feed =
        asked
            .changes()
            .open(
                new ChangeFeed.Request(
                    seen.table(),
                    seen.columns(),
                    servers,
                    asked.timing(),
                    asked.reading(),
                    seen.request().policy().deletes(),
                    observer.state(),
                    context,
                    seen.followed()));
    Night night =
        new Night(
            seen,
            plan,
            feed,
            bounds(plan, seen.previous(), feed),
            observer.lastPeriod(),
            target,
            servers,
            context);
    checkIncrementsAreOurs(night);
    if (!plan.choices().newlyHidden().isEmpty()) {
      reporter.warning(
          Warning.CLEAR_VALUES,
          "What is stored already still has the clear values of %s. Remove them with ladle erase"
              + " --clear-values.",
          String.join(", ", plan.choices().newlyHidden()));
    }
    if (!night.periods().isEmpty()) {
      feed.warn(night.periods());
    }
    return night;
  }

  private static List<SourceColumn> gained(Observation seen) {
    Provenance.Source was = seen.previous() == null ? null : seen.previous().source();
    if (was == null || was.mysqlTypes().isEmpty()) {
      return List.of();
    }
    Set<String> known =
        was.mysqlTypes().keySet().stream()
            .map(was.choices()::sourceName)
            .collect(toCollection(() -> new TreeSet<>(String.CASE_INSENSITIVE_ORDER)));
    return seen.table().clearColumns().stream()
        .filter(column -> !known.contains(column.name()))
        .toList();
  }

  private static List<PeriodPlan> bounds(
      Plan plan, @Nullable LatestSnapshot previous, ChangeFeed feed) throws IOException {
    Plan.Step step = plan.step();
    if (step instanceof Plan.Step.Merge merge) {
      List<PeriodPlan> periods =
          new ArrayList<>(feed.plan(step.periods(), previous, merge.reload()));
      periods.set(0, periods.get(0).with(plan.changes().shards()));
      return periods;
    }
    return step instanceof Plan.Step.None
        ? List.of()
        : feed.plan(step.periods(), step instanceof Plan.Step.Append ? previous : null, false);
  }

  private void checkIncrementsAreOurs(Night night) throws IOException {
    if (!(night.plan().step() instanceof Plan.Step.Merge)) {
      return;
    }
    Table increments = requireNonNull(target.increments());
    for (PeriodPlan period : night.periods()) {
      PeriodPartition place = night.incrementOf(period);
      if (increments.isFinished(place)
          && increments.read(place).map(found -> found.provenance().day()).isEmpty()) {
        throw new LadleException(
            place.location()
                + " holds data that ladle sync did not write. Stop the job that writes it and move"
                + " it away, or choose another --increment-dir.");
      }
    }
  }

  /** Returns the latest snapshot. */
  private LatestSnapshot publish(Night night, Lock snapshots, @Nullable Lock increments)
      throws IOException {
    catalog.prepare(night);
    LatestSnapshot latest = night.seen().previous();
    MergeBase base = night.plan().base();
    ChangeFeed.Audited audited = auditPartitions(night);
    for (PeriodPlan period : audited.periods()) {
      Audit audit =
          period.last()
              ? audited.audit()
              : night.audit(period, latest, Instant.EPOCH).before().carried();
      PeriodResult result = write(night, period, audit, base, latest, snapshots, increments);
      listener.published(result);
      warnOfMends(result.snapshot().provenance());
      night.feed().committed();
      // Only an append table can be given a period before its latest.
      boolean early = latest != null && period.when().isBefore(latest.period());
      if (early || (night.plan().step() instanceof Plan.Step.Append && !period.last())) {
        catalog.refresh(night.snapshotOf(period), result.snapshot());
      }
      if (!early) {
        latest =
            new LatestSnapshot(
                target.snapshots(), night.snapshotOf(period), result.snapshot().manifest());
      }
      if (night.plan().step() instanceof Plan.Step.Merge && !period.last()) {
        catalog.update(reporter);
        base = result.snapshot().base();
      }
    }
    // A run that published the period earlier may have died before it registered it.
    catalog.update(reporter);
    return requireNonNull(latest);
  }

  /**
   * An append table's earlier partitions are mended first, so that its last can say that they are.
   */
  private ChangeFeed.Audited auditPartitions(Night night) throws IOException {
    PeriodPlan last = night.periods().stream().filter(PeriodPlan::last).findFirst().orElse(null);
    LatestSnapshot previous = night.seen().previous();
    if (last == null || !(night.plan().step() instanceof Plan.Step.Append)) {
      return new ChangeFeed.Audited(night.periods(), Audit.NONE);
    }
    AuditRequest audit = night.audit(last, previous, context.clock().instant());
    if (previous == null) {
      return new ChangeFeed.Audited(night.periods(), Audit.ofWholeRead(audit.at(), audit.day(), 0));
    }
    // A run for an earlier period leaves the latest partition, which holds the audit's place,
    // alone.
    return last.when().isBefore(previous.period()) || night.seen().periods().isEmpty()
        ? new ChangeFeed.Audited(night.periods(), audit.before().carried())
        : night.feed().auditPartitions(night.periods(), night.shape().snapshot(), audit);
  }

  private void warnOfMends(Provenance made) {
    Audit audit = made.audit();
    if (audit.mended() > 0) {
      reporter.warning(
          Warning.MENDED,
          "The audit mended %s that had changed in the source with no %s.",
          Words.count(audit.mended(), "row"),
          made.log() == null ? "new stamp" : "trace in the log, so this period is not exact");
    }
    if (audit.unmended() > 0) {
      reporter.warning(
          Warning.MENDED,
          "The source has %s that the copy lacks, and lacks some that the copy has. Without a key,"
              + " an update cannot be told from that. To store both, run ladle verify --repair. If"
              + " the rows do change, copy the table with --mode replace.",
          Words.count(audit.unmended(), "row"));
    }
  }

  /** {@code audit} is for an append table that does not follow the log. */
  private PeriodResult write(
      Night night,
      PeriodPlan period,
      Audit audit,
      MergeBase base,
      @Nullable LatestSnapshot before,
      Lock snapshots,
      @Nullable Lock increments)
      throws IOException {
    Instant startedAt = context.clock().instant();
    Plan.Step step = night.plan().step();
    try (Transaction transaction =
        Transaction.begin(target.snapshots(), night.snapshotOf(period), snapshots, reporter)) {
      Transaction.Side out = transaction.partition();
      WriteMode mode =
          step instanceof Plan.Step.Merge
              ? new Merging(
                  night,
                  base,
                  requireNonNull(before),
                  transaction.beginIncrement(
                      requireNonNull(target.increments()),
                      night.incrementOf(period),
                      requireNonNull(increments),
                      reporter))
              : step instanceof Plan.Step.Append
                  ? (request.changes().readsLog()
                      ? new LoggedAppending(night, before)
                      : new Appending(night, audit))
                  : step instanceof Plan.Step.Replace ? new Replacing(night) : new Loading(night);
      WriteMode.Written written = mode.write(period, out, startedAt);
      MergeResult result = written.result();
      Partition staged =
          out.stage(
              result.data(),
              result.counts(),
              written.provenance().withMerging(result.rules()),
              night.idsOf(period));
      Dataset read = written.changes().forSnapshot().data();
      Verification verified =
          new GateKeeper(night, period.when(), out.files())
              .check(written.before(), read.equals(result.data()) ? staged.data() : read, staged);
      mode.passed(written);
      Transaction.Committed done = transaction.commit(night.table().comments(), context);
      if (verified != null) {
        VerificationRecord.record(
            verified,
            new LatestSnapshot(target.snapshots(), night.snapshotOf(period), staged.manifest()),
            context);
      }
      return new PeriodResult(written.changes().period(), done.increment(), done.partition());
    }
  }

  private void warnOfSlots(Night night, LatestSnapshot latest) throws IOException {
    LatestSnapshot previous = night.seen().previous();
    if (previous != null && previous.log() != null && latest.log() == null) {
      SlotPins pins = SlotPins.of(target.snapshots());
      for (SlotPins.Status slot : pins.statusOf(target.snapshots())) {
        reporter.warning(
            Warning.LOG_HELD,
            "The table no longer reads the replication slot %s, which keeps PostgreSQL's log for it"
                + " until you run ladle drop-slot --table.",
            slot.name());
      }
    }
  }

  private void dropSavedLoad(Lock lock) throws IOException {
    SavedLoad saved = SavedLoad.in(target.snapshots().location());
    if (saved.directory().isDirectory()) {
      lock.checkHeld();
      saved.discard();
    }
  }

  /** Returns the period of an interrupted load, if that is shortly before the night's last. */
  private static Optional<SyncPeriod> earlierLoad(Night night) throws IOException {
    if (night.request().mode() != SyncMode.MERGE
        || night.periods().stream().noneMatch(PeriodPlan::wholeTable)) {
      return Optional.empty();
    }
    SyncPeriod last = night.periods().get(night.periods().size() - 1).when();
    return night
        .feed()
        .unfinishedLoad(night.shape().snapshot())
        .filter(
            begun ->
                begun.isBefore(last)
                    && begun.isHour() == last.isHour()
                    && !begun.day().isBefore(last.day().minusDays(MOST_DAYS_TO_RESUME)));
  }
}
