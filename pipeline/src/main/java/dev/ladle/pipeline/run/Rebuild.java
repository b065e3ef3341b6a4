package dev.ladle.pipeline.run;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import dev.ladle.common.model.MergeRules;
import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.model.WhenMissing;
import dev.ladle.common.rows.Key;
import dev.ladle.common.rows.MaskKey;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.RunContext;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.storage.Lock;
import dev.ladle.formats.dataset.Counts;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.FileLayout;
import dev.ladle.formats.dataset.ForeignText;
import dev.ladle.formats.dataset.FormatConverter;
import dev.ladle.formats.dataset.MergeBase;
import dev.ladle.formats.dataset.MergeResult;
import dev.ladle.formats.dataset.PartNames;
import dev.ladle.formats.dataset.Workspace;
import dev.ladle.merger.merge.MergeSpec;
import dev.ladle.merger.merge.Merger;
import dev.ladle.pipeline.feed.AskedPeriod;
import dev.ladle.pipeline.feed.ChangeSet;
import dev.ladle.pipeline.plan.ColumnChanges;
import dev.ladle.pipeline.source.ColumnRequest;
import dev.ladle.pipeline.source.LatestSnapshot;
import dev.ladle.tables.Partition;
import dev.ladle.tables.PeriodPartition;
import dev.ladle.tables.Table;
import dev.ladle.tables.TableFormat;
import dev.ladle.tables.TableState;
import dev.ladle.tables.Transaction;
import dev.ladle.tables.manifest.ColumnChoices;
import dev.ladle.tables.manifest.Provenance;
import dev.ladle.tables.manifest.Replay;
import dev.ladle.tables.manifest.SourceChanges;
import java.io.IOException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes snapshots again from the one before and the stored increments. It needs no database.
 *
 * @param maskKey is asked only if a night began to hash a column
 */
