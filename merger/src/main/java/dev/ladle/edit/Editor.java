package dev.ladle.edit;

import static java.util.Objects.requireNonNull;

import dev.ladle.partition.PartWriter;
import dev.ladle.rows.Batch;
import dev.ladle.rows.BatchLimit;
import dev.ladle.rows.Schema;
import dev.ladle.rows.Vector;
import java.io.IOException;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * Writes blocks with changes. Within a block, calls must come in the order of the rows. A block
 * whose rows were only replaced keeps the bytes of every column in which nothing changed.
 */
public final class Editor {
  private final PartWriter out;
  private final int columns;
  private final Batch inserts;
  private final BitSet changed = new BitSet();
  private @Nullable Block block;
  private boolean reshaped;
  private int written;
  private long patchedBytes;
  private long growth;

  public Editor(PartWriter out, Schema schema) {
    this.out = out;
    this.columns = schema.size();
    this.inserts = new Batch(schema);
  }

  /** Ends the block before, if there was one. */
  public void open(Block next) throws IOException {
    endBlock();
    block = next;
  }

  public void replace(int row, Draft draft) throws IOException {
    // Values far larger than those they replace would otherwise pile up in the block.
    if (patchedBytes > BatchLimit.ROW_GROUP.bytes()) {
      insertBefore(row, draft);
      remove(row);
      return;
    }
    Batch rows = requireNonNull(block).rows();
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

  /** With no block open, {@code row} does not matter. */
  public void insertBefore(int row, Draft draft) throws IOException {
    if (block != null) {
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

  public void remove(int row) throws IOException {
    writeUpTo(row);
    written++;
    growth--;
  }

  private void writeUpTo(int row) throws IOException {
    reshaped = true;
    if (row > written) {
      flushInserts();
      out.append(requireNonNull(block).rows(), written, row);
      written = row;
    }
  }

  private void flushInserts() throws IOException {
    out.append(inserts, 0, inserts.size());
    inserts.clear();
  }

  /** Writes all that is outstanding. It must be called before the next block is read. */
  public void endBlock() throws IOException {
    flushInserts();
    if (block != null && (reshaped || !block.copyTo(out, columns, changed))) {
      writeUpTo(block.size());
      out.endOfBlock();
    }
    block = null;
    changed.clear();
    reshaped = false;
    written = 0;
    patchedBytes = 0;
  }

  /** Rows inserted less rows removed. */
  public long growth() {
    return growth;
  }
}
