package dev.ladle.common.rows;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Instant;
import java.time.ZoneId;
import javax.crypto.Mac;
import org.jspecify.annotations.Nullable;

/**
 * Turns a column's values into text that hides them. NULL stays NULL.
 *
 * @param key for HMAC-SHA256 of the value's text, in hex; null keeps just the last four characters
 * @param times null if no value is a time, as in a read, which takes the source's own text
 */
public record Mask(@Nullable MaskKey key, @Nullable Times times) {
  /**
   * How the source spells a stored time: with this many digits of a second, as a wall clock in this
   * zone.
   */
  public record Times(int digits, String zone) {
    public long wallClock(Vector values, int row) {
      long micros = values.value(row);
      return !values.type().isInstant()
          ? micros
          : micros
              + Days.MICROS_PER_SECOND
                  * ZoneId.of(zone, ZoneId.SHORT_IDS)
                      .getRules()
                      .getOffset(
                          Instant.ofEpochSecond(Math.floorDiv(micros, Days.MICROS_PER_SECOND)))
                      .getTotalSeconds();
    }
  }

  private static final int SHOWN = 4;
  private static final byte[] DIGITS = "0123456789abcdef".getBytes(US_ASCII);

  public Mask(@Nullable MaskKey key) {
    this(key, null);
  }

  public Vector apply(Vector clear) {
    Vector masked = new Vector(ColumnType.of(ColumnType.Kind.STRING));
    Mac mac = key == null ? null : key.newMac();
    masked.reserve(clear.size(), mac == null ? 0 : clear.size() * 2 * mac.getMacLength());
    Bytes text = new Bytes();
    for (int row = 0; row < clear.size(); row++) {
      if (clear.isNull(row)) {
        masked.addNull();
        continue;
      }
      text.clear();
      // Bytes count as they are, so that VARBINARY joins the same text in VARCHAR.

      if (clear.type().kind() == ColumnType.Kind.BINARY) {
        text.add(clear.bytes(row));
      } else if (times != null
          && (clear.type().isInstant() || clear.type().kind() == ColumnType.Kind.TIMESTAMP)) {
        long micros = times.wallClock(clear, row);
        ValuePrinter.wholeSeconds(micros, text);
        ValuePrinter.fixedFraction(
            (int) Math.floorMod(micros, Days.MICROS_PER_SECOND), times.digits, text);
      } else {
        ValuePrinter.print(clear, row, text);
      }
      if (mac == null) {
        masked.addBytes(lastFour(text.toString()).getBytes(UTF_8));
      } else {
        mac.update(text.array(), 0, text.size());
        addHex(mac.doFinal(), masked);
      }
    }
    return masked;
  }

  /** True for what a hash looks like. */
  public static boolean isHash(String text) {
    return text.matches("[0-9a-f]{64}");
  }

  /** Returns what it stores for a value of these bytes. */
  public String apply(byte[] value) {
    Vector one = new Vector(ColumnType.of(ColumnType.Kind.BINARY));
    one.addBytes(value);
    return ValuePrinter.show(apply(one), 0);
  }

  // A short value would be shown whole, so it shows nothing.

  private static String lastFour(String value) {
    return "****"
        + (value.codePointCount(0, value.length()) > SHOWN
            ? value.substring(value.offsetByCodePoints(value.length(), -SHOWN))
            : "");
  }

  private static void addHex(byte[] digest, Vector into) {
    int start = into.heap().extend(2 * digest.length);
    byte[] heap = into.heap().array();
    for (int i = 0; i < digest.length; i++) {
      heap[start + 2 * i] = DIGITS[digest[i] >> 4 & 15];
      heap[start + 2 * i + 1] = DIGITS[digest[i] & 15];
    }
    into.addHeapFrom(start);
  }
}
