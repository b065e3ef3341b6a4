package dev.ladle.formats.parquet;

import dev.ladle.common.rows.Bytes;
import dev.ladle.common.rows.LittleEndian;
import java.util.Arrays;

/**
 * A page's definition levels: a length, then one bit for each row in the {@link RleHybrid}
 * encoding.
 */
final class NullFlags {
  private static final boolean[] NONE = new boolean[ChunkEncoder.PAGE_ROWS];

  private final int[] levels = new int[ChunkEncoder.PAGE_ROWS];

  /** Starts an empty page, and returns how many rows are not NULL. */
  int encode(boolean[] nulls, int start, int end, Bytes page) {
    int rows = end - start;
    int present = 0;
    page.extend(4);
    if (Arrays.equals(nulls, start, end, NONE, 0, rows)) {
      present = rows;
      RleHybrid.repeat(1, rows, 1, page);
    } else {
      int[] out = levels;
      for (int i = 0; i < rows; i++) {
        int level = nulls[start + i] ? 0 : 1;
        out[i] = level;
        present += level;
      }
      RleHybrid.encode(out, rows, 1, page);
    }
    LittleEndian.putInt(page.array(), 0, page.size() - 4);
    return present;
  }

  /** Returns how many rows are not NULL. */
  int decode(byte[] page, int start, boolean[] nulls, int first, int rows) {
    if (RleHybrid.repeatsOne(page, start + 4, rows)) {
      System.arraycopy(NONE, 0, nulls, first, rows);
      return rows;
    }
    int[] in = levels;
    RleHybrid.decode(page, start + 4, 1, in, rows);
    int present = 0;
    for (int i = 0; i < rows; i++) {
      nulls[first + i] = in[i] == 0;
      present += in[i];
    }
    return present;
  }
}
