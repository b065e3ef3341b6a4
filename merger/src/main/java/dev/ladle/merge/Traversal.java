package dev.ladle.merge;

import dev.ladle.edit.Block;
import dev.ladle.edit.Editor;
import dev.ladle.rows.Batch;
import dev.ladle.rows.Key;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Walks old blocks and changes together, and decodes no block that it can pass on untouched. */
final class Traversal {
  private final Key key;
  private final Changes changes;
  private final Resolver resolver;
  private final Recorder recorder;
  private final Editor editor;
  private final boolean visitsEveryRow;

  Traversal(Key key, Changes changes, Resolver resolver, Recorder recorder, Editor editor) {
    this.key = key;
    this.changes = changes;
    this.resolver = resolver;
    this.recorder = recorder;
    this.editor = editor;
    this.visitsEveryRow = resolver.changesUnmatched() || recorder.needsEveryRow();
  }

  /** Writes the block, and every new row that lies before its end. */
  void through(Block block) throws IOException {
    Batch bounds = block.bounds(key);
    while (changes.compareTo(bounds, 0) < 0) {
      applyChange(null, 0);
    }
    editor.open(block);
    if (visitsEveryRow || changes.compareTo(bounds, 1) <= 0) {
      Batch rows = block.rows();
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
    editor.endBlock();
  }

  void toEnd() throws IOException {
    while (!changes.atEnd()) {
      applyChange(null, 0);
    }
    editor.endBlock();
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
