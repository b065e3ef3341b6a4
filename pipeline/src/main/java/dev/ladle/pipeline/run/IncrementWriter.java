package dev.ladle.pipeline.run;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.ladle.common.model.MergeRules;
import dev.ladle.common.model.WhenMissing;
import dev.ladle.common.rows.Key;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.FileLayout;
import dev.ladle.formats.dataset.FormatConverter;
import dev.ladle.formats.dataset.MergeBase;
import dev.ladle.formats.dataset.MergeResult;
import dev.ladle.formats.dataset.PartNames;
import dev.ladle.formats.dataset.Workspace;
import dev.ladle.formats.registry.Formats;
import dev.ladle.merger.merge.MergeInput;
import dev.ladle.merger.merge.MergeSpec;
import dev.ladle.merger.merge.Merger;
import dev.ladle.pipeline.feed.ChangeFeed;
import dev.ladle.pipeline.feed.ChangeSet;
import dev.ladle.pipeline.source.LatestSnapshot;
import dev.ladle.tables.Transaction;
import dev.ladle.tables.manifest.Audit;
import dev.ladle.tables.manifest.Provenance;
import dev.ladle.tables.manifest.Replay;
import dev.ladle.tables.manifest.SourceChanges;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Stores a change set as its period's increment. After several runs, that is the one change set
 * which has the effect of them all.
 *
 * @param everyRow whether the changes hold all of the source's rows
 */
