package dev.ladle.extractor.mysql.checksum;

import dev.ladle.common.rows.Batch;
import dev.ladle.extractor.schema.RowMapping;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.SourceType;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.source.RowHash;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import java.util.zip.CRC32;

/** 32 bits for a key of one integer, which cost MySQL little more than counting its rows. */
record OneIntegerHash(SourceColumn column) implements RowHash {
  private static final int MOST_DIGITS = 20;

  // For a few bytes, calling the JDK's CRC-32 costs several times as much as this table of its
  // steps.
  private static final int[] STEPS = IntStream.range(0, 256).map(OneIntegerHash::step).toArray();

  private static int step(int index) {
    CRC32 crc = new CRC32();
    crc.update(~index);
    return ~(int) crc.getValue() ^ 0xFFFFFF;
  }

  static boolean suits(RowMapping key) {
    return key.columns().size() == 1
        && key.columns().get(0).type().family() == SourceType.Family.INTEGER
        && !key.columns().get(0).nullable()
        && key.schema().type(0).integerBits() > 0;
  }

  // A CRC is linear, and printing it in decimal is not. Adding zero takes ZEROFILL's zeros off.
  @Override
  public Sql sql() {
    return Sql.of("CRC32(CRC32(" + column.sql() + " + 0))");
  }

  @Override
  public IntToLongFunction of(Batch rows) {
    long[] values = rows.column(rows.schema().indexOf(column.name())).values();

    byte[] digits = new byte[MOST_DIGITS];
    return row -> ofDigits(ofDigits(values[row], digits), digits);
  }

  private static long ofDigits(long value, byte[] digits) {
    int start = digits.length;
    // The least long has no positive twin.
    long rest = value < 0 ? value : -value;
    for (; rest < Integer.MIN_VALUE; rest /= 10) {
      digits[--start] = (byte) ('0' - rest % 10);
    }
    int small = (int) rest;
    do {
      digits[--start] = (byte) ('0' - small % 10);
      small /= 10;
    } while (small != 0);
    if (value < 0) {
      digits[--start] = '-';
    }
    int crc = -1;
    for (; start < digits.length; start++) {
      crc = (crc >>> Byte.SIZE) ^ STEPS[(crc ^ digits[start]) & 0xFF];
    }
    return Integer.toUnsignedLong(~crc);
  }
}
