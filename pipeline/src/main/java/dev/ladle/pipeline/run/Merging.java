package dev.ladle.pipeline.run;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.model.WhenMissing;
import dev.ladle.common.run.RunContext;
import dev.ladle.formats.dataset.Counts;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.FileLayout;
import dev.ladle.formats.dataset.FormatConverter;
import dev.ladle.formats.dataset.MergeBase;
import dev.ladle.formats.dataset.MergeResult;
import dev.ladle.formats.dataset.PartNames;
import dev.ladle.formats.dataset.WallClocks;
import dev.ladle.formats.dataset.Workspace;
import dev.ladle.merger.diff.LiveRows;
import dev.ladle.merger.diff.MissingKeys;
import dev.ladle.merger.merge.MergeInput;
import dev.ladle.merger.merge.MergeSpec;
import dev.ladle.pipeline.feed.ChangeFeed;
import dev.ladle.pipeline.feed.ChangeSet;
import dev.ladle.pipeline.feed.PeriodPlan;
import dev.ladle.pipeline.plan.ColumnChanges;
import dev.ladle.pipeline.plan.DailyRules;
import dev.ladle.pipeline.source.AuditRequest;
import dev.ladle.pipeline.source.LatestSnapshot;
import dev.ladle.tables.Transaction;
import dev.ladle.tables.manifest.Audit;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Merges one period's changes onto the snapshot before, and stores them as its increment. */
final class Merging implements WriteMode {
  private final Night night;
  private final MergeBase old;
  private final LatestSnapshot before;
  private final Transaction.Side increment;
  private final DailyRules policy;
  private final RunContext context;
  private @Nullable IncrementWriter stored;

  /** {@code before} is the snapshot that {@code old} comes from. */
  Merging(Night night, MergeBase old, LatestSnapshot before, Transaction.Side increment) {
    this.night = night;
    this.old = old;
    this.before = before;
    this.increment = increment;
    this.policy = night.request().policy();
    this.context = night.context();
  }

  @Override
  public Written write(PeriodPlan planned, Transaction.Side out, Instant startedAt)
      throws IOException {
    Workspace files = out.files();
    MergeBase base = old.withData(inSnapshotFormat(files));
    Dataset yesterday = base.data();
    boolean repeats = before.period().equals(planned.when());
    EarlierRun earlier = EarlierRun.find(night, planned, increment, before);
    boolean first = before.equals(night.seen().previous());
    MergeResult replayed =
        earlier == null
            ? null
            : earlier.applyIfUnpublished(
                base, spec(policy, planned, false, startedAt, repeats), files);
    if (replayed != null) {
      base = new MergeBase(replayed.data(), replayed.rules());
    }
    ChangeFeed.Output snapshot = new ChangeFeed.Output(night.shape().snapshot(), files);
    ChangeFeed.Onto onto =
        new ChangeFeed.Onto(
            base,
            new ChangeFeed.Output(night.shape().increment(), increment.files()),
            first ? night.plan().changes().toFill() : List.of());
    boolean sameDay = repeats || replayed != null;
    Applied applied =
        apply(night.feed().read(planned, snapshot, onto), base, sameDay, files, startedAt);

    AuditRequest request = night.audit(planned, before, startedAt);
    Audit audit = request.before().carried();
    if (applied.read.period().wholeTable()) {
      audit = night.afterWholeRead(applied.read, startedAt);
    } else if (request.isDue(applied.merged.data().rows())) {
      MergeResult draft = applied.merged.under(policy.deletes());
      Mending.Outcome outcome =
          new Mending(night, snapshot, onto)
              .run(request, applied.read, new MergeBase(draft.data(), draft.rules()));
      audit = outcome.audit();
      if (outcome.changes() != null) {
        draft.data().moveTo(files.scratch("unmended"));
        applied = apply(outcome.changes(), base, sameDay, files, startedAt);
      }
    }

    ChangeFeed.Changes read = applied.read;
    PeriodPlan period = read.period();
    ChangeSet rows = read.forSnapshot();
    MergeSpec spec = applied.spec;
    MergeResult merged = applied.merged;
    long lost = merged.counts().deleted() - rows.replacedKeys();
    if (policy.deletes() != WhenMissing.KEEP && lost > 0) {
      policy.limit().check(lost, liveRowsBefore(base, merged.counts()));
    }
    boolean reduced =
        period.wholeTable() && earlier == null && !repeats && canCompare(base, read.forIncrement());
    ChangeFeed.Changes changes =
        new ChangeFeed.Changes(
            period,
            reduced
                ? LiveRows.differing(
                    base, read.forIncrement(), night.table().key(), increment.files(), context)
                : read.forIncrement(),
            rows,
            read.unfilled());
    stored =
        new IncrementWriter(
            night,
            changes,
            audit,
            period.wholeTable() && !reduced,
            spec,
            before,
            earlier,
            startedAt);
    return new Written(
        changes,
        (replayed == null ? merged : merged.plus(replayed.counts())).under(policy.deletes()),
        yesterday,
        night.provenance(
            changes,
            audit,
            out.previous().orElse(null),
            startedAt,
            List.of(old.data().directory(), increment.target())));
  }

