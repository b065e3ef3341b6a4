package dev.ladle.pipeline.feed.window;

import dev.ladle.common.model.MergeRules;
import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.Schema;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.FileLayout;
import dev.ladle.formats.dataset.MergeBase;
import dev.ladle.formats.dataset.PartNames;
import dev.ladle.formats.dataset.PartSpec;
import dev.ladle.formats.dataset.ScratchWriter;
import dev.ladle.formats.dataset.Workspace;
import dev.ladle.merger.diff.LiveRows;
import dev.ladle.merger.merge.MergeInput;
import dev.ladle.merger.merge.MergeSpec;
import dev.ladle.merger.merge.Merger;
import dev.ladle.merger.sort.Cursor;
import dev.ladle.merger.sort.KeyRange;
import dev.ladle.merger.sort.MergeSizing;
import dev.ladle.merger.sort.Ordering;
import dev.ladle.merger.sort.Sorter;
import dev.ladle.pipeline.feed.ChangeFeed;
import dev.ladle.pipeline.feed.PeriodPlan;
import dev.ladle.pipeline.feed.TableReader;
import dev.ladle.pipeline.source.Shard;
import dev.ladle.pipeline.source.SourceTable;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;

/** Gives stored rows their values in new columns, for which it reads only those and the key. */
record NewColumns(ChangeFeed.Request request, ChangeFeed.Onto onto) {
  boolean canBeRead(FileLayout snapshot) {
    FileLayout increment = onto.increment().layout();
    return request.table().readsAlike(snapshot, increment)
        && LiveRows.fit(onto.rows().data().schema(), request.table().inLayout(increment).schema());
  }

  /** Returns the stored rows that get a value, with it. */
  Dataset read(PeriodPlan period) throws IOException {
    FileLayout layout = onto.increment().layout();
    Workspace files = onto.increment().write();
    SourceTable table = request.table().inLayout(layout);
    SourceTable narrow =
        table.mapped(
            mapping ->
                mapping.withColumns(
                    mapping.columns().stream()
                        .filter(
                            column ->
                                table.key().contains(column.name())
                                    || onto.toFill().contains(column.name()))
                        .toList()));
    Dataset values =
        new TableReader(request.of(narrow), layout)
            .read(period, Shard::selection, files.aside().directory())
            .data();
    Schema schema = table.schema();
    Sorter sorter =
        new Sorter(
            request.context().local(),
            files.aside().directory(),
            MergeSizing.of(request.context().memory()));
    try (Cursor stored =
            sorter
                .sort(LiveRows.of(onto.rows(), files), Ordering.unique(schema, table.key()))
                .sorted()
                .cursor(KeyRange.ALL);
        Cursor read =
            sorter
                .sort(values, Ordering.unique(schema, table.key(), Ordering.Conflict.IN_SOURCE))
                .sorted()
                .cursor(KeyRange.ALL);
        ScratchWriter out =
            new ScratchWriter(
                new PartSpec(files.aside().directory(), layout.format(), schema, table.key()))) {
      int[] filled = onto.toFill().stream().mapToInt(schema::indexOf).toArray();
      Batch one = new Batch(schema);
      for (; !read.atEnd(); read.advance()) {
        if (stored.seek(read.keys(), read.row())
            && IntStream.of(filled)
                .anyMatch(
                    column ->
                        !stored
                            .rows()
                            .column(column)
                            .same(stored.row(), read.rows().column(column), read.row()))) {
          one.clear();
          one.addRow(stored.rows(), stored.row());
          for (int column : filled) {
            one.column(column).setFrom(0, read.rows().column(column), read.row());
          }
          out.add(one, 0);
        }
      }
      return out.finish();
    }
  }

  /** Returns those rows together with the window's, which are newer. */
  Dataset under(Dataset filled, Dataset window) throws IOException {
    return filled.rows() == 0
        ? window
        : new Merger(request.context())
            .merge(
                new MergeBase(filled, MergeRules.PLAIN),
                List.of(new MergeInput(window, MergeInput.Role.TABLE_ROWS)),
                MergeSpec.upsert(request.table().key()),
                onto.increment().write().aside(),
                PartNames.unique())
            .data();
  }
}
