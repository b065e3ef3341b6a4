package dev.ladle.extractor.mysql.binlog.rows;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.JsonElement;
import com.google.gson.JsonNull;
import com.google.gson.JsonPrimitive;
import dev.ladle.common.model.LoggedTable;
import dev.ladle.common.rows.Bytes;
import dev.ladle.common.rows.LittleEndian;
import dev.ladle.common.run.LadleException;
import dev.ladle.extractor.mysql.binlog.events.EventBytes;
import dev.ladle.extractor.mysql.types.MySqlType;
import dev.ladle.extractor.mysql.types.Wire;
import dev.ladle.extractor.schema.SourceType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.Charset;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;

/** Puts one column's logged values into the forms that MySQL itself sends and takes. */
final class LoggedValue {
  private static final int LOSS_MARK = 0xFF;

  // MySQL's latin1 is Windows' code page, and keeps the five codes that Windows leaves out.

  private static final byte[][] LATIN1 =
      IntStream.range(0, 256)
          .mapToObj(
              code ->
                  new String(new byte[] {(byte) code}, Charset.forName("windows-1252"))
                      .replace('\uFFFD', (char) code)
                      .getBytes(UTF_8))
          .toArray(byte[][]::new);

  private final int column;
  private final Spelling spelling;
  private final SourceType declared;
  private final String charset;
  private final boolean unicode;
  private final LoggedType type;
  private final List<byte[]> labels;

  LoggedValue(TableMap map, int column, LoggedTable.LoggedColumn described, Spelling spelling) {
    this.spelling = spelling;
    this.column = column;
    declared = MySqlType.parse(described.type());
    charset = described.collation().replaceFirst("_.*", "");
    unicode = isUnicode(described.collation());
    type = map.type(column);
    labels =
        declared.family() == SourceType.Family.ENUM
            ? map.labels(column, described).orElseThrow()
            : List.of();
  }

  /**
   * True for text in a character set whose table only the server has. Java's tables differ from
   * MySQL's.
   */
  static boolean needsServer(LoggedTable.LoggedColumn column) {
    return MySqlType.parse(column.type()).family() == SourceType.Family.TEXT
        && !column.collation().matches("(utf8|utf8mb3|utf8mb4|latin1|ascii)_.*");
  }

  boolean isNull(RowImage row) {
    return row.isNull(column);
  }

  /** Writes the value as the binary protocol would send it in this form. */
  void send(RowImage row, Wire wire, Bytes out) {
    byte[] bytes = row.bytes();
    int at = row.offset(column);
    int length = row.length(column);
    switch (declared.family()) {
      case INTEGER, YEAR, BIT -> addFixed(integer(row), Long.BYTES, out);
      case DECIMAL -> PackedDecimal.print(bytes, at, type.digits(), type.scale(), out);
      case TIMESTAMP -> addFixed(PackedTime.instant(bytes, at, type), Long.BYTES, out);
      case DATE, DATETIME, TIME -> sendTime(time(row), wire, out);
      case ENUM -> addLabels(integer(row), out);
      case JSON -> JsonText.print(bytes, at, length, out, spelling);
      case FLOAT -> {
        int bits = (int) EventBytes.littleEndian(bytes, at, length);
        addFixed(
            bits == Integer.MIN_VALUE && !spelling.floatsHaveNegativeZero() ? 0 : bits,
            length,
            out);
      }
      case TEXT -> addText(bytes, at, length, out);
      case DOUBLE, BINARY, SPATIAL -> {
        out.add(bytes, at, length);
        // The log leaves out a BINARY's padding.

        for (int padded = length; padded < type.digits(); padded++) {
          out.add(0);
        }
      }
    }
  }

  private long integer(RowImage row) {
    int length = row.length(column);
    if (declared.family() == SourceType.Family.BIT) {
      return EventBytes.bigEndian(row.bytes(), row.offset(column), length);
    }
    long bits = EventBytes.littleEndian(row.bytes(), row.offset(column), length);
    if (declared.family() == SourceType.Family.YEAR) {
      return bits == 0 ? 0 : 1900 + bits;
    }
    int unused =
        declared.family() == SourceType.Family.INTEGER && !declared.unsigned()
            ? Long.SIZE - 8 * length
            : 0;
    return bits << unused >> unused;
  }

