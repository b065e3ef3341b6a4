package dev.ladle.formats.parquet;

import dev.ladle.common.rows.Bytes;
import dev.ladle.common.rows.Vector;
import java.io.IOException;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.schema.PrimitiveType;

/** Writes a vector as one column chunk of version 1 pages, which every reader understands. */
final class ChunkEncoder {
  static final int PAGE_ROWS = 16_384;
  private static final int PAGE_BYTES = 1 << 20;

  @SuppressWarnings("deprecation") // Version 1 pages use this name.
  private static final Encoding DICTIONARY = Encoding.PLAIN_DICTIONARY;

  private final ParquetFileWriter file;
  private final CompressionCodecName codec;
  private final DictionaryBuilder dictionary = new DictionaryBuilder();
  private final NullFlags nullFlags = new NullFlags();
  private final Bytes page = new Bytes();
  private final Bytes compressed = new Bytes();
  private final long[] pageValues = new long[PAGE_ROWS];
  private final int[] pageIds = new int[PAGE_ROWS];

  ChunkEncoder(ParquetFileWriter file, CompressionCodecName codec) {
    this.file = file;
    this.codec = codec;
  }

  void write(ColumnDescriptor descriptor, Vector column, int from, int to) throws IOException {
    PrimitiveType type = descriptor.getPrimitiveType();
    file.startColumn(descriptor, to - from, codec);
    boolean useDictionary = dictionary.build(column, from, to);
    if (useDictionary) {
      PlainValues.encode(type, column, dictionary.entries(), dictionary.size(), page);
      file.writeDictionaryPage(
          new DictionaryPage(compressPage(), page.size(), dictionary.size(), DICTIONARY));
      page.clear();
    }
    for (int start = from, end; start < to; start = end) {
      end = useDictionary ? Math.min(to, start + PAGE_ROWS) : plainPageEnd(column, start, to);
      int present = nullFlags.encode(column.nulls(), start, end, page);
      int valueCount =
          useDictionary
              ? encodeIds(column.nulls(), start, end)
              : encodePlain(type, column, start, end, present);
      Statistics<?> statistics =
          PageStatistics.of(type, column, pageValues, valueCount, end - start - present);
      file.writeDataPage(
          end - start,
          page.size(),
          compressPage(),
          statistics,
          end - start,
          Encoding.RLE,
          Encoding.RLE,
          useDictionary ? DICTIONARY : Encoding.PLAIN);
      page.clear();
    }
    compressed.clear();
    file.endColumn();
  }

  private static int plainPageEnd(Vector column, int start, int to) {
    int limit = Math.min(to, start + PAGE_ROWS);
    if (!column.type().holdsBytes()) {
      return limit;
    }
    long[] slices = column.values();
    int end = start;
    for (long bytes = 0; end < limit && bytes < PAGE_BYTES; end++) {
      bytes += Vector.lengthOf(slices[end]);
    }
    return end;
  }

  /** Leaves the page's values in {@link #pageValues} and returns their number. */
  private int encodePlain(PrimitiveType type, Vector column, int start, int end, int present) {
    long[] values = column.values();
    if (present == end - start) {
      System.arraycopy(values, start, pageValues, 0, present);
    } else {
      boolean[] nulls = column.nulls();
      for (int row = start, count = 0; row < end; row++) {
        if (!nulls[row]) {
          pageValues[count++] = values[row];
        }
      }
    }
    PlainValues.encode(type, column, pageValues, present, page);
    return present;
  }

  /** Leaves the page's distinct values in {@link #pageValues} and returns their number. */
  private int encodeIds(boolean[] nulls, int start, int end) {
    int[] ids = dictionary.ids();
    boolean[] used = new boolean[dictionary.size()];
    int[] numbers = pageIds;
    int count = 0;
    for (int row = start; row < end; row++) {
      if (!nulls[row]) {
        int id = ids[row];
        numbers[count++] = id;
        used[id] = true;
      }
    }
    page.add(dictionary.idWidth());
    RleHybrid.encode(numbers, count, dictionary.idWidth(), page);
    int distinct = 0;
    for (int id = 0; id < used.length; id++) {
      if (used[id]) {
        pageValues[distinct++] = dictionary.entries()[id];
      }
    }
    return distinct;
  }

  private BytesInput compressPage() throws IOException {
    Bytes result = PageCodec.compress(codec, page, compressed);
    return BytesInput.from(result.array(), 0, result.size());
  }
}
