package dev.ladle.extractor.mysql.types;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ladle.common.rows.LittleEndian;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Keeps invalid text out of files. MySQL lets UTF-16's surrogates through, which UTF-8 forbids. */
final class Utf8 {
  private static final long HIGH_BITS = 0x8080808080808080L;
  private static final int LOSS_MARK = 0xFF;
  private static final Pattern SURROGATE = Pattern.compile("\u00ED[\u00A0-\u00BF][\u0080-\u00BF]");

  /** Valid text, and whether it lacks a character that MySQL holds. */
  record Repaired(String text, boolean lossy) {}

  private Utf8() {}

  /** Every text value passes through this, and the JDK's decoder would copy each of them. */
  static boolean isValid(byte[] bytes, int from, int end) {
    int at = from;
    while (at < end) {
      if (at + Long.BYTES <= end && (LittleEndian.getLong(bytes, at) & HIGH_BITS) == 0) {
        at += Long.BYTES;
      } else if (bytes[at] >= 0) {
        at++;
      } else {
        int length = sequenceLength(bytes, at, end);
        if (length == 0) {
          return false;
        }
        at += length;
      }
    }
    return true;
  }

  /** Returns 0 unless a well-formed sequence of two to four bytes starts here. */
  private static int sequenceLength(byte[] bytes, int at, int end) {
    int first = bytes[at] & 255;
    int length = first < 0xC2 || first > 0xF4 ? 0 : first < 0xE0 ? 2 : first < 0xF0 ? 3 : 4;
    if (length == 0 || at + length > end) {
      return 0;
    }
    int second = bytes[at + 1] & 255;
    boolean valid =
        second >= (first == 0xE0 ? 0xA0 : first == 0xF0 ? 0x90 : 0x80)
            && second <= (first == 0xED ? 0x9F : first == 0xF4 ? 0x8F : 0xBF);
    for (int i = 2; i < length; i++) {
      valid &= (bytes[at + i] & 0xC0) == 0x80;
    }
    return valid ? length : 0;
  }

  /** A pair of surrogates becomes its character, and whatever else is invalid becomes U+FFFD. */
  static Repaired repair(byte[] bytes, int from, int end) {
    boolean marked = (bytes[from] & 255) == LOSS_MARK;
    int start = marked ? from + 1 : from;
    String octets = new String(bytes, start, end - start, ISO_8859_1);
    StringBuilder text = new StringBuilder();
    boolean lossy = marked;
    Matcher surrogate = SURROGATE.matcher(octets);
    for (int at = start; at < end; ) {
      boolean found = surrogate.find();
      int next = found ? start + surrogate.start() : end;
      lossy |= !isValid(bytes, at, next);
      text.append(new String(bytes, at, next - at, UTF_8));
      if (found) {
        text.append((char) (0xD000 | (bytes[next + 1] & 0x3F) << 6 | (bytes[next + 2] & 0x3F)));
      }
      at = found ? next + 3 : end;
    }
    // In a pattern, only a surrogate without its partner counts as one.
    String valid = text.toString().replaceAll("\\p{Cs}", "\uFFFD");
    return new Repaired(valid, lossy || !valid.contentEquals(text));
  }
}
