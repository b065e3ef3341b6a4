package dev.ladle.extractor.mysql.binlog.rows;

import dev.ladle.extractor.mysql.binlog.events.EventBytes;
import dev.ladle.extractor.mysql.binlog.events.EventType;
import java.util.Arrays;

/** Where the values of one row lie in an event. */
public final class RowImage {
  private final TableMap map;
  private final int[] offsets;
  private final int[] lengths;
  private byte[] bytes = {};

  public RowImage(TableMap map) {
    this.map = map;
    offsets = new int[map.size()];
    lengths = new int[map.size()];
  }

  /**
   * Passes over what stands between an event's table id and its rows. It returns false unless the
   * rows have every column.
   */
  public static boolean skipHeader(EventBytes in, int type) {
    in.skip(2);
    in.skip((int) in.fixed(2) - 2);
    int columns = in.packed();
    boolean whole = type != EventType.PARTIAL_UPDATE;
    for (int image = 0; image < (type == EventType.UPDATE_ROWS ? 2 : 1); image++) {
      int bits = in.skip((columns + 7) / 8);
      for (int column = 0; column < columns; column++) {
        whole &= isSet(in.array(), bits, column);
      }
    }
    return whole;
  }

  private static boolean isSet(byte[] bytes, int at, int bit) {
    return (bytes[at + (bit >> 3)] & 1 << (bit & 7)) != 0;
  }

  public void read(EventBytes in) {
    bytes = in.array();
    int nulls = in.skip((offsets.length + 7) / 8);
    for (int column = 0; column < offsets.length; column++) {
      LoggedType type = map.type(column);
      if (isSet(bytes, nulls, column)) {
        lengths[column] = -1;
      } else {
        lengths[column] = type.varies() ? (int) in.fixed(type.size()) : type.size();
        offsets[column] = in.skip(lengths[column]);
      }
    }
  }

  boolean isNull(int column) {
    return lengths[column] < 0;
  }

  byte[] bytes() {
    return bytes;
  }

  int offset(int column) {
    return offsets[column];
  }

  int length(int column) {
    return lengths[column];
  }

  public boolean sameIn(int[] columns, RowImage other) {
    for (int column : columns) {
      if (lengths[column] != other.lengths[column]
          || (!isNull(column)
              && !Arrays.equals(
                  bytes,
                  offsets[column],
                  offsets[column] + lengths[column],
                  other.bytes,
                  other.offsets[column],
                  other.offsets[column] + lengths[column]))) {
        return false;
      }
    }
    return true;
  }
}
