package dev.ladle.pipeline.run;

import dev.ladle.pipeline.feed.append.ReusedIds;
import dev.ladle.pipeline.plan.Gates;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.ladle.common.model.MergeRules;
import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.model.WhenMissing;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.RunContext;
import dev.ladle.common.run.Warning;
import dev.ladle.common.run.Words;
import dev.ladle.common.storage.Lock;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.Zone;
import dev.ladle.extractor.source.ReadPlan;
import dev.ladle.formats.dataset.Counts;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.FormatConverter;
import dev.ladle.merger.diff.DiffSummary;
import dev.ladle.pipeline.feed.ChangeSet;
import dev.ladle.pipeline.feed.PeriodPlan;
import dev.ladle.pipeline.feed.TableReader;
import dev.ladle.pipeline.source.LatestSnapshot;
import dev.ladle.pipeline.source.Shard;
import dev.ladle.pipeline.verify.Verification;
import dev.ladle.tables.Partition;
import dev.ladle.tables.PendingWrite;
import dev.ladle.tables.Table;
import dev.ladle.tables.manifest.Manifest;
import dev.ladle.tables.manifest.Provenance;
import dev.ladle.tables.manifest.SyncMode;
import java.io.IOException;
import java.math.BigInteger;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Makes one period's partition in the append or the replace mode. */
record UnmergedSync(SyncPlan plan, PeriodPlan period, RunContext context) {
  /** Returns the statements of its read, for a dry run. */
  List<ReadPlan> explain() throws IOException {
    return new TableReader(plan.reading(), plan.snapshot()).explain(selection(ids()));
  }

  private Function<Shard, Selection> selection(@Nullable Map<String, Provenance.IdRange> ids) {
    return shard ->
        plan.mode() == SyncMode.REPLACE ? shard.selection() : shard.within(period.when(), ids);
  }

  PeriodResult run(Lock lock) throws IOException {
    Instant startedAt = Instant.now();
    Map<String, Provenance.IdRange> ids = ids();
    try (PendingWrite write =
        plan.target().snapshots().begin(plan.snapshotOf(period), context.reporter())) {
      Partition earlier = plan.mode() == SyncMode.APPEND ? earlier(write) : null;
      ChangeSet rows =
          new TableReader(plan.reading(), plan.snapshot())
              .read(period, selection(ids), write.scratch("read"));
      Dataset fresh =
          FormatConverter.project(
              rows.data(), plan.snapshot(), write.scratch("columns"), context.threads());
      Dataset before =
          earlier != null
              ? earlier.data()
              : plan.mode() == SyncMode.REPLACE
                      && plan.previous() != null
                      && !plan.base().data().files().isEmpty()
                  ? plan.base().data()
                  : null;
      Counts counts = rows.counts();
      Dataset all = fresh;
      if (earlier != null) {
        all = new RereadPeriod(plan, period.when(), context).join(fresh, earlier, write);
        long added = all.rows() - earlier.manifest().rows();
        counts =
            new Counts(
                counts.read(),
                Math.max(0, added),
                0,
                counts.read() - Math.max(0, added),
                Math.max(0, -added),
                counts.invalidDates());
        warnIfLate(earlier, added);
      } else if (before != null) {
        counts = replacing(before, fresh, counts, write);
      }
      Zone zone = plan.table().zone();
      Provenance.Window window =
          new Provenance.Window(
              period.from() == null ? null : zone.show(period.from().instant()),
              period.from() == null ? null : zone.show(period.to().instant()),
              zone.show(rows.completeUntil()),
              period.heldBackBy(),
              rows.consistency(),
              null,
              null,
              ids,
              null,
              null);
      Provenance provenance =
          plan.provenance(period, window, startedAt, List.of(), skipsPast(write))
              .withMerging(
                  MergeRules.PLAIN.withWhenMissing(
                      plan.mode() == SyncMode.REPLACE ? WhenMissing.DELETE : WhenMissing.KEEP));
      Manifest manifest = Manifest.of(all.moveTo(write.directory()), counts, provenance);
      Dataset read =
          all.equals(rows.data()) ? new Partition(write.directory(), manifest).data() : rows.data();
      Verification verified =
          plan.request()
              .gates()
              .check(
                  new Gates.Candidate(plan, period.when(), before, read, write, manifest), context);
      lock.checkHeld();
      return new PeriodResult(
          period, null, plan.commit(period, write, manifest, verified, context.reporter()));
    }
  }

