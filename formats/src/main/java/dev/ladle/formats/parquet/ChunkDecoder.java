package dev.ladle.formats.parquet;

import dev.ladle.common.rows.Bytes;
import dev.ladle.common.rows.LittleEndian;
import dev.ladle.common.rows.Vector;
import java.io.IOException;
import java.util.List;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.schema.PrimitiveType;

/**
 * Reads what {@link ChunkEncoder} wrote. Text is decompressed into the heap and not copied again.
 */
final class ChunkDecoder {
  private final Bytes scratch = new Bytes();
  private final NullFlags nullFlags = new NullFlags();
  private final int[] ids = new int[ChunkEncoder.PAGE_ROWS];
  private long[] dictionary = {};

  void decode(Bytes chunk, ColumnChunkMetaData footer, Vector into) throws IOException {
    into.clear();
    List<Page> pages = Page.scan(chunk, footer);
    int heapBytes = 0;
    for (Page page : pages) {
      heapBytes += keepsBytes(page, into) ? page.plainLength() : 0;
    }
    into.reserve((int) footer.getValueCount(), heapBytes);
    for (Page page : pages) {
      boolean keepsBytes = keepsBytes(page, into);
      scratch.clear();
      Bytes plain = keepsBytes ? into.heap() : scratch;
      int start = plain.size();
      PageCodec.decompress(footer.getCodec(), chunk.array(), page, plain);
      if (page.role() == Page.Role.DICTIONARY) {
        decodeDictionary(footer.getPrimitiveType(), page, plain, start, keepsBytes);
      } else {
        decodeRows(footer.getPrimitiveType(), page, plain.array(), start, into);
      }
    }
  }

  private static boolean keepsBytes(Page page, Vector into) {
    return into.type().holdsBytes() && page.role() != Page.Role.DICTIONARY_IDS;
  }

  /** Checks a chunk that is only being copied, down to the one count no checksum covers. */
  void verify(Bytes chunk, ColumnChunkMetaData footer) throws IOException {
    Page first = Page.scan(chunk, footer).get(0);
    if (first.role() == Page.Role.DICTIONARY) {
      scratch.clear();
      PageCodec.decompress(footer.getCodec(), chunk.array(), first, scratch);
      decodeDictionary(footer.getPrimitiveType(), first, scratch, 0, false);
    }
  }

  private void decodeDictionary(
      PrimitiveType type, Page page, Bytes plain, int start, boolean holdsBytes)
      throws IOException {
    dictionary = new long[Math.min(page.values(), plain.size())];
    if (PlainValues.decode(type, holdsBytes, plain.array(), start, dictionary, 0, page.values())
        != plain.size()) {
      throw new IOException("a dictionary's header is damaged");
    }
  }

  private void decodeRows(PrimitiveType type, Page page, byte[] in, int start, Vector into) {
    int rows = page.values();
    int first = into.extend(rows);
    long[] values = into.values();
    boolean[] nulls = into.nulls();
    int present = nullFlags.decode(in, start, nulls, first, rows);
    int at = start + 4 + LittleEndian.getInt(in, start);
    if (page.role() == Page.Role.PLAIN) {
      PlainValues.decode(type, into.type().holdsBytes(), in, at, values, first, present);
    } else {
      RleHybrid.decode(in, at + 1, in[at], ids, present);
      long[] entries = dictionary;
      int[] pageIds = ids;
      for (int i = 0; i < present; i++) {
        values[first + i] = entries[pageIds[i]];
      }
    }
    // The values are packed at the front, so they are spread over their rows from the last one
    // back.
    for (int row = first + rows - 1, source = first + present - 1; row > source; row--) {
      values[row] = nulls[row] ? 0 : values[source--];
    }
  }
}
