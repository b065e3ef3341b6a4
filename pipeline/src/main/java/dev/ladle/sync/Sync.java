package dev.ladle.sync;

import dev.ladle.extract.ReadPlan;
import dev.ladle.merge.Base;
import dev.ladle.mysql.Sql;
import dev.ladle.partition.Claim;
import dev.ladle.partition.Datasets;
import dev.ladle.partition.Manifest;
import dev.ladle.partition.Published;
import dev.ladle.partition.Staging;
import dev.ladle.run.Engine;
import dev.ladle.run.Reporter;
import dev.ladle.storage.Location;
import java.io.IOException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** One table's run. */
public final class Sync {
  // An older load may have been stopped because its --dt was wrong.
  private static final int MOST_DAYS_TO_RESUME = 7;

  private final SyncRequest request;
  private final List<Server> servers;
  private final Registry registry;
  private final Engine engine;
  private final Reporter reporter;

  /** Hears of each step once it has happened, so that a later failure hides none. */
  public interface Listener {
    void published(Day day);

    /** Called when the latest snapshot is in place. Returns false to keep every old partition. */
    boolean accept(Published latest) throws IOException;

    void removed(List<Location> partitions);
  }

  public Sync(
      SyncRequest request,
      List<Server> servers,
      Registry registry,
      Engine engine,
      Reporter reporter) {
    this.request = request.withTarget(registry.locate(request.target()));
    this.servers = servers;
    this.registry = registry;
    this.engine = engine;
    this.reporter = reporter;
  }

  /** The day that is asked for. */
  public LocalDate day() throws IOException {
    return new SyncPlanner(request, servers, registry, reporter).day();
  }

  /** Writes nothing, and takes no lock. */
  public List<Rehearsal> rehearse() throws IOException {
    SyncPlan plan = plan(request).orElse(null);
    if (plan == null) {
      return List.of();
    }
    List<Rehearsal> rehearsals = new ArrayList<>();
    for (Night night : plan.nights()) {
      List<ReadPlan> reads =
          new TableReader(plan, plan.snapshot(), engine, reporter).plan(night::merged);
      rehearsals.add(
          new Rehearsal(
              night,
              plan.table().zone(),
              plan.afresh() ? null : plan.incrementOf(night),
              plan.snapshotOf(night),
              reads.stream().mapToLong(ReadPlan::rows).sum(),
              reads.stream()
                  .flatMap(read -> read.tasks().stream())
                  .flatMap(task -> task.splits().stream())
                  .map(Sql::toString)
                  .toList()));
    }
    return rehearsals;
  }

  public void run(Retention retention, Listener listener) throws IOException {
    SyncRequest.Target target = request.target();
    try (Claim snapshots = Staging.claimTable(target.snapshots().directory(), reporter);
        Claim increments = Staging.claimTable(target.increments().directory(), reporter)) {
      SavedLoad saved = new SavedLoad(target.snapshots());
      SyncPlan plan = plan(request).orElse(null);
      LocalDate begun = plan == null ? null : earlierLoad(plan, saved).orElse(null);
      if (begun != null) {
        reporter.notice("Finishing the load of " + begun + " first, and then catching up.");
        publish(plan(request.withDay(begun)).orElseThrow(), snapshots, increments, listener);
        plan = plan(request.afterLoad()).orElseThrow();
      }
      if (plan == null) {
        saved.discard();
        reporter.notice(
            "Another tool wrote the latest snapshot, so nothing is verified, registered or removed"
                + " yet.");
        return;
      }
      Location latest = publish(plan, snapshots, increments, listener);
      saved.discard();
      if (listener.accept(new Published(latest, Manifest.read(latest).orElseThrow()))) {
        listener.removed(retention.apply(target, registry, reporter));
      }
    }
  }

  /** The day of an interrupted load, if that is shortly before the last day of the plan. */
  private static Optional<LocalDate> earlierLoad(SyncPlan plan, SavedLoad saved)
      throws IOException {
    if (plan.nights().stream().noneMatch(Night::wholeTable)) {
      return Optional.empty();
    }
    LocalDate last = plan.nights().get(plan.nights().size() - 1).day();
    return saved
        .dayBegun(plan)
        .filter(day -> day.isBefore(last) && !day.isBefore(last.minusDays(MOST_DAYS_TO_RESUME)));
  }

  /** Makes the plan's days, and returns the latest snapshot. */
  private Location publish(SyncPlan plan, Claim snapshots, Claim increments, Listener listener)
      throws IOException {
    registry.prepare(plan);
    Base base = plan.base();
    for (Night night : plan.nights()) {
      increments.checkHeld();
      NightRun run = new NightRun(plan, night, engine, reporter);
      Day day = plan.afresh() ? run.firstLoad(snapshots) : run.onto(base, snapshots);
      listener.published(day);
      registry.update(plan);
      Manifest manifest = day.snapshot().manifest();
      base =
          new Base(
              Datasets.published(day.snapshot().location(), manifest),
              manifest.provenance().mergingOrPlain());
    }
    if (plan.nights().isEmpty()) {
      // The run that published the day may have died before it registered it.
      registry.update(plan);
    }
    return base.data().directory();
  }

  private Optional<SyncPlan> plan(SyncRequest request) throws IOException {
    Optional<SyncPlan> plan = new SyncPlanner(request, servers, registry, reporter).plan();
    if (plan.isPresent() && !plan.get().nights().isEmpty()) {
      SourceWarnings.report(plan.get(), Server.clock(servers), reporter);
    }
    return plan;
  }
}
