package dev.ladle.formats.dataset;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.BatchLimit;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes single rows into a working file. */
public final class ScratchWriter implements Closeable {
  private final PartSpec spec;
  private @Nullable PartWriter out;
  private final Batch waiting;

  public ScratchWriter(PartSpec spec) {
    this.spec = spec;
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

  private PartWriter flush() throws IOException {
    PartWriter file = out == null ? new PartWriter(spec, ".collected") : out;
    out = file;
    file.append(waiting, 0, waiting.size());
    file.endOfBatch();
    waiting.clear();
    return file;
  }

  public Dataset finish() throws IOException {
    return PartAssembler.keepApart(spec, List.of(flush().finish()), PartNames.unique());
  }

  /** Writes no file for no rows, so the result is not one to publish. */
  public Dataset finishIfAny() throws IOException {
    return out == null && waiting.isEmpty()
        ? new Dataset(spec.directory(), spec.format(), spec.schema(), List.of(), spec.key(), false)
        : finish();
  }

  @Override
  public void close() throws IOException {
    if (out != null) {
      out.close();
    }
  }
}
