package dev.ladle.merger.edit;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.BatchLimit;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.rows.Vector;
import dev.ladle.formats.dataset.PartWriter;
import java.io.IOException;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * Writes batches with changes. Within a batch, calls must come in the order of the rows. A batch
 * whose rows were only replaced keeps the bytes of every column in which nothing changed.
 */
public final class BatchEditor {
  private final PartWriter out;
  private final int columns;
  private final Batch inserts;
  private final BitSet changed = new BitSet();
  private final BitSet removed = new BitSet();
  private @Nullable LazyBatch batch;
  private boolean reshaped;
  private int written;
  private long patchedBytes;
  private long growth;

  public BatchEditor(PartWriter out, Schema schema) {
    this.out = out;
    this.columns = schema.size();
    this.inserts = new Batch(schema);
  }

  /** Ends the batch before, if there was one. */
  public void open(LazyBatch next) throws IOException {
    endBatch();
    batch = next;
  }

  public void replace(int row, RowView draft) throws IOException {
    // Values far larger than those they replace would otherwise pile up in the batch.
    if (patchedBytes > BatchLimit.ROW_GROUP.bytes()) {
      insertBefore(row, draft);
      remove(row);
      return;
    }
    Batch rows = requireNonNull(batch).rows();
    for (int column = 0; column < columns; column++) {
      Vector vector = rows.column(column);
      if (!draft.holds(column, vector, row)) {
        patchedBytes -= vector.heap().size();
        vector.setFrom(row, draft.vector(column), draft.row(column));
        patchedBytes += vector.heap().size();
        changed.set(column);
      }
    }
  }

  /** If no batch is open, {@code row} is ignored. */
  public void insertBefore(int row, RowView draft) throws IOException {
    if (batch != null) {
      writeUpTo(row);
    }
    for (int column = 0; column < columns; column++) {
      inserts.column(column).addFrom(draft.vector(column), draft.row(column));
    }
    growth++;
    if (BatchLimit.STEP.fullness(inserts) >= 1) {
      flushInserts();
    }
  }

  public void remove(int row) {
    removed.set(row);
    growth--;
  }

  private void writeUpTo(int row) throws IOException {
    reshaped = true;
    for (written = removed.nextClearBit(written);
        written < row;
        written = removed.nextClearBit(written)) {
      int next = removed.nextSetBit(written);
      int end = next < 0 ? row : Math.min(row, next);
      flushInserts();
      out.append(requireNonNull(batch).rows(), written, end);
      written = end;
    }
  }

  private void flushInserts() throws IOException {
    out.append(inserts, 0, inserts.size());
    inserts.clear();
  }

  /** Writes all that is outstanding. It must be called before the next batch is read. */
  public void endBatch() throws IOException {
    flushInserts();
    if (batch != null && batch.isRowGroup() && !reshaped && !removed.isEmpty()) {
      out.appendWithout(batch.rows(), removed);
    } else if (batch != null
        && (reshaped || !removed.isEmpty() || !batch.copyTo(out, columns, changed))) {
      writeUpTo(batch.size());
      out.endOfBatch();
    }
    batch = null;
    changed.clear();
    removed.clear();
    reshaped = false;
    written = 0;
    patchedBytes = 0;
  }

  /** Rows inserted less rows removed. */
  public long growth() {
    return growth;
  }
}
