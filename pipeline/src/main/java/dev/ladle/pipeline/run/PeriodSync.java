package dev.ladle.pipeline.run;

import dev.ladle.pipeline.plan.Gates;
import dev.ladle.pipeline.plan.SyncTarget;
import dev.ladle.pipeline.plan.DailyRules;
import dev.ladle.pipeline.plan.ColumnChanges;
import static java.util.Objects.requireNonNull;

import dev.ladle.common.model.MergeRules;
import dev.ladle.common.model.WhenMissing;
import dev.ladle.common.run.RunContext;
import dev.ladle.common.run.Warning;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Lock;
import dev.ladle.extractor.schema.Zone;
import dev.ladle.formats.dataset.Counts;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.FileLayout;
import dev.ladle.formats.dataset.FormatConverter;
import dev.ladle.formats.dataset.MergeBase;
import dev.ladle.formats.dataset.MergeResult;
import dev.ladle.formats.dataset.WallClocks;
import dev.ladle.merger.merge.MergeSpec;
import dev.ladle.pipeline.feed.ChangeSet;
import dev.ladle.pipeline.feed.ChangeFeed;
import dev.ladle.pipeline.feed.ChangeFeed.Output;
import dev.ladle.pipeline.feed.PeriodPlan;
import dev.ladle.pipeline.feed.ZoneGuard;
import dev.ladle.pipeline.source.LatestSnapshot;
import dev.ladle.pipeline.verify.Verification;
import dev.ladle.pipeline.write.WriteMode;
import dev.ladle.tables.Partition;
import dev.ladle.tables.PendingWrite;
import dev.ladle.tables.manifest.Manifest;
import dev.ladle.tables.manifest.Provenance;
import dev.ladle.tables.manifest.Replay;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Makes one day's increment and snapshot. Both are complete before either is published. */
final class PeriodSync {
  private final SyncPlan plan;
  private PeriodPlan period;
  private final RunContext context;
  private final SyncTarget target;
  private final DailyRules policy;
  private final Instant startedAt = Instant.now();

  PeriodSync(SyncPlan plan, PeriodPlan period, RunContext context) {
    this.plan = plan;
    this.period = period;
    this.context = context;
    this.target = plan.target();
    this.policy = plan.request().policy();
  }

  PeriodResult firstLoad(Lock lock) throws IOException {
    try (PendingWrite snapshot =
        target.snapshots().begin(plan.snapshotOf(period), context.reporter())) {
      ChangeSet rows = plan.changes().readAll(period, new Output(plan.snapshot(), snapshot));
      MergeRules rules = plan.base().rules();
      boolean needsNoMerge =
          rules.deleteWhen() == null
              && rules.addedColumns().isEmpty()
              && rows.data().isSortedBy(plan.table().key())
              && rows.data().schema().equals(plan.snapshot().schema());
      WriteMode mode =
          needsNoMerge
              ? new WriteMode.AsRead(rules)
              : new WriteMode.Merge(plan.base(), spec(policy, true));
      MergeResult merged = mode.write(rows, snapshot, context);
      Manifest manifest = snapshotManifest(merged, rows, null, List.of());
      Verification verified =
          passGates(null, needsNoMerge ? merged.data() : rows.data(), snapshot, manifest);
      lock.checkHeld();
      return new PeriodResult(
          period, null, plan.commit(period, snapshot, manifest, verified, context.reporter()));
    }
  }

  /** {@code before} is the snapshot that {@code old} comes from. */
  PeriodResult onto(MergeBase old, LatestSnapshot before, Lock lock) throws IOException {
    try (PendingWrite snapshot =
            target.snapshots().begin(plan.snapshotOf(period), context.reporter());
        PendingWrite increment =
            requireNonNull(target.increments())
                .begin(plan.incrementOf(period), context.reporter())) {
      Output output = new Output(plan.snapshot(), snapshot);
      ColumnChanges cleaner = before.equals(plan.previous()) ? plan.cleaner() : null;
      MergeBase base =
          old.withData(
              inSnapshotFormat(
                  cleaner == null
                      ? old.data()
                      : cleaner.clean(old.data(), snapshot.scratch("cleaned"), context.threads()),
                  snapshot));
      Dataset yesterday = base.data();
      Partition earlier = earlierRun(increment).filter(this::canJoin).orElse(null);
      MergeResult replayed =
          earlier == null || plan.repeats(period) ? null : replay(earlier, base, output);
      if (replayed != null) {
        base = new MergeBase(replayed.data(), replayed.rules());
      }
      ChangeFeed.Changes changes =
          plan.changes().readSince(base, period, new Output(plan.increment(), increment), output);
      // The source may have found that it must read the whole table.
      period = changes.period();
      ChangeSet rows = changes.forSnapshot();
      MergeSpec spec =
          spec(
              policy
                  .filling(period.wholeTable() ? plan.newColumns() : List.of())
                  .filling(changes.unfilled()),
              period.wholeTable());
      boolean sameDay = plan.repeats(period) || replayed != null;
      MergeResult merged =
          new WriteMode.Merge(plan.withSnapshotColumns(base), sameDay ? spec.continuingDay() : spec)
              .write(rows, snapshot, context);
      checkDeleteLimit(base, merged.counts(), rows.replacedKeys());
      Manifest manifest =
          snapshotManifest(
              replayed == null ? merged : merged.plus(replayed.counts()),
              rows,
              snapshot.previous().orElse(null),
              List.of(old.data().directory(), increment.target()));
      Verification verified = passGates(yesterday, rows.data(), snapshot, manifest);
      Replay replay = replay(changes, spec, before, increment, cleaner != null);
      Manifest incrementManifest =
          writeIncrement(
              changes.forIncrement(), period.from() == null ? null : earlier, replay, increment);
      lock.checkHeld();
      // The snapshot marks the day as done, so it is committed last.

      Partition published = increment.commit(incrementManifest);
      return new PeriodResult(
          changes.period(),
          published,
          plan.commit(period, snapshot, manifest, verified, context.reporter()));
    }
  }