  /** A change set, and what it makes of the snapshot. */
  private record Applied(ChangeFeed.Changes read, MergeSpec spec, MergeResult merged) {}

  private Applied apply(
      ChangeFeed.Changes read, MergeBase base, boolean sameDay, Workspace files, Instant startedAt)
      throws IOException {
    // The feed may have found that it must read the whole table.
    PeriodPlan period = read.period();
    ChangeSet rows = read.forSnapshot();
    if (period.wholeTable() && policy.deletes() != WhenMissing.KEEP) {
      rows =
          rows.removing(
              new MergeInput(
                  MissingKeys.of(base, rows.data(), night.table().key(), files.aside(), context),
                  MergeInput.Role.ofKeys(policy.deletes())));
    }
    boolean first = before.equals(night.seen().previous());
    MergeSpec spec =
        spec(
            policy
                .filling(period.wholeTable() || first ? night.plan().changes().added() : List.of())
                .filling(read.unfilled()),
            period,
            period.wholeTable(),
            startedAt,
            sameDay);
    return new Applied(
        new ChangeFeed.Changes(period, read.forIncrement(), rows, read.unfilled()),
        spec,
        rows.mergeOnto(night.shape().fit(base), spec, files, PartNames.unique(), context));
  }

  /**
   * A reload's increment needs only the rows that differ. A table that merely lacks a check column
   * keeps whole increments.
   */
  private boolean canCompare(MergeBase base, Dataset read) {
    return (night.request().changes().readsLog()
            || night.request().changes().readsWhole()
            || !night.table().first().checks().isEmpty())
        && !base.data().foreign()
        && Objects.equals(base.data().format().int96Zone(), read.format().int96Zone())
        && LiveRows.fit(base.data().schema(), read.schema());
  }

  @Override
  public void passed(Written written) throws IOException {
    requireNonNull(stored).stage(increment);
  }

  private MergeSpec spec(
      DailyRules rules, PeriodPlan period, boolean wholeTable, Instant startedAt, boolean sameDay) {
    MergeSpec spec = rules.spec(night.table().key(), period.when().day(), wholeTable, startedAt);
    return sameDay ? spec.continuingDay() : spec;
  }

  private Dataset inSnapshotFormat(Workspace files) throws IOException {
    ColumnChanges choices = night.plan().choices();
    FileLayout layout = night.shape().snapshot();
    // Most nights convert nothing, and each working directory costs calls to the file system.
    Dataset rows =
        before.equals(night.seen().previous()) && choices.changesRows()
            ? choices.clean(old.data(), files.scratch("cleaned"), context.threads())
            : old.data();
    if (rows.format().equals(layout.format())
        && !WallClocks.differ(rows.schema(), layout.schema())) {
      return rows;
    }
    Dataset retimed =
        FormatConverter.retime(
            rows,
            layout,
            () ->
                night
                    .table()
                    .zone()
                    .require("the times of " + rows.directory() + " must be converted")
                    .getId(),
            files.scratch("retimed"),
            context.threads());
    return layout.recode(retimed, files.scratch("recoded"), context.threads());
  }

  /**
   * Marked rows and past versions would hide a large loss, and another tool's text is uncounted.
   */
  private long liveRowsBefore(MergeBase base, Counts counts) {
    long rows = base.data().rows();
    if (rows > 0 && base.rules().marks().isEmpty() && base.rules().history() == null) {
      return rows;
    }
    long now =
        night.table().shards().stream()
            .mapToLong(shard -> shard.database().metadata().count(shard.selection()))
            .sum();
    long live = Math.max(0, now - counts.inserted()) + counts.deleted();
    return rows > 0 ? Math.min(rows, live) : live;
  }
}
