package dev.ladle.pipeline.feed.log;

import dev.ladle.common.model.MergeRules;
import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.Column;
import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.Key;
import dev.ladle.common.rows.Masker;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.rows.Vector;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.RunContext;
import dev.ladle.common.storage.Location;
import dev.ladle.extractor.log.ChangeLog;
import dev.ladle.extractor.schema.RowMapping;
import dev.ladle.extractor.schema.ValueLosses;
import dev.ladle.formats.Compression;
import dev.ladle.formats.FileFormat;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.MergeBase;
import dev.ladle.formats.dataset.Part;
import dev.ladle.formats.dataset.PartAssembler;
import dev.ladle.formats.dataset.PartNames;
import dev.ladle.formats.dataset.PartSpec;
import dev.ladle.formats.dataset.PartWriter;
import dev.ladle.formats.dataset.ScratchWriter;
import dev.ladle.formats.registry.Formats;
import dev.ladle.merger.edit.LazyBatch;
import dev.ladle.merger.merge.MergeInput;
import dev.ladle.merger.merge.MergeSpec;
import dev.ladle.merger.merge.Merger;
import dev.ladle.merger.sort.KeyRange;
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
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * What some ranges of the log leave of each key that they touch.
 *
 * @param absent the keys that have no row in the end. Where deleted rows stay, {@code rows} has the
 *     last state of those that changed first
 */
record LoggedRows(Dataset rows, Dataset absent, ValueLosses losses) {
  // No real column's name ends in a space.

  private static final Column RANK = new Column("rank ", ColumnType.of(ColumnType.Kind.BIGINT));

  /**
   * Of a key's changes, the last applied one wins, or else the first that is taken back. The rank
   * orders them so, and its lowest bit says that the row is absent.
   */
  private static final class Changes implements ChangeLog.Listener {
    private final PartWriter out;
    private final Schema schema;
    private final Vector ranks = new Vector(RANK.type());
    private Masker masker = new Masker(Map.of());
    private long step;
    private long count;

    Changes(PartWriter out, Schema schema) {
      this.out = out;
      this.schema = schema;
    }

    ValueLosses add(LogRange range, RowMapping mapping, ChangeLog.Image image, long from, long to)
        throws IOException {
      masker = mapping.masker();
      step = image == ChangeLog.Image.AFTER ? 2 : -2;
      Shard shard = range.shard();
      return from >= to
          ? ValueLosses.NONE
          : range
              .range()
              .read(
                  new ChangeLog.Decoding(
                      range.definition(), shard.selection(), mapping, shard.key(), image),
                  from,
                  to,
                  this);
    }

    @Override
    public void changed(Batch rows, BitSet absent) throws IOException {
      ranks.clear();
      for (int row = 0; row < rows.size(); row++) {
        ranks.add(++count * step + (absent.get(row) ? 1 : 0));
      }
      Batch masked = masker.apply(rows);
      out.append(
          Batch.of(schema, i -> i < masked.schema().size() ? masked.column(i) : ranks),
          0,
          rows.size());
      out.endOfBatch();
    }
  }

