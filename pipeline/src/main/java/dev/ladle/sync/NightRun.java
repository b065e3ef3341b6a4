package dev.ladle.sync;

import dev.ladle.extract.Selection;
import dev.ladle.merge.Base;
import dev.ladle.merge.Layer;
import dev.ladle.merge.MergeRules;
import dev.ladle.merge.Merged;
import dev.ladle.merge.Merger;
import dev.ladle.mysql.Zone;
import dev.ladle.partition.Claim;
import dev.ladle.partition.Counts;
import dev.ladle.partition.Dataset;
import dev.ladle.partition.Datasets;
import dev.ladle.partition.Manifest;
import dev.ladle.partition.PartNames;
import dev.ladle.partition.Provenance;
import dev.ladle.partition.Published;
import dev.ladle.partition.Staging;
import dev.ladle.run.Engine;
import dev.ladle.run.Reporter;
import dev.ladle.sort.Sizing;
import dev.ladle.storage.Location;
import dev.ladle.table.Shard;
import dev.ladle.verify.ReturnedKeys;
import java.io.IOException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Makes one day's increment and snapshot. Both are complete before either is published. */
final class NightRun {
  private final SyncPlan plan;
  private final Night night;
  private final Engine engine;
  private final Reporter reporter;
  private final Merger merger;
  private final Instant startedAt = Instant.now();

  NightRun(SyncPlan plan, Night night, Engine engine, Reporter reporter) {
    this.plan = plan;
    this.night = night;
    this.engine = engine;
    this.reporter = reporter;
    this.merger = new Merger(engine, Sizing.withThreads(engine.slots()), reporter);
  }

  Day firstLoad(Claim table) throws IOException {
    try (Staging staging = Staging.begin(plan.snapshotOf(night), reporter)) {
      Fresh fresh = reader(plan.snapshot()).readAll(night, staging.scratch("read"));
      Policy policy = plan.request().policy();
      Merged merged =
          policy.deleteWhen() == null
                  && fresh.data().isSortedBy(plan.table().key())
                  && fresh.data().schema().equals(plan.snapshot().schema())
                  && plan.base().merging().addedColumns().isEmpty()
              ? new Merged(
                  fresh.data().moveTo(staging.directory()), fresh.counts(), plan.base().merging())
              : merger.merge(
                  plan.base(),
                  List.of(rowsOf(fresh)),
                  policy.rules(plan.table().key(), night.day(), true),
                  staging,
                  PartNames.unique());
      table.checkHeld();
      return new Day(night, null, staging.publish(snapshotManifest(merged, fresh, List.of())));
    }
  }

  Day onto(Base old, Claim table) throws IOException {
    try (Staging snapshot = Staging.begin(plan.snapshotOf(night), reporter);
        Staging increment = Staging.begin(plan.incrementOf(night), reporter)) {
      Base base =
          new Base(
              plan.snapshot()
                  .recode(
                      old.data(),
                      snapshot.scratch("recoded"),
                      Engine.Threads.ofThisMachine().slots()),
              old.merging());
      Merged replayed = plan.repeats(night) ? null : replayIncrement(base, snapshot);
      if (replayed != null) {
        base = new Base(replayed.data(), replayed.merging());
      }
      Removals removals = new Removals(plan, night, base, snapshot, reporter);
      // Before the read, so that a row which comes back in between is not removed after it.
      ReturnedKeys returned = removals.compareKeys();
      Night reading = returned.needWholeTable() ? night.readingWholeTable() : night;
      Function<Shard, Selection> rows = shard -> night.changed(shard, returned.in(shard));
      Fresh changed = reader(plan.increment()).read(night, rows, increment.scratch("read"));
      Fresh fresh = forSnapshot(reading, rows, changed, snapshot);
      removals.findRespelled(fresh.data());

      List<Layer> layers = new ArrayList<>(removals.layers());
      layers.add(rowsOf(fresh));
      MergeRules rules =
          plan.request()
              .policy()
              .filling(night.wholeTable() ? plan.addedColumns() : List.of())
              .rules(plan.table().key(), night.day(), night.wholeTable());
      Merged merged =
          merger.merge(
              base,
              layers,
              plan.repeats(night) || replayed != null ? rules.continuingDay() : rules,
              snapshot,
              PartNames.unique());
      removals.checkLimit(merged.counts());
      if (replayed != null) {
        merged =
            new Merged(merged.data(), merged.counts().plus(replayed.counts()), merged.merging());
      }

      Manifest incrementManifest = stageIncrement(changed, increment);
      table.checkHeld();
      // The snapshot says that the day is done, so it goes last.
      Published published = increment.publish(incrementManifest);
      return new Day(
          reading,
          published,
          snapshot.publish(
              snapshotManifest(
                  merged, fresh, List.of(old.data().directory(), published.location()))));
    }
  }

