package dev.ladle.extractor.mysql.binlog.rows;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.mysql.cj.MysqlType;
import dev.ladle.common.rows.Bytes;
import dev.ladle.common.run.LadleException;
import dev.ladle.extractor.mysql.binlog.events.EventBytes;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Optional;
import java.util.stream.Stream;

/** Prints MySQL's binary JSON exactly as the server does. */
final class JsonText {
  private static final int LITERAL = 4;
  private static final int INT32 = 7;
  private static final int UINT32 = 8;
  private static final int MOST_PLAIN_DIGITS = 15;
  private static final int BASE64_LINE = 76;

  private final byte[] bytes;
  private final Bytes out;

  private final Spelling spelling;

  private JsonText(byte[] bytes, Bytes out, Spelling spelling) {
    this.spelling = spelling;
    this.bytes = bytes;
    this.out = out;
  }

  static void print(byte[] bytes, int at, int length, Bytes out, Spelling spelling) {
    JsonText text = new JsonText(bytes, out, spelling);
    // A NOT NULL column that was given no value holds no bytes.

    if (length == 0) {
      text.add("null");
    } else {
      text.value(bytes[at], at + 1);
    }
  }

  private void add(String ascii) {
    out.add(ascii.getBytes(US_ASCII));
  }

  private long number(int at, int length) {
    return EventBytes.littleEndian(bytes, at, length);
  }

  private void value(int type, int at) {
    switch (type) {
      case 0, 1, 2, 3 -> container(at, type < 2, type % 2 == 0 ? 2 : 4);
      case LITERAL -> add(bytes[at] == 0 ? "null" : bytes[at] == 1 ? "true" : "false");
      case 5 -> add(Short.toString((short) number(at, 2)));
      case 6 -> add(Long.toString(number(at, 2)));
      case INT32 -> add(Integer.toString((int) number(at, 4)));
      case UINT32 -> add(Long.toString(number(at, 4)));
      case 9 -> add(Long.toString(number(at, 8)));
      case 10 -> add(Long.toUnsignedString(number(at, 8)));
      case 11 -> add(floating(Double.longBitsToDouble(number(at, 8))));
      case 12 -> string(afterLength(at), length(at));
      case 15 -> opaque(bytes[at] & 255, afterLength(at + 1), length(at + 1));
      default ->
          throw new LadleException(
              "The binary log holds a JSON value of the unknown type %s. Use a --check-column in"
                  + " place of the log.",
              type);
    }
  }

  /**
   * A count and a size are followed by an entry for each key, and one for each value. A small value
   * stands in its entry.
   */
  private void container(int at, boolean object, int width) {
    int count = (int) number(at, width);
    int keys = at + 2 * width;
    int values = keys + (object ? count * (width + 2) : 0);
    out.add(object ? '{' : '[');
    for (int i = 0; i < count; i++) {
      add(i == 0 ? "" : ", ");
      if (object) {
        int key = keys + i * (width + 2);
        string(at + (int) number(key, width), (int) number(key + width, 2));
        add(": ");
      }
      int entry = values + i * (width + 1);
      int type = bytes[entry];
      value(
          type,
          type >= LITERAL && type <= (width == 4 ? UINT32 : INT32 - 1)
              ? entry + 1
              : at + (int) number(entry + 1, width));
    }
    out.add(object ? '}' : ']');
  }

  private int afterLength(int at) {
    int end = at;
    while (bytes[end] < 0) {
      end++;
    }
    return end + 1;
  }

  private int length(int at) {
    int length = 0;
    for (int i = afterLength(at) - 1; i >= at; i--) {
      length = length << 7 | (bytes[i] & 127);
    }
    return length;
  }

  private void string(int at, int length) {
    out.add('"');
    for (int i = at; i < at + length; i++) {
      int sign = bytes[i] & 255;
      int escape = "\"\\\b\f\n\r\t".indexOf(sign);
      if (escape >= 0) {
        out.add('\\');
        out.add("\"\\bfnrt".charAt(escape));
      } else if (sign < 0x1F || (sign == 0x1F && spelling.escapesUnitSeparator())) {
        add("\\u00" + HexFormat.of().toHexDigits((byte) sign));
      } else {
        out.add(sign);
      }
    }
    out.add('"');
  }

  /** Prints a value of one of SQL's own types. */
  private void opaque(int type, int at, int length) {
    switch (type) {
      case MysqlType.FIELD_TYPE_NEWDECIMAL ->
          PackedDecimal.print(bytes, at + 2, bytes[at], bytes[at + 1], out);
      case MysqlType.FIELD_TYPE_DATE ->
          add('"' + PackedTime.of(number(at, 8), true).dateText() + '"');
      case MysqlType.FIELD_TYPE_TIME ->
          add('"' + PackedTime.of(number(at, 8), false).clockText() + '"');
      case MysqlType.FIELD_TYPE_DATETIME, MysqlType.FIELD_TYPE_TIMESTAMP -> {
        PackedTime time = PackedTime.of(number(at, 8), true);
        add('"' + time.dateText() + " " + time.clockText() + '"');
      }
      case MysqlType.FIELD_TYPE_VAR_STRING -> string(at, length);
      default -> {
        byte[] text =
            ("base64:type"
                    + type
                    + ":"
                    + Base64.getMimeEncoder(BASE64_LINE, new byte[] {'\n'})
                        .encodeToString(Arrays.copyOfRange(bytes, at, at + length)))
                .getBytes(US_ASCII);
        if (spelling.escapesBase64()) {
          new JsonText(text, out, spelling).string(0, text.length);
        } else {
          add('"' + new String(text, US_ASCII) + '"');
        }
      }
    }
  }

  private String floating(double value) {
    String sign = Double.doubleToRawLongBits(value) < 0 ? "-" : "";
    BigDecimal number = shortest(Math.abs(value));
    String digits = number.unscaledValue().toString();
    int point = digits.length() - number.scale();
    if (point > -MOST_PLAIN_DIGITS && (point <= MOST_PLAIN_DIGITS || digits.length() > point)) {
      return sign
          + number.toPlainString()
          + (number.scale() > 0 || !spelling.wholeDoublesHavePoint() ? "" : ".0");
    }
    return sign
        + digits.charAt(0)
        + (digits.length() > 1 ? "." + digits.substring(1) : "")
        + "e"
        + (point - 1);
  }

  /**
   * Returns the nearest of the numbers with the fewest digits that read back as the value. Java 17
   * sometimes prints one more.
   */
  private static BigDecimal shortest(double value) {
    BigDecimal exact = new BigDecimal(value);
    BigDecimal best = BigDecimal.valueOf(value).stripTrailingZeros();
    for (int digits = best.precision(); digits > 0; digits--) {
      int precision = digits;
      Optional<BigDecimal> near =
          Stream.of(RoundingMode.HALF_EVEN, RoundingMode.UP)
              .map(mode -> exact.round(new MathContext(precision, mode)))
              .filter(number -> number.doubleValue() == value)
              .findFirst();
      if (near.isEmpty()) {
        break;
      }
      best = near.get().stripTrailingZeros();
    }
    return best;
  }
}