  /** {@code table} is in the output's layout. */
  static LoggedRows of(
      List<LogRange> ranges,
      SourceTable table,
      boolean keepsDeleted,
      ChangeFeed.Request request,
      ChangeFeed.Output output)
      throws IOException {
    RunContext context = request.context().local();
    FileFormat working = Formats.DEFAULT.withInt96Zone(output.layout().format().int96Zone());
    Schema ranked =
        new Schema(Stream.concat(table.schema().columns().stream(), Stream.of(RANK)).toList());
    PartSpec all =
        new PartSpec(
            output.write().scratch("logged"),
            working.withCompression(Compression.NONE),
            ranked,
            List.of());
    ValueLosses losses = ValueLosses.NONE;
    Part part;
    try (PartWriter out = new PartWriter(all, ".changes")) {
      Changes changes = new Changes(out, ranked);
      for (int i = 0; i < ranges.size(); i++) {
        LogRange range = ranges.get(i);
        Shard shard = table.shards().get(i);
        ValueLosses own =
            changes
                .add(
                    range,
                    shard.mapping(),
                    ChangeLog.Image.AFTER,
                    range.from(),
                    range.cut().order())
                .plus(
                    changes.add(
                        range,
                        shard.mapping(),
                        ChangeLog.Image.BEFORE,
                        range.cut().order(),
                        range.undoUntil()));
        shard.database().checkKeyCollisions(shard.selection(), shard.key(), own);
        losses = losses.plus(own);
      }
      part = out.finish();
    }
    losses.warn(context.reporter());
    Dataset changes = PartAssembler.keepApart(all, List.of(part), PartNames.unique());
    LoggedRows last =
        split(
            winners(changes, table, context, output),
            table,
            output,
            working,
            losses,
            context.reporter());
    if (!keepsDeleted || last.absent.rows() == 0) {
      return last;
    }
    Dataset rows =
        split(
                winners(withoutDeletes(changes, output), table, context, output),
                table,
                output,
                working,
                losses,
                Reporter.NONE)
            .rows;
    if (rows.rows() > last.rows.rows() && table.hasCollatedKey()) {
      Dataset respelled =
          Removals.verifier(request, request.table(), output)
              .respelledAmong(last.absent, last.rows, scratch(output));
      rows =
          new Merger(context)
              .merge(
                  new MergeBase(rows, MergeRules.PLAIN),
                  List.of(new MergeInput(respelled, MergeInput.Role.DELETE_KEYS)),
                  MergeSpec.upsert(table.key()),
                  output.write().aside(),
                  PartNames.unique())
              .data();
    }
    return new LoggedRows(rows, last.absent, losses);
  }

  private static Location scratch(ChangeFeed.Output output) throws IOException {
    return output.write().scratch("logged-" + UUID.randomUUID());
  }

  private static SortedInput winners(
      Dataset changes, SourceTable table, RunContext context, ChangeFeed.Output output)
      throws IOException {
    return new Sorter(context, scratch(output), MergeSizing.of(context.memory()))
        .sort(
            changes,
            new Ordering(
                changes.schema(),
                table.key(),
                Map.of(),
                RANK.name(),
                Ordering.Conflict.UNEXPECTED,
                Ordering.Repeats.COLLAPSED))
        .sorted();
  }

  private static Dataset withoutDeletes(Dataset changes, ChangeFeed.Output output)
      throws IOException {
    try (ScratchWriter out =
        new ScratchWriter(
            new PartSpec(scratch(output), changes.format(), changes.schema(), List.of()))) {
      changes.forEach(
          rows -> {
            for (int row = 0; row < rows.size(); row++) {
              if ((rows.column(rows.schema().size() - 1).value(row) & 1) == 0) {
                out.add(rows, row);
              }
            }
          });
      return out.finish();
    }
  }

  private static LoggedRows split(
      SortedInput winners,
      SourceTable table,
      ChangeFeed.Output output,
      FileFormat working,
      ValueLosses losses,
      Reporter reporter)
      throws IOException {
    Schema schema = table.schema();
    Key key = new Key(schema, table.key());
    PartSpec ofRows = new PartSpec(scratch(output), output.layout().format(), schema, table.key());
    PartSpec ofKeys = new PartSpec(scratch(output), working, key.schema(), table.key());
    try (SortedReader batches = winners.batches(KeyRange.ALL);
        PartWriter rows = new PartWriter(ofRows, ".rows");
        PartWriter keys = new PartWriter(ofKeys, ".keys")) {
      for (LazyBatch next = batches.next(); next != null; next = batches.next()) {
        Batch batch = Batch.of(schema, next.rows()::column);
        Vector ranks = next.rows().column(schema.size());
        Batch present = new Batch(schema);
        for (int from = 0, to = 0; from < batch.size(); from = to) {
          long absent = ranks.value(from) & 1;
          while (to < batch.size() && (ranks.value(to) & 1) == absent) {
            to++;
          }
          if (absent == 1) {
            keys.append(key.of(batch), from, to);
          } else {
            present.addRange(batch, from, to);
          }
        }
        rows.append(table.source().lengthCheck().apply(present), 0, present.size());
        rows.endOfBatch();
        keys.endOfBatch();
      }
      List<Part> written = List.of(rows.finish());
      Part.warnOfValuesLikeNull(written, reporter);
      return new LoggedRows(
          PartAssembler.keepApart(ofRows, written, PartNames.unique()),
          PartAssembler.keepApart(ofKeys, List.of(keys.finish()), PartNames.unique()),
          losses);
    }
  }
}