  private PackedTime time(RowImage row) {
    return declared.family() == SourceType.Family.DATE
        ? PackedTime.ofDate(EventBytes.littleEndian(row.bytes(), row.offset(column), 3))
        : PackedTime.of(row.bytes(), row.offset(column), type);
  }

  private static void sendTime(PackedTime time, Wire wire, Bytes out) {
    if (wire == Wire.INTEGER) {
      addFixed(time.clockMicros(), Long.BYTES, out);
      return;
    }
    if (wire == Wire.TIME) {
      out.add(time.negative() ? 1 : 0);
      addFixed(time.hour() / 24, 4, out);
    } else {
      addFixed(time.year(), 2, out);
      out.add(time.month());
      out.add(time.day());
    }
    out.add(time.hour() % 24);
    out.add(time.minute());
    out.add(time.second());
    addFixed(time.micros(), 4, out);
  }

  private static void addFixed(long value, int length, Bytes out) {
    int at = out.extend(Long.BYTES);
    LittleEndian.putLong(out.array(), at, value);
    out.truncate(at + length);
  }

  private void addLabels(long value, Bytes out) {
    boolean set = type.code() == LoggedType.SET;
    if ((set ? Long.SIZE - Long.numberOfLeadingZeros(value) : value) > labels.size()) {
      throw new LadleException(
          "The binary log holds a label that its column did not have at the last run. Run once with"
              + " --full.");
    }
    if (!set && value > 0) {
      out.add(labels.get((int) value - 1));
    }
    for (long left = set ? value : 0; left != 0; left &= left - 1) {
      if (out.size() > 0) {
        out.add(',');
      }
      out.add(labels.get(Long.numberOfTrailingZeros(left)));
    }
  }

  private void addText(byte[] bytes, int at, int length, Bytes out) {
    if (charset.equals("latin1")) {
      for (int i = at; i < at + length; i++) {
        out.add(LATIN1[bytes[i] & 255]);
      }
    } else if (charset.equals("ascii")
        && IntStream.range(at, at + length).anyMatch(i -> bytes[i] < 0)) {
      out.add(LOSS_MARK);
      IntStream.range(at, at + length).forEach(i -> out.add(bytes[i] < 0 ? '?' : bytes[i]));
    } else {
      out.add(bytes, at, length);
    }
  }

  /** Returns the value as {@link ServerValues} gives it to JSON_TABLE. */
  JsonElement toJson(RowImage row) {
    if (isNull(row)) {
      return JsonNull.INSTANCE;
    }
    byte[] bytes = row.bytes();
    int at = row.offset(column);
    return switch (declared.family()) {
      case INTEGER, YEAR, BIT, ENUM ->
          new JsonPrimitive(
              declared.family() == SourceType.Family.INTEGER && !declared.unsigned()
                  ? BigInteger.valueOf(integer(row))
                  : new BigInteger(Long.toUnsignedString(integer(row))));
      case FLOAT ->
          new JsonPrimitive(
              Double.toString(Float.intBitsToFloat((int) EventBytes.littleEndian(bytes, at, 4))));
      case DOUBLE ->
          new JsonPrimitive(
              Double.toString(Double.longBitsToDouble(EventBytes.littleEndian(bytes, at, 8))));
      case TIMESTAMP ->
          new JsonPrimitive(
              BigDecimal.valueOf(PackedTime.instant(bytes, at, type), 6).toPlainString());
      case DATE -> new JsonPrimitive(time(row).dateText());
      case DATETIME -> new JsonPrimitive(time(row).dateText() + " " + time(row).clockText());
      case TIME -> new JsonPrimitive(time(row).clockText());
      case DECIMAL, JSON -> new JsonPrimitive(sent(row).toString());
      case TEXT ->
          new JsonPrimitive(
              unicode
                  ? sent(row).toString()
                  : HexFormat.of().formatHex(bytes, at, at + row.length(column)));
      case BINARY, SPATIAL -> {
        Bytes sent = sent(row);
        yield new JsonPrimitive(HexFormat.of().formatHex(sent.array(), 0, sent.size()));
      }
    };
  }

  /** True if text under this collation comes back from Unicode as it was. */
  static boolean isUnicode(String collation) {
    return collation.matches("(utf8|utf8mb3|utf8mb4|latin1)_.*");
  }

  private Bytes sent(RowImage row) {
    Bytes sent = new Bytes();
    send(row, Wire.BYTES, sent);
    return sent;
  }
}
