package dev.ladle.pipeline.run;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.Schema;
import dev.ladle.formats.dataset.ScratchWriter;
import dev.ladle.merger.diff.RowDiff;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Sorts the rows of a stored partition, and those of a new read of it, into two files. */
final class RereadRows implements RowDiff.Listener {
  private final int[] alike;
  private final List<String> dropped;
  private final ScratchWriter gone;
  private final @Nullable ScratchWriter present;
  private final Batch combined;
  long added;
  long changed;

  /**
   * @param alike the columns in which a difference is a change of the row
   * @param gone gets the rows that the source lacks
   * @param present gets the source's rows, each with its stored values of the {@code dropped}
   *     columns
   */
  RereadRows(
      Schema all,
      List<String> alike,
      List<String> dropped,
      ScratchWriter gone,
      @Nullable ScratchWriter present) {
    this.alike = alike.stream().mapToInt(all::indexOf).toArray();
    this.dropped = dropped;
    this.gone = gone;
    this.present = present;
    this.combined = new Batch(all);
  }

  @Override
  public void removed(Batch rows, int row, boolean repeated) throws IOException {
    gone.add(rows, row);
  }

  @Override
  public void added(Batch rows, int row) throws IOException {
    added++;
    same(rows, row, 1);
  }

  @Override
  public void same(Batch rows, int row, int count) throws IOException {
    for (int i = 0; present != null && i < count; i++) {
      present.add(rows, row + i);
    }
  }

  @Override
  public void changed(Batch old, int oldRow, Batch rows, int row) throws IOException {
    if (!IntStream.of(alike).allMatch(i -> old.column(i).same(oldRow, rows.column(i), row))) {
      changed++;
    }
    if (present != null) {
      combined.clear();
      for (int i = 0; i < combined.schema().size(); i++) {
        boolean keeps = dropped.contains(combined.schema().name(i));
        combined.column(i).addFrom((keeps ? old : rows).column(i), keeps ? oldRow : row);
      }
      present.add(combined, 0);
    }
  }
}
