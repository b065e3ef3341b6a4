package dev.ladle.merger.sort;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.Key;
import dev.ladle.merger.edit.LazyBatch;
import java.io.Closeable;
import java.io.IOException;

/** A position in sorted rows. Advancing may overwrite the rows behind it. */
public final class Cursor implements Closeable {
  private final SortedReader batches;
  private final Key key;
  private Batch rows;
  private Batch keys;
  private int row;
  private int end;
  private long passed;

  Cursor(SortedReader batches, Ordering ordering) throws IOException {
    this.batches = batches;
    this.key = ordering.key();
    this.rows = new Batch(ordering.schema());
    this.keys = key.of(rows);
    try {
      load();
    } catch (IOException | RuntimeException e) {
      batches.close();
      throw e;
    }
  }

  public boolean atEnd() {
    return row == end;
  }

  public Batch rows() {
    return rows;
  }

  public Batch keys() {
    return keys;
  }

  public int row() {
    return row;
  }

  public int compareTo(Batch otherKeys, int otherRow) {
    return keys.compareRows(row, otherKeys, otherRow);
  }

  /** Advances to the given key or past it, and says whether it is there. */
  public boolean seek(Batch otherKeys, int otherRow) throws IOException {
    while (!atEnd() && compareTo(otherKeys, otherRow) < 0) {
      advance();
    }
    return !atEnd() && compareTo(otherKeys, otherRow) == 0;
  }

  public void advance() throws IOException {
    passed++;
    if (++row == end) {
      load();
    }
  }

  /** Returns how many rows of the current batch remain, counting the current one. */
  public int left() {
    return end - row;
  }

  /** Advances by at most {@link #left} rows. */
  public void skip(int count) throws IOException {
    passed += count - 1;
    row += count - 1;
    advance();
  }

  private void load() throws IOException {
    LazyBatch batch = batches.next();
    if (batch != null) {
      rows = batch.rows();
      keys = key.of(rows);
      row = 0;
      end = rows.size();
    }
  }

  /** Returns the stored rows that lie behind this, counting those that gave way to another. */
  public long consumed() {
    return passed + batches.collapsed();
  }

  @Override
  public void close() throws IOException {
    batches.close();
  }
}