  /**
   * Merges the increment that an earlier run published for this day, whose snapshot was never
   * published or has been removed. MySQL may have moved on from those rows. Null if there is none.
   */
  private @Nullable Merged replayIncrement(Base base, Staging snapshot) throws IOException {
    Location location = plan.incrementOf(night);
    Manifest earlier = Manifest.read(location).filter(this::canJoin).orElse(null);
    if (earlier == null || earlier.rows() == 0) {
      return null;
    }
    if (!new Form(earlier.format(), earlier.schema()).fitsByName(plan.snapshot())) {
      reporter.warning(
          location
              + " has other types than the snapshot, so a row of it that has changed again since is"
              + " left out of the snapshot of "
              + night.day()
              + ".");
      return null;
    }
    Dataset rows = Datasets.published(location, earlier);
    Removals removals = new Removals(plan, night, base, snapshot, reporter);
    removals.findRespelled(rows);
    List<Layer> layers = new ArrayList<>(removals.layers());
    layers.add(new Layer(rows, Layer.Role.TABLE_ROWS));
    Merged merged =
        merger.merge(
            base,
            layers,
            plan.request().policy().rules(plan.table().key(), night.day(), false),
            snapshot,
            PartNames.unique());
    return new Merged(
        merged.data().moveTo(snapshot.scratch("replayed")), merged.counts(), merged.merging());
  }

  /** The increment's own rows, unless the snapshot needs more of them or stores them otherwise. */
  private Fresh forSnapshot(
      Night reading, Function<Shard, Selection> rows, Fresh changed, Staging snapshot)
      throws IOException {
    if (reading.wholeTable() && night.from() != null) {
      return reader(plan.snapshot()).readAll(night, snapshot.scratch("read"));
    }
    boolean alike =
        plan.increment().format().equals(plan.snapshot().format())
            && changed.data().schema().equals(plan.snapshot().reading(plan.table()).schema());
    return alike ? changed : reader(plan.snapshot()).read(night, rows, snapshot.scratch("read"));
  }

  /** What earlier runs read for this day stays in its increment: MySQL may have moved on. */
  private Manifest stageIncrement(Fresh changed, Staging staging) throws IOException {
    Form form = plan.increment();
    Manifest earlier = Manifest.read(staging.target()).filter(this::canJoin).orElse(null);
    Provenance provenance = provenance(changed, earlier, List.of());
    if (earlier == null && changed.data().schema().equals(form.schema())) {
      return Manifest.of(changed.data().moveTo(staging.directory()), changed.counts(), provenance);
    }
    Dataset base =
        earlier == null
            ? form.empty(staging.target())
            : form.recode(
                Datasets.published(staging.target(), earlier), staging.scratch("recoded"), 1);
    Merged merged =
        merger.merge(
            new Base(base, Provenance.Merging.PLAIN),
            List.of(rowsOf(changed)),
            MergeRules.upsert(plan.table().key()),
            staging,
            PartNames.unique());
    return Manifest.of(merged.data(), counts(merged, changed), provenance);
  }

  private boolean canJoin(Manifest increment) {
    Provenance.Source was = increment.provenance().source();
    Provenance.Source now = plan.table().source();
    return night.from() != null
        && was != null
        && was.table().equals(now.table())
        && was.database().equals(now.database())
        && Objects.equals(was.filter(), now.filter())
        && was.key().equals(now.key())
        && new Form(increment.format(), increment.schema()).growsInto(plan.increment());
  }

  private Manifest snapshotManifest(Merged merged, Fresh fresh, List<Location> inputs)
      throws IOException {
    Manifest earlier = plan.afresh() ? null : Manifest.read(plan.snapshotOf(night)).orElse(null);
    return Manifest.of(
        merged.data(),
        counts(merged, fresh),
        provenance(fresh, earlier, inputs)
            .withMerging(plan.request().policy().describe(merged.merging())));
  }

  private static Counts counts(Merged merged, Fresh fresh) {
    Counts counts = merged.counts();
    return new Counts(
        counts.read(),
        counts.inserted(),
        counts.updated(),
        counts.unchanged(),
        counts.deleted(),
        fresh.invalidDates());
  }

  /** The window covers those of {@code earlier} runs for the same day. */
  private Provenance provenance(Fresh fresh, @Nullable Manifest earlier, List<Location> inputs) {
    Zone zone = plan.table().zone();
    Zone.Moment start = night.from();
    OffsetDateTime from = start == null ? null : zone.show(start.instant());
    Provenance.Window before = earlier == null ? null : earlier.provenance().window();
    if (from != null && before != null && before.from() != null && before.from().isBefore(from)) {
      from = before.from();
    }
    Provenance.Window window =
        new Provenance.Window(
            from,
            from == null ? null : zone.show(night.to().instant()),
            zone.show(fresh.completeUntil()),
            night.heldBackBy(),
            fresh.consistency(),
            null,
            null);
    return Provenance.ofFiles("sync", startedAt, inputs)
        .withRead(plan.table().source(), window)
        .withDay(
            new Provenance.Day(
                night.day(),
                night.open(),
                plan.layout().column(),
                plan.layout().pattern(),
                plan.freshStart()));
  }

  private static Layer rowsOf(Fresh fresh) {
    return new Layer(fresh.data(), Layer.Role.TABLE_ROWS);
  }

  private TableReader reader(Form form) {
    return new TableReader(plan, form, engine, reporter);
  }
}
