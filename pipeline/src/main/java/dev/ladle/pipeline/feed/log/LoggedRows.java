package dev.ladle.pipeline.feed.log;

import dev.ladle.common.model.MergeRules;
import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.BatchLimit;
import dev.ladle.common.rows.Key;
import dev.ladle.common.rows.LengthCheck;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.RunContext;
import dev.ladle.common.run.Tasks;
import dev.ladle.extractor.log.ChangeLog;
import dev.ladle.extractor.schema.ValueLosses;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.FileLayout;
import dev.ladle.formats.dataset.MergeBase;
import dev.ladle.formats.dataset.Part;
import dev.ladle.formats.dataset.PartAssembler;
import dev.ladle.formats.dataset.PartNames;
import dev.ladle.formats.dataset.PartSpec;
import dev.ladle.formats.dataset.PartWriter;
import dev.ladle.formats.dataset.ScratchWriter;
import dev.ladle.formats.dataset.Workspace;
import dev.ladle.formats.registry.Formats;
import dev.ladle.merger.edit.LazyBatch;
import dev.ladle.merger.merge.MergeInput;
import dev.ladle.merger.merge.MergeSpec;
import dev.ladle.merger.merge.Merger;
import dev.ladle.merger.sort.KeyRange;
import dev.ladle.merger.sort.KeyRanges;
import dev.ladle.merger.sort.MergeSizing;
import dev.ladle.merger.sort.Ordering;
import dev.ladle.merger.sort.SortedInput;
import dev.ladle.merger.sort.SortedReader;
import dev.ladle.merger.sort.Sorter;
import dev.ladle.pipeline.feed.ChangeFeed;
import dev.ladle.pipeline.feed.removals.Removals;
import dev.ladle.pipeline.source.Shard;
import dev.ladle.pipeline.source.SourceTable;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * What some ranges of the log leave of each key that they touch.
 *
 * @param absent the keys that have no row in the end. Where deleted rows stay, {@code rows} has the
 *     last state of those that changed first
 */
record LoggedRows(Dataset rows, Dataset absent, ValueLosses losses) {
  /**
   * {@code table} is in the output's layout, and {@code old} gives the rows that the changes apply
   * to.
   */
  static LoggedRows of(
      List<LogRange> ranges,
      SourceTable table,
      OldRows old,
      boolean keepsDeleted,
      ChangeFeed.Request request,
      ChangeFeed.Output output)
      throws IOException {
    RunContext context = request.context().local();
    Workspace files = output.write();
    ValueLosses losses = ValueLosses.NONE;
    Dataset changes;
    try (ChangeFile out =
        new ChangeFile(
            table.schema(),
            table.key(),
            Formats.DEFAULT.withInt96Zone(output.layout().format().int96Zone()),
            files.aside().directory())) {
      for (int i = 0; i < ranges.size(); i++) {
        LogRange range = ranges.get(i);
        Shard shard = table.shards().get(i);
        Tasks.Work<ChangeLog.Listener, ValueLosses> applied =
            listener ->
                range
                    .course()
                    .read(
                        range.range(),
                        shard.selection(),
                        shard.mapping(),
                        shard.key(),
                        ChangeLog.Image.AFTER,
                        listener);
        out.undoing(false);
        ValueLosses own =
            (range.ancestry() == null
                    ? applied.run(out)
                    : range.ancestry().cascade(range, table, old, applied, out, files))
                .plus(
                    range
                        .undone()
                        .read(
                            range.range(),
                            shard.selection(),
                            shard.mapping(),
                            shard.key(),
                            ChangeLog.Image.BEFORE,
                            out.undoing(true)));
        shard.database().checkKeyCollisions(shard.selection(), shard.key(), own);
        losses = losses.plus(own);
      }
      changes = out.finish();
      if (out.leavesValuesOut()) {
        changes =
            new KeptValues(table.schema(), table.key(), old, files, context)
                .fill(changes, out.leavesMovedValuesOut());
      }
    }
    losses.warn(context.reporter());
    Split split =
        new Split(
            new FileLayout(output.layout().format(), table.schema()),
            table.key(),
            table.source().lengthCheck(),
            files,
            context);
    LoggedRows last = split.of(changes, losses, context.reporter());
    if (!keepsDeleted || last.absent.rows() == 0) {
      return last;
    }
    Dataset rows = split.of(withoutDeletes(changes, files), losses, Reporter.NONE).rows;
    if (rows.rows() > last.rows.rows() && table.hasCollatedKey()) {
      Dataset respelled =
          Removals.verifier(request, request.table(), output)
              .respelledAmong(last.absent, last.rows, files.aside().directory());
      rows =
          new LoggedRows(rows.only(List.of()), respelled, losses)
              .applyTo(rows, table.key(), files, context);
    }
    return new LoggedRows(rows, last.absent, losses);
  }

