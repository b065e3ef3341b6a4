package dev.ladle.sort;

import dev.ladle.edit.Block;
import dev.ladle.rows.Batch;
import dev.ladle.rows.Key;
import java.io.Closeable;
import java.io.IOException;

/** A position in sorted rows. Advancing may overwrite the rows behind it. */
public final class Cursor implements Closeable {
  private final BlockReader blocks;
  private final Key key;
  private Batch rows;
  private Batch keys;
  private int row;
  private int end;
  private long passed;

  Cursor(BlockReader blocks, Ordering ordering) throws IOException {
    this.blocks = blocks;
    this.key = ordering.key();
    this.rows = new Batch(ordering.schema());
    this.keys = key.of(rows);
    try {
      load();
    } catch (IOException | RuntimeException e) {
      blocks.close();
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

  private void load() throws IOException {
    Block block = blocks.next();
    if (block != null) {
      rows = block.rows();
      keys = key.of(rows);
      row = 0;
      end = rows.size();
    }
  }

  /** The stored rows that lie behind this, counting those that gave way to another. */
  public long consumed() {
    return passed + blocks.collapsed();
  }

  @Override
  public void close() throws IOException {
    blocks.close();
  }
}