public record Rebuild(
    SyncCatalog catalog, Supplier<@Nullable MaskKey> maskKey, RunContext context) {
  /** One snapshot to make. {@code existing} is the one that it replaces. */
  private record Step(
      PeriodPartition place, Partition increment, Replay replay, @Nullable Partition existing) {}

  /**
   * Checks every period before it writes the first.
   *
   * @param to null for the latest increment
   * @param mayDiscard whether corrections that were made to a snapshot may be lost
   */
  public List<Partition> run(
      AskedPeriod from,
      @Nullable AskedPeriod to,
      boolean mayDiscard,
      boolean dryRun,
      LocalDateTime now)
      throws IOException {
    Table snapshots = catalog.target().snapshots();
    Table increments = requireNonNull(catalog.target().increments());
    try (Lock lock = dryRun ? null : snapshots.lock(context.reporter());
        Lock other = dryRun ? null : increments.lock(context.reporter())) {
      List<Step> steps = steps(from, to, mayDiscard, now);
      LatestSnapshot onto = onto(steps.get(0));
      List<Partition> made = new ArrayList<>();
      for (Step step : steps) {
        if (lock == null) {
          made.add(new Partition(step.place.location(), step.increment.manifest()));
        } else {
          requireNonNull(other).checkHeld();
          Partition rebuilt = merge(onto, step, lock);
          made.add(rebuilt);
          catalog.refresh(step.place, rebuilt);
          onto = new LatestSnapshot(snapshots, step.place, rebuilt.manifest());
        }
      }
      if (!dryRun && catalog.snapshotTable().isPresent()) {
        catalog.update(context.reporter());
      }
      return made;
    }
  }

  private List<Step> steps(
      AskedPeriod from, @Nullable AskedPeriod to, boolean mayDiscard, LocalDateTime now)
      throws IOException {
    Table snapshots = catalog.target().snapshots();
    Table increments = requireNonNull(catalog.target().increments());
    TableState changes = increments.state();
    NavigableMap<SyncPeriod, PeriodPartition> stored = changes.readFinished();
    if (stored.isEmpty() || changes.isAppended()) {
      throw new LadleException(
          "%s holds no increments of a merge. Check the table and the directory; for an append"
              + " table, add --mode append.",
          increments);
    }
    snapshots.checkUntouched(false, context.reporter());
    TableState state = snapshots.state();
    if (snapshots.format() == TableFormat.ICEBERG
        && state.latest() != null
        && !state.owns(state.latest())) {
      throw new LadleException(
          "%s is not an Iceberg table yet. Run ladle sync first, or leave out --table-format.",
          snapshots);
    }
    boolean hourly = stored.lastKey().isHour();
    SyncPeriod first = from.first(now, hourly);
    SyncPeriod last =
        to == null ? Collections.max(List.of(first, stored.lastKey())) : to.last(now, hourly);
    if (first.isAfter(last)) {
      throw new UsageException("--from %s is after --to %s. Give an earlier one.", first, last);
    }
    for (SyncPeriod period :
        Stream.concat(
                Stream.of(first, last),
                state.readFinished().subMap(first, true, last, true).keySet().stream())
            .toList()) {
      if (!stored.containsKey(period)) {
        throw refusal(period, "it has no increment, as after a first load or --keep-increments");
      }
    }
    List<Step> steps = new ArrayList<>();
    for (PeriodPartition place : stored.subMap(first, true, last, true).values()) {
      steps.add(
          step(
              place,
              steps.isEmpty() ? null : steps.get(steps.size() - 1).place.period(),
              mayDiscard));
    }
    return steps;
  }

  private Step step(PeriodPartition place, @Nullable SyncPeriod before, boolean mayDiscard)
      throws IOException {
    SyncPeriod period = place.period();
    Table snapshots = catalog.target().snapshots();
    Partition increment =
        requireNonNull(catalog.target().increments())
            .read(place)
            .filter(found -> found.provenance().day() != null)
            .orElseThrow(() -> refusal(period, "another tool wrote its increment"));
    PeriodPartition target = snapshots.place(place.layout(), period);
    Partition existing = snapshots.read(target).orElse(null);
    Replay replay =
        requireNonNullElseGet(
            increment.provenance().replay(), () -> ofFirstRelease(period, increment, existing));
    if (replay.obstacle() != null) {
      throw refusal(
          period,
          switch (replay.obstacle()) {
            case OTHER_TYPES -> "its increment has other types than the snapshot";
            case SEVERAL_RUNS ->
                "several runs made it, and their order matters under its rules or after what"
                    + " changed between them";
            case EARLIER_RELEASE ->
                "an earlier release wrote its increment, and did not store all that the night did";
          });
    }
    if (existing != null && existing.provenance().inputs().isEmpty()) {
      throw refusal(period, "it was started afresh from the source");
    }
    if (before != null && !replay.onto().equals(before.toString())) {
      throw refusal(period, "the increment of " + replay.onto() + " is missing");
    }
    if (!mayDiscard
        && ((existing != null && existing.provenance().isEdited())
            || (before != null && replay.ontoEdited()))) {
      throw new LadleException(
          "Cannot rebuild %s: it was repaired or edited after its night, and no increment holds"
              + " that change. Nothing was changed. Start after it, or add --allow-discard to lose"
              + " the correction.",
          existing != null && existing.provenance().isEdited() ? period : before);
    }
    increment.data();
    for (Replay.Removal removal : replay.removals()) {
      if (!increment.location().child(removal.file().name()).exists()) {
        throw refusal(period, "its increment has lost the keys of the deleted rows");
      }
    }
    return new Step(target, increment, replay, existing);
  }

  /**
   * Release 0.1.0 recorded no replay, but its snapshot shows whether the increment alone made it.
   */
  private static Replay ofFirstRelease(
      SyncPeriod period, Partition increment, @Nullable Partition existing) {
    Counts counts = existing == null ? Counts.NONE : existing.manifest().counts();
    if (existing == null
        || counts.deleted() > 0
        || counts.read() != increment.manifest().rows()
        || requireNonNull(increment.provenance().window()).from() == null) {
      throw refusal(
          period, "release 0.1.0 wrote its increment, and did not store all that the night did");
    }
    return new Replay(
        period.plus(-1).toString(),
        false,
        false,
        existing.provenance().rules().withWhenMissing(WhenMissing.KEEP),
        null,
        List.of(),
        false,
        null,
        null);
  }

  private LatestSnapshot onto(Step first) throws IOException {
    Table snapshots = catalog.target().snapshots();
    PeriodPartition place =
        snapshots.state().readFinished().get(SyncPeriod.parse(first.replay.onto()));
    if (place == null) {
      throw refusal(
          first.place.period(),
          "the snapshot of " + first.replay.onto() + ", which it was made from, is gone");
    }
    LatestSnapshot onto =
        new LatestSnapshot(
            snapshots, place, snapshots.read(place).map(Partition::manifest).orElse(null));
    open(onto);
    return onto;
  }

  private MergeBase open(LatestSnapshot onto) throws IOException {
    return onto.open(catalog.describe(onto, ForeignText.UNDESCRIBED));
  }

  private Partition merge(LatestSnapshot onto, Step step, Lock lock) throws IOException {
    Instant startedAt = context.clock().instant();
    Provenance night = step.increment.provenance();
    Provenance.Source source = requireNonNull(night.source());
    MergeRules rules = requireNonNullElse(step.replay.rules(), MergeRules.PLAIN);
    try (Transaction transaction =
        Transaction.begin(catalog.target().snapshots(), step.place, lock, context.reporter())) {
      Workspace files = transaction.partition().files();
      MergeBase old = open(onto);
      MergeBase base =
          old.withData(
              underChoices(
                  old.data(),
                  onto.manifest() == null ? null : onto.manifest().provenance().source(),
                  step.increment,
                  files));
      if (step.existing != null) {
        FileLayout layout = step.existing.manifest().layout();
        Dataset retimed =
            FormatConverter.retime(
                base.data(),
                layout,
                () -> requireNonNullElse(source.timeZone(), "UTC"),
                files.scratch("retimed"),
                context.threads());
        base =
            new MergeBase(
                layout.recode(retimed, files.scratch("recoded"), context.threads()),
                old.rules().withAddedColumns(step.existing.provenance().rules().addedColumns()),
                layout.schema());
      }
      MergeResult merged =
          new Merger(context)
              .merge(
                  base,
                  ChangeSet.inputs(
                      StoredChanges.removals(step.increment),
                      step.increment.data(),
                      step.replay.marksLast()),
                  MergeSpec.of(source.key(), rules).at(night.startedAt()),
                  files,
                  PartNames.unique());
      WhenMissing policy =
          step.existing != null
              ? step.existing.provenance().rules().whenMissing()
              : requireNonNullElse(
                  step.replay.deletes(),
                  step.replay.wholeTable() ? rules.whenMissing() : old.rules().whenMissing());
      Provenance provenance =
          Provenance.of(
                  "rebuild",
                  startedAt,
                  context.clock(),
                  List.of(old.data().directory(), step.increment.location()))
              .withRead(source, night.window())
              .withDay(night.day())
              .withMerging(merged.under(policy).rules());
      return transaction.commit(
          merged.data(),
          merged.counts(),
          provenance,
          (step.existing != null ? step.existing : step.increment).manifest().columnIds());
    }
  }

  /** Does to the columns what the night did. */
  private Dataset underChoices(
      Dataset rows, Provenance.@Nullable Source was, Partition increment, Workspace files)
      throws IOException {
    Provenance.Source now = requireNonNull(increment.provenance().source());
    ColumnChoices before = was == null ? ColumnChoices.NONE : was.choices();
    SourceChanges columns =
        Optional.ofNullable(increment.provenance().replay())
            .map(Replay::columns)
            .orElse(SourceChanges.NONE);
    if (before.equals(now.choices()) && columns.equals(SourceChanges.NONE)) {
      return rows;
    }
    boolean hashes =
        now.choices().maskKey() != null && !before.masks().equals(now.choices().masks());
    ColumnRequest request =
        hashes
            ? ColumnRequest.of(now, maskKey.get())
            : new ColumnRequest(now.selected(), now.choices(), null, null);
    Schema read =
        new Key(increment.manifest().schema(), List.copyOf(now.mysqlTypes().keySet())).schema();
    return new ColumnChanges(rows.schema(), was, read, now.key(), request, columns)
        .clean(rows, files.scratch("cleaned"), context.threads());
  }

  private static LadleException refusal(SyncPeriod period, String cause) {
    return new LadleException(
        "Cannot rebuild %s: %s. Nothing was changed. Choose a range without it, or read the source"
            + " again with ladle sync --full.",
        period, cause);
  }
}
