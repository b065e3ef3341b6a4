package dev.ladle.pipeline.run;

import dev.ladle.common.model.MergeRules;
import dev.ladle.common.run.RunContext;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.TemporaryFiles;
import dev.ladle.extractor.log.ReloadNeededException;
import dev.ladle.formats.FileFormat;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.MergeBase;
import dev.ladle.formats.dataset.PartNames;
import dev.ladle.formats.dataset.PartSpec;
import dev.ladle.formats.dataset.ScratchWriter;
import dev.ladle.formats.dataset.Workspace;
import dev.ladle.merger.diff.LiveRows;
import dev.ladle.merger.merge.MergeInput;
import dev.ladle.merger.merge.MergeSpec;
import dev.ladle.merger.merge.Merger;
import dev.ladle.pipeline.feed.ChangeFeed;
import dev.ladle.pipeline.feed.ChangeSet;
import dev.ladle.pipeline.source.AuditRequest;
import dev.ladle.pipeline.source.SourceTable;
import dev.ladle.pipeline.verify.Auditor;
import dev.ladle.pipeline.verify.Verifier;
import dev.ladle.tables.manifest.Audit;
import java.io.IOException;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Audits a period's merged rows, and works what differs into its change set. */
final class Mending {
  static final String NOT_EXACT =
      "the audit mended rows whose change the log does not show, and which may be of a later day";

  /** {@code changes} is null if nothing is to be mended. */
  record Outcome(Audit audit, ChangeFeed.@Nullable Changes changes) {}

  private final Night night;
  private final SourceTable table;
  private final ChangeFeed.Output snapshot;
  private final ChangeFeed.Onto onto;
  private final RunContext context;

  Mending(Night night, ChangeFeed.Output snapshot, ChangeFeed.Onto onto) {
    this.night = night;
    this.table = night.table().inLayout(snapshot.layout());
    this.snapshot = snapshot;
    this.onto = onto;
    this.context = night.context();
  }

  Outcome run(AuditRequest request, ChangeFeed.Changes read, MergeBase merged) throws IOException {
    // A local disk is quicker, and a cluster's tasks cannot reach it.
    Location directory =
        context.isLocal()
            ? TemporaryFiles.directory("ladle-verify-")
            : snapshot.write().aside().directory();
    try {
      OffsetDateTime pendingFrom =
          table
              .zone()
              .show(
                  read.forSnapshot()
                      .position()
                      .completeUntil()
                      .minus(night.request().timing().lookback()));
      Verifier verifier = new Verifier(table, night.request().reading(), context);
      Auditor.Found found =
          new Auditor(verifier, request)
              .run(merged, pendingFrom, !night.request().changes().readsLog(), directory);
      if (found.count() == 0) {
        return new Outcome(found.audit(), null);
      }

      List<Dataset> later;
      try {
        later =
            night
                .feed()
                .laterKeys(
                    merged, new ChangeFeed.Output(snapshot.layout(), Workspace.in(directory)));
      } catch (ReloadNeededException e) {
        night
            .reporter()
            .notice(
                "The audit waits for the next night, because since this period %s.", e.reason());
        return new Outcome(request.before().carried(), null);
      }
      Dataset rows =
          kept(
              storable(
                  without(found.rows(), later, Workspace.in(directory)),
                  merged,
                  Workspace.in(directory)));
      Dataset gone = kept(without(found.gone(), later, Workspace.in(directory)));
      Dataset unwanted = kept(without(found.unwanted(), later, Workspace.in(directory)));
      long mended = rows.rows() + gone.rows() + unwanted.rows();
      if (mended == 0) {
        return new Outcome(found.audit(), null);
      }

      rows.forEach(table.source().lengthCheck()::apply);
      Dataset respelled =
          table.hasCollatedKey()
              ? verifier.respelledKeys(
                  merged, rows, pendingFrom, snapshot.write().aside().directory())
              : gone.only(List.of());
      return new Outcome(
          found.audit().found(found.audit().compared(), mended, 0),
          joined(read, rows, gone, unwanted, respelled));
    } finally {
      directory.delete();
    }
  }