  private @Nullable Verification passGates(
      @Nullable Dataset before, Dataset read, PendingWrite snapshot, Manifest manifest)
      throws IOException {
    return plan.request()
        .gates()
        .check(new Gates.Candidate(plan, period.when(), before, read, snapshot, manifest), context);
  }

  /** Records how the snapshot follows from the increment, or why it does not. */
  private Replay replay(
      ChangeFeed.Changes changes,
      MergeSpec spec,
      LatestSnapshot before,
      PendingWrite increment,
      boolean cleaned)
      throws IOException {
    Partition earlier = earlierRun(increment).orElse(null);
    Replay first = earlier == null ? null : earlier.provenance().replay();
    List<Replay.Removal> removals =
        Replays.store(changes.forSnapshot().removals(), increment.directory());
    String obstacle = null;
    if (changes.period().wholeTable() && period.from() != null) {
      obstacle =
          "the whole table was read again, and its increment holds only the rows with a new stamp";
    } else if (cleaned) {
      obstacle = "columns were renamed, masked or excluded that night";
    } else if (!plan.increment().fitsByName(plan.snapshot())) {
      obstacle = "its increment has other types than the snapshot";
    } else if ((earlier != null || plan.repeats(period))
        && period.from() != null
        && !(first != null
            && first.obstacle() == null
            && first.removals().isEmpty()
            && first.rules() == null
            && removals.isEmpty()
            && canJoin(requireNonNull(earlier))
            && spec.rules().equals(MergeRules.PLAIN))) {
      obstacle = "several runs made it, and the order of their changes is not stored";
    }
    boolean again = plan.repeats(period) && first != null;
    return new Replay(
        again ? requireNonNull(first).onto() : before.period().toString(),
        (again && requireNonNull(first).ontoEdited())
            || (before.manifest() != null && before.manifest().provenance().isEdited()),
        period.wholeTable(),
        spec.rules().equals(MergeRules.PLAIN) ? null : spec.rules(),
        removals,
        obstacle != null
                || first == null
                || period.from() != null
                || spec.rules().whenMissing() == WhenMissing.DELETE
            ? obstacle
            : "several runs made it, and only the last one's rows are stored");
  }

  private Dataset inSnapshotFormat(Dataset old, PendingWrite snapshot) throws IOException {
    // Most nights convert nothing, and each working directory costs calls to the file system.
    if (old.format().equals(plan.snapshot().format())
        && !WallClocks.differ(old.schema(), plan.snapshot().schema())) {
      return old;
    }
    Dataset retimed =
        FormatConverter.retime(
            old,
            plan.snapshot(),
            () ->
                plan.table()
                    .zone()
                    .require("the times of " + old.directory() + " must be converted")
                    .getId(),
            snapshot.scratch("retimed"),
            context.threads());
    return plan.snapshot().recode(retimed, snapshot.scratch("recoded"), context.threads());
  }

  private MergeSpec spec(DailyRules rules, boolean wholeTable) {
    return rules.spec(plan.table().key(), period.when().day(), wholeTable).at(startedAt);
  }

  /**
   * Merges the increment that an earlier run published for this day, whose snapshot was never
   * published or has been removed. The source may have changed those rows again since. Returns null
   * if it merged nothing.
   */
  private @Nullable MergeResult replay(Partition increment, MergeBase base, Output snapshot)
      throws IOException {
    if (increment.manifest().rows() == 0) {
      return null;
    }
    if (!increment.manifest().layout().fitsByName(plan.snapshot())) {
      context
          .reporter()
          .warning(
              Warning.OLD_FILES_DIFFER,
              "%s has other types than the snapshot, so a row of it that has changed again since is"
                  + " left out of the snapshot of %s.",
              increment.location(),
              period.when());
      return null;
    }
    ChangeSet rows = plan.changes().replay(base, period, increment.data(), snapshot);
    MergeResult merged =
        new WriteMode.Merge(plan.withSnapshotColumns(base), spec(policy, false))
            .write(rows, snapshot.write(), context);
    return new MergeResult(
        merged.data().moveTo(snapshot.write().scratch("replayed")),
        merged.counts(),
        merged.rules());
  }

