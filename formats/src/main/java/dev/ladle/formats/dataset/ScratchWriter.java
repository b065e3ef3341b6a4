package dev.ladle.formats.dataset;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.BatchLimit;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;

/** Writes single rows into a working file. */
public final class ScratchWriter implements Closeable {
  private final PartSpec spec;
  private final PartWriter out;
  private final Batch waiting;

  public ScratchWriter(PartSpec spec) throws IOException {
    this.spec = spec;
    this.out = new PartWriter(spec, ".collected");
    this.waiting = new Batch(spec.schema());
  }

  /** Takes the file's columns from the row, by name. */
  public void add(Batch rows, int row) throws IOException {
    for (int column = 0; column < spec.schema().size(); column++) {
      boolean inPlace =
          column < rows.schema().size()
              && rows.schema().name(column).equals(spec.schema().name(column));
      waiting
          .column(column)
          .addFrom(
              rows.column(inPlace ? column : rows.schema().indexOf(spec.schema().name(column))),
              row);
    }
    if (BatchLimit.STEP.fullness(waiting) >= 1) {
      flush();
    }
  }

  private void flush() throws IOException {
    out.append(waiting, 0, waiting.size());
    out.endOfBatch();
    waiting.clear();
  }

  public Dataset finish() throws IOException {
    flush();
    return PartAssembler.keepApart(spec, List.of(out.finish()), PartNames.unique());
  }

  @Override
  public void close() throws IOException {
    out.close();
  }
}
