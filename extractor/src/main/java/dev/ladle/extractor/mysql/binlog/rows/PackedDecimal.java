package dev.ladle.extractor.mysql.binlog.rows;

import dev.ladle.common.rows.Bytes;
import dev.ladle.common.rows.ValuePrinter;
import dev.ladle.extractor.mysql.binlog.events.EventBytes;

/**
 * MySQL's DECIMAL: groups of nine digits in four bytes, with a shorter group at each end, and all
 * bits inverted if it is negative.
 */
final class PackedDecimal {
  private static final int GROUP = 9;
  private static final int[] BYTES_FOR_DIGITS = {0, 1, 1, 2, 2, 3, 3, 4, 4, 4};

  private PackedDecimal() {}

  static int bytes(int precision, int scale) {
    return bytes(precision - scale) + bytes(scale);
  }

  private static int bytes(int digits) {
    return digits / GROUP * 4 + BYTES_FOR_DIGITS[digits % GROUP];
  }

  /** Prints it as MySQL does. */
  static void print(byte[] bytes, int offset, int precision, int scale, Bytes out) {
    boolean negative = bytes[offset] >= 0;
    if (negative) {
      out.add('-');
    }
    int start = out.size();
    int at = offset;
    out.add('0');
    for (int left = precision; left > 0; ) {
      int digits = left > scale ? (left - scale - 1) % GROUP + 1 : Math.min(GROUP, left);
      int size = BYTES_FOR_DIGITS[digits];
      long group =
          EventBytes.bigEndian(bytes, at, size)
              ^ (negative ? (1L << (8 * size)) - 1 : 0)
              ^ (at == offset ? 1L << (8 * size - 1) : 0);
      if (left == scale) {
        out.add('.');
      }
      ValuePrinter.digits(group, digits, out);
      at += size;
      left -= digits;
    }
    int zeros = 0;
    while (zeros < precision - scale && out.array()[start + zeros] == '0') {
      zeros++;
    }
    System.arraycopy(out.array(), start + zeros, out.array(), start, out.size() - start - zeros);
    out.truncate(out.size() - zeros);
  }
}
