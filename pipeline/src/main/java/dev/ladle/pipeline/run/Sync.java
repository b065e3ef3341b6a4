package dev.ladle.pipeline.run;

import dev.ladle.pipeline.plan.Retention;
import dev.ladle.pipeline.plan.SyncTarget;
import dev.ladle.pipeline.plan.SyncRequest;
import static java.util.Objects.requireNonNull;

import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.RunContext;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Lock;
import dev.ladle.extractor.source.ReadPlan;
import dev.ladle.formats.dataset.MergeBase;
import dev.ladle.pipeline.feed.AskedPeriod;
import dev.ladle.pipeline.feed.PeriodPlan;
import dev.ladle.pipeline.source.LatestSnapshot;
import dev.ladle.pipeline.source.SourceServer;
import dev.ladle.tables.manifest.SyncMode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One table's run. */
public final class Sync {
  // An older load may have been stopped because its --dt was wrong.
  private static final int MOST_DAYS_TO_RESUME = 7;

  private final SyncRequest request;
  private final List<SourceServer> servers;
  private final SyncCatalog catalog;
  private final RunContext context;
  private final Reporter reporter;

  /** Receives each step once it has happened, so that a later failure hides none. */
  public interface Listener {
    void published(PeriodResult day);

    /**
     * Is called when the latest snapshot is in place. It returns false to keep every old partition.
     */
    boolean accept(LatestSnapshot latest) throws IOException;

    void removed(List<Location> partitions);
  }

  public Sync(
      SyncRequest request, List<SourceServer> servers, SyncCatalog catalog, RunContext context) {
    this.request = request;
    this.servers = servers;
    this.catalog = catalog;
    this.context = context;
    this.reporter = context.reporter();
  }

  /** Returns the period that is asked for. */
  public SyncPeriod lastPeriod() throws IOException {
    return new SyncPlanner(request, servers, catalog, context).lastPeriod();
  }

  /** Writes nothing, and takes no lock. */
  public List<DryRunPlan> dryRun() throws IOException {
    SyncPlan plan = plan(request).orElse(null);
    if (plan == null) {
      return List.of();
    }
    List<DryRunPlan> plans = new ArrayList<>();
    for (PeriodPlan period : plan.periods()) {
      List<ReadPlan> reads =
          plan.mode() == SyncMode.MERGE
              ? plan.changes().explain(period, plan.snapshot())
              : new UnmergedSync(plan, period, context).explain();
      plans.add(
          new DryRunPlan(
              period,
              plan.table().zone(),
              plan.rebuild() ? null : plan.incrementOf(period).location(),
              plan.snapshotOf(period).location(),
              plan.snapshot().schema(),
              reads.stream().mapToLong(ReadPlan::rows).sum(),
              reads.stream().flatMap(read -> read.statements().stream()).toList()));
    }
    return plans;
  }

  public void run(Retention retention, Listener listener) throws IOException {
    SyncTarget target = catalog.target();
    try (Lock snapshots = target.snapshots().lock(reporter);
        Lock increments = target.increments() == null ? null : target.increments().lock(reporter)) {
      SyncPlan plan = plan(request).orElse(null);
      if (target.snapshots().adopt(reporter)) {
        plan = plan(request).orElse(null);
      }
      SyncPeriod begun = plan == null ? null : earlierLoad(plan).orElse(null);
      if (begun != null) {
        reporter.notice("Finishing the load of " + begun + " first, and then catching up.");
        publish(
            plan(request.between(null, AskedPeriod.of(begun))).orElseThrow(),
            snapshots,
            increments,
            listener);
        plan = plan(request.afterLoad()).orElseThrow();
      }
      if (plan == null) {
        dropSavedLoad(snapshots);
        reporter.notice(
            "Another tool wrote the latest snapshot, so nothing is verified, registered or removed"
                + " yet.");
        return;
      }
      LatestSnapshot last = publish(plan, snapshots, increments, listener);
      dropSavedLoad(snapshots);
      // Only a log can be given a period before its latest.
      if (listener.accept(
          requireNonNull(
              plan.mode() == SyncMode.APPEND ? LatestSnapshot.find(target.snapshots()) : last))) {
        listener.removed(retention.apply(catalog, snapshots, reporter));
      }
    }
  }

  private void dropSavedLoad(Lock lock) throws IOException {
    Location saved = catalog.target().snapshots().loadDirectory();
    if (saved.exists()) {
      lock.checkHeld();
      saved.delete();
    }
  }

  /** Returns the day of an interrupted load, if that is shortly before the last day of the plan. */
  private static Optional<SyncPeriod> earlierLoad(SyncPlan plan) throws IOException {
    if (plan.mode() != SyncMode.MERGE
        || plan.periods().stream().noneMatch(PeriodPlan::wholeTable)) {
      return Optional.empty();
    }
    SyncPeriod last = plan.periods().get(plan.periods().size() - 1).when();
    return plan.changes()
        .unfinishedLoad(plan.snapshot())
        .filter(
            day ->
                day.isBefore(last)
                    && day.isHour() == last.isHour()
                    && !day.day().isBefore(last.day().minusDays(MOST_DAYS_TO_RESUME)));
  }

  /** Returns the snapshot that it wrote last, or else the one before. */
  private @Nullable LatestSnapshot publish(
      SyncPlan plan, Lock snapshots, @Nullable Lock increments, Listener listener)
      throws IOException {
    catalog.prepare(plan);
    MergeBase base = plan.base();
    LatestSnapshot before = plan.previous();
    for (PeriodPlan period : plan.periods()) {
      if (increments != null) {
        increments.checkHeld();
      }
      PeriodResult result;
      if (plan.mode() == SyncMode.MERGE) {
        PeriodSync run = new PeriodSync(plan, period, context);
        result =
            plan.rebuild()
                ? run.firstLoad(snapshots)
                : run.onto(base, requireNonNull(before), snapshots);
      } else {
        result = new UnmergedSync(plan, period, context).run(snapshots);
      }
      listener.published(result);
      if (!period.last() && plan.mode() == SyncMode.APPEND && !period.when().isUnstamped()) {
        catalog.refresh(plan.snapshotOf(period), result.snapshot());
      } else {
        catalog.update(reporter);
      }
      if (period.when().isUnstamped()) {
        catalog.refresh(plan.snapshotOf(period), result.snapshot());
      }
      base = result.snapshot().base();
      before =
          new LatestSnapshot(
              plan.target().snapshots(), plan.snapshotOf(period), result.snapshot().manifest());
    }
    if (plan.periods().isEmpty()) {
      // The run that published the day may have died before it registered it.
      catalog.update(reporter);
    }
    return before;
  }

  private Optional<SyncPlan> plan(SyncRequest request) throws IOException {
    if (catalog.target().tables().stream()
        .anyMatch(table -> !table.location().renamesAtomically())) {
      context.engine().checkReachesObjectStores();
    }
    Optional<SyncPlan> plan = new SyncPlanner(request, servers, catalog, context).plan();
    plan.ifPresent(catalog::check);
    if (plan.isPresent() && !plan.get().periods().isEmpty() && request.mode() != SyncMode.APPEND) {
      plan.get().changes().warn(plan.get().periods());
    }
    return plan;
  }
}
