package dev.ladle.merger.merge;

import dev.ladle.common.rows.Key;
import dev.ladle.common.run.Closer;
import dev.ladle.common.run.Engine;
import dev.ladle.formats.dataset.Counts;
import dev.ladle.formats.dataset.Part;
import dev.ladle.formats.dataset.PartSpec;
import dev.ladle.formats.dataset.PartWriter;
import dev.ladle.merger.edit.BatchEditor;
import dev.ladle.merger.edit.LazyBatch;
import dev.ladle.merger.sort.Cursor;
import dev.ladle.merger.sort.KeyRange;
import dev.ladle.merger.sort.SortedInput;
import dev.ladle.merger.sort.SortedReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Merges one range of keys into one file. */
record MergeTask(
    MergePlan plan,
    PartSpec spec,
    String fileName,
    KeyRange range,
    SortedInput old,
    List<SortedInput> inputs)
    implements Engine.Task<MergeTask.Result> {
  /**
   * @param oldKeys the old side's rows, but for those that gave way to another with their key
   * @param consumed the stored rows read, from the old side and all inputs together
   * @param expectedRows what the file must hold
   */
  record Result(Part part, Counts counts, long oldKeys, long consumed, long expectedRows) {}

  @Override
  public Result run(Engine.Attempt attempt) throws IOException {
    try (Closer closer = new Closer()) {
      SortedReader batches = closer.add(old.batches(range));
      List<Cursor> cursors = new ArrayList<>();
      for (SortedInput input : inputs) {
        cursors.add(closer.add(input.cursor(range)));
      }
      PartWriter out = closer.add(new PartWriter(spec, attempt.fileName(fileName)));
      BatchEditor editor = new BatchEditor(out, plan.schema());
      ChangeRecorder recorder = new ChangeRecorder(plan, editor);
      MergeTraversal traversal =
          new MergeTraversal(
              new Key(plan.schema(), spec.key()),
              new InputCursor(cursors),
              new RowResolver(plan),
              recorder,
              editor);
      long oldRows = 0;
      for (LazyBatch batch = batches.next(); batch != null; batch = batches.next()) {
        int size = batch.size();
        traversal.through(batch);
        oldRows += size;
        attempt.advance(size);
      }
      traversal.toEnd();
      long incoming = cursors.stream().mapToLong(Cursor::consumed).sum();
      attempt.advance(incoming);
      return new Result(
          out.finish(),
          recorder.counts(),
          oldRows,
          oldRows + batches.collapsed() + incoming,
          oldRows + editor.growth());
    }
  }
}