  /**
   * Text cannot hold a value that is spelled like its NULL, and storing that again mends nothing.
   */
  private Dataset storable(Dataset rows, MergeBase merged, Workspace files) throws IOException {
    FileFormat format = snapshot.layout().format();
    if (format.storesTypes() || rows.rows() == 0) {
      return rows;
    }
    try (ScratchWriter out =
        new ScratchWriter(
            new PartSpec(files.aside().directory(), format, rows.schema(), table.key()))) {
      rows.forEach(
          batch -> {
            for (int row = 0; row < batch.size(); row++) {
              out.add(batch, row);
            }
          });
      return LiveRows.differing(merged, out.finish(), table.key(), files, context);
    }
  }

  /** These rows outlast the audit's working files. */
  private Dataset kept(Dataset local) throws IOException {
    return local.rows() == 0
        ? local.only(List.of())
        : local.copyTo(snapshot.write().aside().directory());
  }

  /**
   * Returns the one change set that has the effect of both, so that the increment is what was
   * applied.
   */
  private ChangeFeed.Changes joined(
      ChangeFeed.Changes read, Dataset mended, Dataset gone, Dataset unwanted, Dataset respelled)
      throws IOException {
    if (!night.table().readsAlike(snapshot.layout(), onto.increment().layout())) {
      // The increment needs the rows in other types, which only a read can give.
      return night
          .feed()
          .read(
              read.period().readingWholeTable(),
              new ChangeFeed.Output(snapshot.layout(), snapshot.write().aside()),
              new ChangeFeed.Onto(
                  onto.rows(),
                  new ChangeFeed.Output(
                      onto.increment().layout(), onto.increment().write().aside()),
                  onto.toFill()));
    }
    ChangeSet changes = read.forSnapshot();
    MergeInput.Role role = MergeInput.Role.ofKeys(night.request().policy().deletes());
    // A marked row keeps its last state.
    List<MergeInput> steps =
        Stream.concat(
                Stream.of(
                        role == MergeInput.Role.MARK_KEYS ? gone.only(List.of()) : gone,
                        unwanted,
                        respelled)
                    .filter(keys -> keys.rows() > 0)
                    .map(keys -> new MergeInput(keys, MergeInput.Role.DELETE_KEYS)),
                Stream.of(new MergeInput(mended, MergeInput.Role.TABLE_ROWS)))
            .toList();
    Dataset rows =
        new Merger(context)
            .merge(
                new MergeBase(changes.data(), MergeRules.PLAIN),
                steps,
                MergeSpec.upsert(table.key()),
                onto.increment().write().aside(),
                PartNames.unique())
            .data();
    List<MergeInput> removals = new ArrayList<>();
    for (MergeInput keys : changes.removals()) {
      removals.add(
          new MergeInput(without(keys.data(), List.of(mended), snapshot.write()), keys.role()));
    }
    removals.addAll(
        List.of(new MergeInput(gone, role), new MergeInput(unwanted, MergeInput.Role.DELETE_KEYS)));
    ChangeSet all =
        changes.withData(rows).withRemovals(removals, respelled, changes.replacedKeys());
    return new ChangeFeed.Changes(
        read.period(), rows, all.at(all.position().inexact(NOT_EXACT)), read.unfilled());
  }

  private Dataset without(Dataset rows, List<Dataset> keys, Workspace files) throws IOException {
    List<MergeInput> steps =
        keys.stream()
            .filter(each -> each.rows() > 0)
            .map(each -> new MergeInput(each, MergeInput.Role.DELETE_KEYS))
            .toList();
    return rows.rows() == 0 || steps.isEmpty()
        ? rows
        : new Merger(context)
            .merge(
                new MergeBase(rows, MergeRules.PLAIN),
                steps,
                MergeSpec.upsert(table.key()),
                files.aside(),
                PartNames.unique())
            .data();
  }
}
