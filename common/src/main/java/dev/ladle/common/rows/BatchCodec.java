package dev.ladle.common.rows;

import java.io.IOException;
import java.util.Arrays;
import java.util.zip.CRC32;
import org.xerial.snappy.Snappy;

/** A batch as checksummed, compressed bytes, for sort runs and key bounds. */
public final class BatchCodec {
  private BatchCodec() {}

  public static byte[] encode(Batch batch, int from, int to) throws IOException {
    Bytes out = new Bytes();
    int rows = to - from;
    out.extend(4);
    LittleEndian.putInt(out.array(), 0, rows);
    for (int i = 0; i < batch.schema().size(); i++) {
      Vector column = batch.column(i);
      boolean holdsBytes = column.type().holdsBytes();
      int at = out.extend(rows * 9);
      for (int row = from; row < to; row++, at += 9) {
        long value = column.value(row);
        if (holdsBytes) {
          out.add(column.heap().array(), Vector.offsetOf(value), Vector.lengthOf(value));
        }
        out.array()[at] = (byte) (column.isNull(row) ? 1 : 0);
        LittleEndian.putLong(out.array(), at + 1, holdsBytes ? Vector.lengthOf(value) : value);
      }
    }
    byte[] packed = new byte[4 + Snappy.maxCompressedLength(out.size())];
    int length = 4 + Snappy.compress(out.array(), 0, out.size(), packed, 4);
    LittleEndian.putInt(packed, 0, checksum(packed, length));
    return Arrays.copyOf(packed, length);
  }

  /** Adds the encoded rows to {@code into}, which has the schema they were encoded with. */
  public static void decode(byte[] packed, Batch into) throws IOException {
    if (packed.length < 4 || LittleEndian.getInt(packed, 0) != checksum(packed, packed.length)) {
      throw new IOException("stored rows fail their checksum");
    }
    byte[] bytes = new byte[Snappy.uncompressedLength(packed, 4, packed.length - 4)];
    Snappy.uncompress(packed, 4, packed.length - 4, bytes, 0);
    int rows = LittleEndian.getInt(bytes, 0);
    int at = 4;
    for (int i = 0; i < into.schema().size(); i++) {
      Vector column = into.column(i);
      boolean holdsBytes = column.type().holdsBytes();
      int heapAt = at + rows * 9;
      for (int row = 0; row < rows; row++, at += 9) {
        long value = LittleEndian.getLong(bytes, at + 1);
        if (bytes[at] != 0) {
          column.addNull();
        } else if (holdsBytes) {
          column.addBytes(bytes, heapAt, (int) value);
          heapAt += (int) value;
        } else {
          column.add(value);
        }
      }
      at = heapAt;
    }
  }

  private static int checksum(byte[] packed, int end) {
    CRC32 crc = new CRC32();
    crc.update(packed, 4, end - 4);
    return (int) crc.getValue();
  }
}