  /** Counts what changes, and fails if too many rows would go. */
  private Counts replacing(Dataset before, Dataset now, Counts read, PendingWrite write)
      throws IOException {
    DiffSummary changes = Gates.compare(before, now, plan, write, context);
    Provenance.Source was = requireNonNull(plan.previous()).source();
    Provenance.Source source = plan.table().source();
    // Without the same key on both sides, a changed row looks like one that went and one that came.
    boolean paired =
        was != null
            && !source.key().isEmpty()
            && was.key().equals(source.key())
            && source.key().stream()
                .allMatch(
                    name ->
                        Objects.equals(was.mysqlTypes().get(name), source.mysqlTypes().get(name)))
            && was.choices().equals(source.choices());
    plan.request()
        .policy()
        .limit()
        .check(paired ? changes.count("removed") : before.rows() - now.rows(), before.rows());
    return new Counts(
        read.read(),
        changes.count("added"),
        changes.count("changed"),
        read.read() - changes.count("added") - changes.count("changed"),
        changes.count("removed"),
        read.invalidDates());
  }

  /** True if retention or the start of a rebuild says that the user wants no earlier rows. */
  private boolean skipsPast(PendingWrite write) throws IOException {
    return plan.mode() == SyncMode.APPEND
        && (plan.request().oldRows().periodsKept() != null
            || write.previous().filter(earlier -> earlier.provenance().skipsPast()).isPresent()
            || (plan.request().timing().first() != null
                && period.equals(plan.periods().get(0))
                && plan.target().snapshots().periods().headMap(period.when()).keySet().stream()
                    .allMatch(SyncPeriod::isUnstamped)));
  }

  /** Returns the partition whose rows must stay, which is none under {@code --full}. */
  private @Nullable Partition earlier(PendingWrite write) throws IOException {
    Partition earlier =
        write.previous().filter(found -> found.provenance().mode() == SyncMode.APPEND).orElse(null);
    if (plan.request().timing().full() && period.last()) {
      return null;
    }
    if (earlier == null && plan.target().snapshots().isFinished(plan.snapshotOf(period))) {
      throw new LadleException(
          "%s holds data that the append mode did not write. Move it away, or replace it with --dt"
              + " %s --full.",
          write.target(), period.when());
    }
    return earlier;
  }

  private void warnIfLate(Partition earlier, long added) {
    if (added > 0
        && !period.when().isUnstamped()
        && !requireNonNull(earlier.provenance().day()).open()) {
      context
          .reporter()
          .warning(
              Warning.LATE_ROWS,
              "Adding %s to %s, which was published without. Run again whatever has read it.",
              Words.count(added, "row"),
              earlier.location());
    }
  }

  /** Returns the ids that the period covers, by shard, or null if it goes by time. */
  private @Nullable Map<String, Provenance.IdRange> ids() throws IOException {
    if (plan.table().first().counter() == null || period.when().isUnstamped()) {
      return null;
    }
    Table stored = plan.target().snapshots();
    Map<String, Provenance.IdRange> own =
        stored
            .read(plan.snapshotOf(period))
            .map(found -> requireNonNull(found.provenance().window()).ids())
            .orElse(null);
    LatestSnapshot latest = plan.previous();
    if (own != null
        && !(period.last()
            && plan.request().timing().first() == null
            && (requireNonNull(latest).isOpen()
                || plan.request().timing().force()
                || plan.request().timing().full()))) {
      return own;
    }
    Map<String, Provenance.IdRange> before =
        own != null
            ? own
            : latest == null
                ? Map.of()
                : requireNonNullElse(
                    requireNonNull(latest.published().provenance().window()).ids(), Map.of());
    Map<String, Provenance.IdRange> ids = new TreeMap<>();
    // A shard that is away for now keeps its place.

    before.forEach(
        (shard, range) ->
            ids.put(
                shard, own != null ? range : new Provenance.IdRange(range.upTo(), range.upTo())));
    List<String> restarted =
        latest != null && plan.request().timing().full()
            ? new ReusedIds(plan.request(), plan.reading(), latest).find()
            : List.of();
    for (Shard shard : plan.table().shards()) {
      Provenance.IdRange known = ids.getOrDefault(shard.id(), new Provenance.IdRange(null, null));
      String greatest =
          shard
              .database()
              .watermarks()
              .counter(requireNonNull(shard.counter()))
              .greatest(Selection.all(shard.relation()))
              .orElse(known.upTo());
      boolean fellBack =
          known.upTo() != null
              && new BigInteger(requireNonNull(greatest)).compareTo(new BigInteger(known.upTo()))
                  < 0;
      ids.put(
          shard.id(),
          restarted.contains(shard.id())
              ? new Provenance.IdRange(null, greatest)
              : fellBack ? known : new Provenance.IdRange(known.after(), greatest));
    }
    return ids;
  }
}