record IncrementWriter(
    Night night,
    ChangeFeed.Changes changes,
    Audit audit,
    boolean everyRow,
    MergeSpec spec,
    LatestSnapshot before,
    @Nullable EarlierRun earlier,
    Instant startedAt) {
  void stage(Transaction.Side out) throws IOException {
    ChangeSet now = changes.forSnapshot();
    FileLayout layout = night.shape().increment();
    Workspace files = out.files();
    EarlierRun joined = earlier != null && earlier.joins() ? earlier : null;
    if (joined != null && addsNothingTo(joined)) {
      out.keep();
      return;
    }
    // The keys come first, because the rows' files are moved next.
    List<Replay.Removal> removals =
        StoredChanges.store(joined == null ? now.removals() : joinedKeys(joined, files), files);
    MergeResult rows = now.withData(changes.forIncrement()).asRead(MergeRules.PLAIN);
    boolean keepsEarlier = joined != null && !supersedes();
    if (keepsEarlier || !rows.data().schema().equals(layout.schema())) {
      Dataset old =
          keepsEarlier
              ? layout.recode(requireNonNull(joined).rows(), files.scratch("recoded"), 1)
              : layout.empty(out.target());
      List<MergeInput> deleted =
          keepsEarlier && hasSnapshotsKey()
              ? only(now.removals(), MergeInput.Role.DELETE_KEYS)
              : List.of();
      rows =
          new ChangeSet(
                  rows.data(), deleted, 0, now.invalidDates(), now.consistency(), now.position())
              .mergeOnto(
                  new MergeBase(old, MergeRules.PLAIN),
                  MergeSpec.upsert(key()),
                  files,
                  PartNames.unique(),
                  night.context());
    }
    Provenance provenance =
        night.provenance(
            changes, audit, joined == null ? null : joined.increment(), startedAt, List.of());
    out.stage(
        rows.data(),
        rows.counts(),
        provenance.withReplay(replay(removals, joined != null, keepsEarlier)),
        night.shape().ids());
  }

  /** The run that ends a period always writes, so that its increment says how far it reaches. */
  private boolean addsNothingTo(EarlierRun first) {
    Provenance made = first.increment().provenance();
    Replay stored = made.replay();
    return changes.period().open()
        && repeats()
        && first.published()
        && !everyRow
        && changes.forIncrement().rows() == 0
        && changes.forSnapshot().removals().isEmpty()
        && first.increment().manifest().layout().equals(night.shape().increment())
        && stored != null
        && stored.equals(replay(stored.removals(), true, true))
        && Objects.equals(
            made.source(), night.provenance(changes, audit, null, startedAt, List.of()).source());
  }

  private List<String> key() {
    return night.table().key();
  }

  private boolean repeats() {
    return before.period().equals(changes.period().when());
  }

  /** True if the snapshot now holds just what this run read. */
  private boolean supersedes() {
    return everyRow && night.request().policy().deletes() == WhenMissing.DELETE;
  }

  private boolean hasSnapshotsKey() {
    return new Key(night.shape().increment().schema(), key())
        .schema()
        .equals(new Key(night.shape().snapshot().schema(), key()).schema());
  }

  /**
   * Returns the keys that are deleted, and those that are marked, once both runs' changes are
   * applied in turn.
   */
  private List<MergeInput> joinedKeys(EarlierRun first, Workspace files) throws IOException {
    ChangeSet now = changes.forSnapshot();
    List<MergeInput> layers =
        new ArrayList<>(ChangeSet.inputs(first.removals(), first.rows(), first.marksLast()));
    layers.addAll(ChangeSet.inputs(now.removals(), now.data(), now.marksLast()));
    if (!hasSnapshotsKey()) {
      return Stream.concat(first.removals().stream(), now.removals().stream()).toList();
    }
    List<MergeInput> joined = new ArrayList<>();
    FileLayout keys =
        new FileLayout(
            Formats.DEFAULT.withInt96Zone(now.data().format().int96Zone()),
            new Key(night.shape().snapshot().schema(), key()).schema());
    for (MergeInput.Role role : List.of(MergeInput.Role.DELETE_KEYS, MergeInput.Role.MARK_KEYS)) {
      List<MergeInput> steps = new ArrayList<>();
      for (MergeInput layer : layers) {
        // Marking a deleted key changes nothing, and anything else that comes later takes it back.
        if (layer.role() == role
            || (!steps.isEmpty() && layer.role() != MergeInput.Role.MARK_KEYS)) {
          steps.add(
              new MergeInput(
                  FormatConverter.project(layer.data(), keys, files.aside().directory(), 1),
                  layer.role() == role ? MergeInput.Role.ROWS : MergeInput.Role.DELETE_KEYS));
        }
      }
      if (!steps.isEmpty()) {
        joined.add(
            new MergeInput(
                new Merger(night.context().local())
                    .merge(
                        new MergeBase(keys.empty(files.directory()), MergeRules.PLAIN),
                        steps,
                        MergeSpec.upsert(key()),
                        files.aside(),
                        PartNames.unique())
                    .data(),
                role));
      }
    }
    return joined;
  }

  private Replay replay(List<Replay.Removal> removals, boolean joined, boolean keepsEarlier) {
    Replay first = earlier == null || !repeats() ? null : earlier.increment().provenance().replay();
    boolean edited = before.manifest() != null && before.manifest().provenance().isEdited();
    boolean whole = everyRow && !keepsEarlier;
    MergeRules rules = whole ? spec.rules() : spec.rules().withWhenMissing(WhenMissing.KEEP);
    SourceChanges own =
        before.equals(night.seen().previous())
            ? night.plan().choices().ofSource()
            : SourceChanges.NONE;
    SourceChanges earlierOnes = first == null ? null : first.columns();
    boolean twice = earlierOnes != null && !own.equals(SourceChanges.NONE);
    return new Replay(
        first == null ? before.period().toString() : first.onto(),
        first == null ? edited : first.ontoEdited(),
        whole,
        rules.equals(MergeRules.PLAIN) ? null : rules,
        night.request().policy().deletes(),
        removals,
        joined || changes.forSnapshot().marksLast(),
        twice ? Replay.Obstacle.SEVERAL_RUNS : obstacle(first, joined, edited),
        own.equals(SourceChanges.NONE) ? earlierOnes : own);
  }

  private Replay.@Nullable Obstacle obstacle(
      @Nullable Replay first, boolean joined, boolean edited) {
    if (!night.shape().increment().fitsByName(night.shape().snapshot())
        || (joined && !hasSnapshotsKey())) {
      return Replay.Obstacle.OTHER_TYPES;
    }
    if (!repeats() && !joined) {
      return null;
    }
    MergeRules rules = spec.rules().withWhenMissing(WhenMissing.KEEP);
    // Under these, a row depends on each state that it went through, and not only on its last.
    boolean weighsStates =
        !rules.columnRules().isEmpty()
            || rules.deleteWhen() != null
            || rules.changeColumn() != null
            || rules.stampColumn() != null;
    boolean continues =
        !repeats()
            || (joined
                && first != null
                && first.obstacle() == null
                && !edited
                && first.deletes() == night.request().policy().deletes()
                && requireNonNullElse(first.rules(), MergeRules.PLAIN)
                    .withWhenMissing(WhenMissing.KEEP)
                    .equals(rules));
    boolean forgetsThePast =
        supersedes() && rules.history() == null && (!repeats() || first != null);
    return !weighsStates && (continues || forgetsThePast) ? null : Replay.Obstacle.SEVERAL_RUNS;
  }

  private static List<MergeInput> only(List<MergeInput> inputs, MergeInput.Role role) {
    return inputs.stream().filter(input -> input.role() == role).toList();
  }
}
