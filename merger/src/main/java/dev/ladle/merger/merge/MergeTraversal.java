package dev.ladle.merger.merge;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.Key;
import dev.ladle.merger.edit.BatchEditor;
import dev.ladle.merger.edit.LazyBatch;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Walks old batches and changes together, and decodes no batch that it can pass on untouched. */
final class MergeTraversal {
  private final Key key;
  private final InputCursor changes;
  private final RowResolver resolver;
  private final ChangeRecorder recorder;
  private final BatchEditor editor;
  private final boolean visitsEveryRow;

  MergeTraversal(
      Key key,
      InputCursor changes,
      RowResolver resolver,
      ChangeRecorder recorder,
      BatchEditor editor) {
    this.key = key;
    this.changes = changes;
    this.resolver = resolver;
    this.recorder = recorder;
    this.editor = editor;
    this.visitsEveryRow = resolver.changesUnmatched() || recorder.needsEveryRow();
  }

  /** Writes the batch, and every new row that lies before its end. */
  void through(LazyBatch batch) throws IOException {
    Batch bounds = batch.bounds(key);
    while (changes.compareTo(bounds, 0) < 0) {
      applyChange(null, 0);
    }
    editor.open(batch);
    if (visitsEveryRow || changes.compareTo(bounds, 1) <= 0) {
      Batch rows = batch.rows();
      Batch keys = key.of(rows);
      int next = 0;
      while (changes.compareTo(bounds, 1) <= 0) {
        int row = changes.findIn(keys, next);
        visitUnmatched(rows, next, row);
        boolean matched = changes.compareTo(keys, row) == 0;
        applyChange(matched ? rows : null, row);
        next = matched ? row + 1 : row;
      }
      visitUnmatched(rows, next, rows.size());
    }
    editor.endBatch();
  }

  void toEnd() throws IOException {
    while (!changes.atEnd()) {
      applyChange(null, 0);
    }
    editor.endBatch();
  }

  private void applyChange(@Nullable Batch old, int row) throws IOException {
    recorder.record(resolver.resolve(old, row, changes), resolver.draft(), old, row);
    changes.advance();
  }

  private void visitUnmatched(Batch rows, int from, int to) throws IOException {
    for (int row = from; visitsEveryRow && row < to; row++) {
      if (recorder.isPast(rows, row)) {
        recorder.keepPast(rows, row);
      } else {
        recorder.record(resolver.resolve(rows, row, null), resolver.draft(), rows, row);
      }
    }
  }
}
