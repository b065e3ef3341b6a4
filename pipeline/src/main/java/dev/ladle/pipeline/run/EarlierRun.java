package dev.ladle.pipeline.run;

import dev.ladle.common.run.Warning;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.FileLayout;
import dev.ladle.formats.dataset.MergeBase;
import dev.ladle.formats.dataset.MergeResult;
import dev.ladle.formats.dataset.PartNames;
import dev.ladle.formats.dataset.Workspace;
import dev.ladle.merger.merge.MergeInput;
import dev.ladle.merger.merge.MergeSpec;
import dev.ladle.merger.merge.Merger;
import dev.ladle.pipeline.feed.ChangeSet;
import dev.ladle.pipeline.feed.PeriodPlan;
import dev.ladle.pipeline.plan.ColumnChanges;
import dev.ladle.pipeline.source.LatestSnapshot;
import dev.ladle.tables.Partition;
import dev.ladle.tables.Transaction;
import dev.ladle.tables.manifest.Provenance;
import dev.ladle.tables.manifest.Replay;
import dev.ladle.tables.manifest.SourceChanges;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The increment that an earlier run stored for the same period.
 *
 * @param rows its rows, with what the source has since done to the columns
 * @param published whether that run went on to publish its snapshot
 * @param joins whether its rows can stay beside the new ones
 * @param removals its keys, unless they were removed under another policy
 */
record EarlierRun(
    Night night,
    Partition increment,
    Dataset rows,
    boolean published,
    boolean joins,
    List<MergeInput> removals) {
  /** Returns null if there is none, or a log gives all its changes again. */
  static @Nullable EarlierRun find(
      Night night, PeriodPlan period, Transaction.Side out, LatestSnapshot before)
      throws IOException {
    boolean repeats = before.period().equals(period.when());
    boolean logged = night.request().changes().readsLog();
    Partition stored = logged && !repeats ? null : out.previous().orElse(null);
    if (stored == null) {
      return null;
    }
    Provenance.Source was = stored.provenance().source();
    Provenance.Source now = night.table().source();
    boolean published =
        logged
            || (repeats
                && !stored
                    .provenance()
                    .startedAt()
                    .isAfter(before.published().provenance().startedAt()));
    SourceChanges columns = night.plan().choices().ofSource();
    Dataset rows = stored.data();
    if (published && was != null && !columns.equals(SourceChanges.NONE)) {
      rows =
          new ColumnChanges(
                  rows.schema(),
                  was,
                  night.table().schema(),
                  now.key(),
                  night.seen().columns(),
                  columns)
              .clean(rows, out.files().scratch("cleaned"), 1);
    }
    boolean joins =
        was != null
            && was.table().equals(now.table())
            && was.database().equals(now.database())
            && Objects.equals(was.filter(), now.filter())
            && was.key().equals(now.key())
            && was.choices().equals(now.choices())
            && new FileLayout(stored.manifest().format(), rows.schema())
                .growsInto(night.shape().increment());
    Replay replay = stored.provenance().replay();
    boolean keysHold =
        joins && replay != null && replay.deletes() == night.request().policy().deletes();
    return new EarlierRun(
        night,
        stored,
        rows,
        published,
        joins,
        keysHold ? StoredChanges.removals(stored) : List.of());
  }

  boolean marksLast() {
    return Optional.ofNullable(increment.provenance().replay())
        .filter(Replay::marksLast)
        .isPresent();
  }

  /**
   * Merges changes that never reached a snapshot, since the source may have changed those rows
   * again. Returns null if it merged nothing.
   */
  @Nullable MergeResult applyIfUnpublished(MergeBase base, MergeSpec spec, Workspace files)
      throws IOException {
    if (published || !joins || (increment.manifest().rows() == 0 && removals.isEmpty())) {
      return null;
    }
    if (!increment.manifest().layout().fitsByName(night.shape().snapshot())) {
      night
          .reporter()
          .warning(
              Warning.OLD_FILES_DIFFER,
              "%s has other types than the snapshot, so a row of it that has changed again since is"
                  + " left out of that period's snapshot.",
              increment.location());
      return null;
    }
    MergeResult merged =
        new Merger(night.context())
            .merge(
                night.shape().fit(base),
                ChangeSet.inputs(removals, increment.data(), marksLast()),
                spec,
                files,
                PartNames.unique());
    return new MergeResult(
        merged.data().moveTo(files.scratch("replayed")), merged.counts(), merged.rules());
  }
}