  List<MergeInput> inputs() {
    return List.of(
        new MergeInput(absent, MergeInput.Role.DELETE_KEYS),
        new MergeInput(rows, MergeInput.Role.TABLE_ROWS));
  }

  Dataset applyTo(Dataset old, List<String> key, Workspace files, RunContext context)
      throws IOException {
    return rows.rows() + absent.rows() == 0
        ? old
        : new Merger(context)
            .merge(
                new MergeBase(old, MergeRules.PLAIN),
                inputs(),
                MergeSpec.upsert(key),
                files.aside(),
                PartNames.unique())
            .data();
  }

  private static Dataset withoutDeletes(Dataset changes, Workspace files) throws IOException {
    try (ScratchWriter out =
        new ScratchWriter(
            new PartSpec(
                files.aside().directory(), changes.format(), changes.schema(), List.of()))) {
      changes.forEach(
          rows -> {
            for (int row = 0; row < rows.size(); row++) {
              if (!ChangeFile.isAbsent(rows, row)) {
                out.add(rows, row);
              }
            }
          });
      return out.finish();
    }
  }

  /**
   * Takes the winning change of each key from a {@link ChangeFile}, and parts the rows from the
   * absent keys.
   */
  record Split(
      FileLayout layout,
      List<String> key,
      LengthCheck lengths,
      Workspace files,
      RunContext context) {
    LoggedRows of(Dataset changes, ValueLosses losses, Reporter reporter) throws IOException {
      Schema schema = layout.schema();
      Key keyOf = new Key(schema, key);
      SortedInput winners =
          new Sorter(context, files.aside().directory(), MergeSizing.of(context.memory()))
              .sort(
                  changes,
                  new Ordering(
                      changes.schema(),
                      key,
                      Map.of(),
                      ChangeFile.RANK.name(),
                      Ordering.Conflict.UNEXPECTED,
                      Ordering.Repeats.COLLAPSED))
              .sorted();
      PartSpec ofRows = new PartSpec(files.aside().directory(), layout.format(), schema, key);
      PartSpec ofKeys =
          new PartSpec(
              files.aside().directory(),
              Formats.DEFAULT.withInt96Zone(layout.format().int96Zone()),
              keyOf.schema(),
              key);
      List<KeyRange> ranges = KeyRanges.plan(winners, List.of(), MergeSizing.of(context.memory()));
      List<Parted> parted =
          Tasks.run(
              IntStream.range(0, ranges.size()).boxed().toList(),
              context.threads(),
              i -> part(winners.within(ranges.get(i)), ranges.get(i), ofRows, ofKeys, i));
      List<Part> written = parted.stream().map(Parted::rows).toList();
      Part.warnOfValuesLikeNull(written, reporter);
      return new LoggedRows(
          PartAssembler.pack(ofRows, written, PartNames.unique(), context.threads()),
          PartAssembler.pack(
              ofKeys,
              parted.stream().map(Parted::keys).toList(),
              PartNames.unique(),
              context.threads()),
          losses);
    }

    private record Parted(Part rows, Part keys) {}

    private Parted part(
        SortedInput winners, KeyRange range, PartSpec ofRows, PartSpec ofKeys, int number)
        throws IOException {
      Schema schema = layout.schema();
      Key keyOf = new Key(schema, key);
      Batch present = new Batch(schema);
      try (SortedReader batches = winners.batches(range);
          PartWriter rows = new PartWriter(ofRows, ".rows-" + number);
          PartWriter keys = new PartWriter(ofKeys, ".keys-" + number)) {
        for (LazyBatch next = batches.next(); next != null; next = batches.next()) {
          Batch ranked = next.rows();
          Batch batch = Batch.of(schema, ranked::column);
          for (int from = 0, to = 0; from < batch.size(); from = to) {
            boolean absent = ChangeFile.isAbsent(ranked, from);
            while (to < batch.size()
                && to - from < BatchLimit.STEP.rows()
                && ChangeFile.isAbsent(ranked, to) == absent) {
              to++;
            }
            if (absent) {
              keys.append(keyOf.of(batch), from, to);
            } else {
              present.addRange(batch, from, to);
            }
            if (to == batch.size() || BatchLimit.STEP.fullness(present) >= 1) {
              rows.append(lengths.apply(present), 0, present.size());
              present.clear();
              rows.endOfBatch();
              keys.endOfBatch();
            }
          }
        }
        return new Parted(rows.finish(), keys.finish());
      }
    }
  }
}