  private void checkDeleteLimit(MergeBase base, Counts counts, long replacedKeys) {
    long lost = counts.deleted() - replacedKeys;
    if (policy.deletes() != WhenMissing.KEEP && lost > 0) {
      policy.limit().check(lost, liveRowsBefore(base, counts));
    }
  }

  /**
   * Marked rows and past versions would hide a large loss, and another tool's text is uncounted.
   */
  private long liveRowsBefore(MergeBase base, Counts counts) {
    long stored = base.data().rows();
    if (stored > 0 && base.rules().marks().isEmpty() && base.rules().history() == null) {
      return stored;
    }
    long now =
        plan.table().shards().stream()
            .mapToLong(shard -> shard.database().metadata().count(shard.selection()))
            .sum();
    long before = Math.max(0, now - counts.inserted()) + counts.deleted();
    return stored > 0 ? Math.min(stored, before) : before;
  }

  /**
   * Rows that earlier runs read for this day stay, since the source may have changed them since.
   */
  private Manifest writeIncrement(
      ChangeSet rows, @Nullable Partition earlier, Replay replay, PendingWrite out)
      throws IOException {
    FileLayout fileLayout = plan.increment();
    WriteMode mode = new WriteMode.AsRead(MergeRules.PLAIN);
    if (earlier != null || !rows.data().schema().equals(fileLayout.schema())) {
      Dataset old =
          earlier == null
              ? fileLayout.empty(out.target())
              : fileLayout.recode(earlier.data(), out.scratch("recoded"), 1);
      mode =
          new WriteMode.Merge(
              new MergeBase(old, MergeRules.PLAIN), MergeSpec.upsert(plan.table().key()));
    }
    return Manifest.of(
        mode.write(rows, out, context), provenance(rows, earlier, List.of()).withReplay(replay));
  }

  private boolean canJoin(Partition increment) {
    Provenance.Source was = increment.provenance().source();
    Provenance.Source now = plan.table().source();
    return period.from() != null
        && was != null
        && was.table().equals(now.table())
        && was.database().equals(now.database())
        && Objects.equals(was.filter(), now.filter())
        && was.key().equals(now.key())
        && was.choices().equals(now.choices())
        && increment.manifest().layout().growsInto(plan.increment());
  }

  /** The manifest records the delete policy, however this day's deletes were found. */
  private Manifest snapshotManifest(
      MergeResult merged, ChangeSet rows, @Nullable Partition earlier, List<Location> inputs) {
    return Manifest.of(
        merged.data(),
        merged.counts(),
        provenance(rows, earlier, inputs)
            .withMerging(merged.rules().withWhenMissing(policy.deletes())));
  }

  /** The window also covers that of an {@code earlier} run for the same day. */
  private Provenance provenance(
      ChangeSet rows, @Nullable Partition earlier, List<Location> inputs) {
    Zone zone = plan.table().zone();
    Zone.Moment start = period.from();
    OffsetDateTime from = start == null ? null : zone.show(start.instant());
    Provenance.Window before = earlier == null ? null : earlier.provenance().window();
    if (from != null && before != null && before.from() != null && before.from().isBefore(from)) {
      from = before.from();
    }
    Provenance.Window window =
        new Provenance.Window(
            from,
            from == null ? null : zone.show(period.to().instant()),
            zone.show(rows.completeUntil()),
            period.heldBackBy(),
            rows.consistency(),
            null,
            null,
            null,
            rows.log(),
            newestStamps(rows));
    return plan.provenance(period, window, startedAt, inputs, false);
  }

  /**
   * Nothing is known of the stamps at the time when a resumed load began, and no count equals -1.
   */
  private Provenance.@Nullable NewestStamps newestStamps(ChangeSet rows) {
    Duration lag = new ZoneGuard(plan.table(), Duration.ZERO).greatestLag(rows.completeUntil());
    return rows.completeUntil().equals(period.completeUntil()) || lag.isZero()
        ? period.newest()
        : new Provenance.NewestStamps(
            plan.table().zone().show(rows.completeUntil().minus(lag)), -1);
  }

  /**
   * Returns the increment that an earlier run published for this period, unless a log gives all its
   * changes again.
   */
  private Optional<Partition> earlierRun(PendingWrite increment) throws IOException {
    return plan.request().changes().readsLog() && !plan.repeats(period)
        ? Optional.empty()
        : increment.previous();
  }
}
