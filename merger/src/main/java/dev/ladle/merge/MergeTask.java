package dev.ladle.merge;

import dev.ladle.edit.Block;
import dev.ladle.edit.Editor;
import dev.ladle.partition.Counts;
import dev.ladle.partition.Part;
import dev.ladle.partition.PartSpec;
import dev.ladle.partition.PartWriter;
import dev.ladle.rows.Key;
import dev.ladle.run.Closer;
import dev.ladle.run.Engine;
import dev.ladle.sort.BlockReader;
import dev.ladle.sort.Cursor;
import dev.ladle.sort.KeyRange;
import dev.ladle.sort.Sorted;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Merges one range of keys into one file. */
record MergeTask(
    Shape shape, PartSpec spec, String fileName, KeyRange range, Sorted old, List<Sorted> layers)
    implements Engine.Task<MergeTask.Result> {
  /**
   * @param oldKeys the old side's rows, but for those that gave way to another with their key
   * @param consumed the stored rows read, from the old side and all layers together
   * @param expectedRows what the file must hold
   */
  record Result(Part part, Counts counts, long oldKeys, long consumed, long expectedRows) {}

  @Override
  public Result run(Engine.Attempt attempt) throws IOException {
    try (Closer closer = new Closer()) {
      BlockReader blocks = closer.add(old.blocks(range));
      List<Cursor> cursors = new ArrayList<>();
      for (Sorted layer : layers) {
        cursors.add(closer.add(layer.cursor(range)));
      }
      PartWriter out = closer.add(new PartWriter(spec, attempt.fileName(fileName)));
      Editor editor = new Editor(out, shape.schema());
      Recorder recorder = new Recorder(shape, editor);
      Traversal traversal =
          new Traversal(
              new Key(shape.schema(), spec.key()),
              new Changes(cursors),
              new Resolver(shape),
              recorder,
              editor);
      long oldRows = 0;
      for (Block block = blocks.next(); block != null; block = blocks.next()) {
        int size = block.size();
        traversal.through(block);
        oldRows += size;
        attempt.advance(size);
      }
      traversal.toEnd();
      long fresh = cursors.stream().mapToLong(Cursor::consumed).sum();
      attempt.advance(fresh);
      return new Result(
          out.finish(),
          recorder.counts(),
          oldRows,
          oldRows + blocks.collapsed() + fresh,
          oldRows + editor.growth());
    }
  }
}
