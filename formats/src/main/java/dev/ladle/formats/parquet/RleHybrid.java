package dev.ladle.formats.parquet;

import dev.ladle.common.rows.Bytes;
import dev.ladle.common.rows.LittleEndian;
import java.util.Arrays;

/** Parquet's run-length and bit-packing hybrid, which holds NULL flags and dictionary ids. */
final class RleHybrid {
  private RleHybrid() {}

  /** Writes one run: a repeat if all values are equal, else packed. The codec squeezes the rest. */
  static void encode(int[] values, int count, int width, Bytes out) {
    int same = 1;
    while (same < count && values[same] == values[0]) {
      same++;
    }
    if (same == count) {
      repeat(values[0], count, width, out);
    } else if (count > 0) {
      int groups = (count + 7) / 8;
      putVarint(groups << 1 | 1, out);
      pack(values, count, width, groups * width, out);
    }
  }

  static void repeat(int value, int count, int width, Bytes out) {
    putVarint(count << 1, out);
    for (int shift = 0; shift < width; shift += 8) {
      out.add(value >>> shift);
    }
  }

  /** True if the values, of one bit each, are one run of {@code count} ones. */
  static boolean repeatsOne(byte[] in, int start, int count) {
    Bytes run = new Bytes();
    repeat(1, count, 1, run);
    return run.size() <= in.length - start
        && Arrays.equals(in, start, start + run.size(), run.array(), 0, run.size());
  }

  /** Writes {@code length} bytes: the values, lowest bit first, and then zeros. */
  static void pack(int[] values, int count, int width, int length, Bytes out) {
    int at = out.extend(length);
    byte[] packed = out.array();
    long bits = 0;
    int held = 0;
    for (int i = 0; i < count; i++) {
      bits |= (long) values[i] << held;
      held += width;
      if (held >= 32) {
        LittleEndian.putInt(packed, at, (int) bits);
        at += 4;
        bits >>>= 32;
        held -= 32;
      }
    }
    for (; at < out.size(); bits >>>= 8) {
      packed[at++] = (byte) bits;
    }
  }

  static void decode(byte[] in, int start, int width, int[] values, int count) {
    int at = start;
    for (int done = 0; done < count; ) {
      int header = 0;
      int shift = 0;
      do {
        header |= (in[at] & 127) << shift;
        shift += 7;
      } while (in[at++] < 0);
      boolean packed = (header & 1) == 1;
      int run = Math.min(count - done, (header >>> 1) * (packed ? 8 : 1));
      if (packed) {
        unpack(in, at, width, values, done, run);
        at += (header >>> 1) * width;
      } else {
        int value = 0;
        for (shift = 0; shift < width; shift += 8) {
          value |= (in[at++] & 255) << shift;
        }
        Arrays.fill(values, done, done + run, value);
      }
      done += run;
    }
  }

  static void unpack(byte[] in, int start, int width, int[] values, int offset, int count) {
    int at = start;
    int mask = (1 << width) - 1;
    long bits = 0;
    int held = 0;
    for (int i = offset, end = offset + count; i < end; i++) {
      if (held < width && at <= in.length - 4) {
        bits |= (LittleEndian.getInt(in, at) & 0xFFFFFFFFL) << held;
        at += 4;
        held += 32;
      }
      for (; held < width; held += 8) {
        bits |= (in[at++] & 255L) << held;
      }
      values[i] = (int) bits & mask;
      bits >>>= width;
      held -= width;
    }
  }

  private static void putVarint(int value, Bytes out) {
    int rest = value;
    for (; rest >= 128; rest >>>= 7) {
      out.add(rest | 128);
    }
    out.add(rest);
  }
}
