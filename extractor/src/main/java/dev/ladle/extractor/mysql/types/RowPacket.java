package dev.ladle.extractor.mysql.types;

import com.mysql.cj.protocol.a.NativePacketPayload;
import com.mysql.cj.protocol.a.NativeUtils;
import com.mysql.cj.protocol.a.result.AbstractBufferRow;
import com.mysql.cj.protocol.a.result.BinaryBufferRow;
import com.mysql.cj.result.Field;
import com.mysql.cj.result.Row;
import dev.ladle.common.rows.LittleEndian;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Walks the values of a streamed row where they lie in the driver's packet. The driver's own
 * getters seek and copy each value, which was a fifth of a full load's time in Java.
 */
final class RowPacket {
  private static final VarHandle PAYLOAD = payloadOfRows();

  // A row starts with a byte of its own, and two unused bits before its NULL flags.
  private static final int FIRST_NULL_BIT = 10;

  private final int[] fixedLengths;
  private final WireValue value = new WireValue();
  private byte[] bytes = {};
  private int at;
  private int end;

  RowPacket(Field[] fields) {
    fixedLengths =
        Arrays.stream(fields)
            .mapToInt(field -> NativeUtils.getBinaryEncodedLength(field.getMysqlTypeId()))
            .toArray();
  }

  private static VarHandle payloadOfRows() {
    try {
      return MethodHandles.privateLookupIn(AbstractBufferRow.class, MethodHandles.lookup())
          .findVarHandle(AbstractBufferRow.class, "rowFromServer", NativePacketPayload.class);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Ladle cannot use this Connector/J. Restore the one it came with.", e);
    }
  }

  void open(Row row) {
    AbstractBufferRow binary = (BinaryBufferRow) row;
    NativePacketPayload payload = (NativePacketPayload) PAYLOAD.get(binary);
    bytes = payload.getByteBuffer();
    end = payload.getPayloadLength();
    at = (FIRST_NULL_BIT + fixedLengths.length + 7) / 8;
    value.lookIn(bytes);
  }

  /**
   * Returns the column's value, valid until the next call, or null for NULL. Ask for each in turn.
   */
  @Nullable WireValue next(int column) {
    int bit = FIRST_NULL_BIT + column;
    if ((bytes[bit >> 3] & 1 << (bit & 7)) != 0) {
      return null;
    }
    int length = fixedLengths[column] > 0 ? fixedLengths[column] : readLength();
    value.moveTo(at, length);
    at += length;
    return value;
  }

  private int readLength() {
    int first = bytes[at++] & 255;
    if (first < 252) {
      return first;
    }
    // The value that follows is long, so four bytes are there to be read.
    int length = LittleEndian.getInt(bytes, at);
    at += first == 252 ? 2 : first == 253 ? 3 : 8;
    return first == 252 ? length & 0xFFFF : first == 253 ? length & 0xFFFFFF : length;
  }

  /** Returns the row's size in bytes. */
  int close() {
    if (at != end) {
      throw new IllegalStateException("a row of " + end + " bytes held values for " + at);
    }
    return end;
  }
}
