package dev.ladle.checksum;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.ladle.mapping.ValueStyle;
import dev.ladle.mysql.MySqlType;
import dev.ladle.mysql.SourceColumn;
import dev.ladle.rows.Bytes;
import dev.ladle.rows.ColumnType;
import dev.ladle.rows.ValuePrinter;
import dev.ladle.rows.Vector;
import java.security.MessageDigest;
import java.util.HexFormat;

/**
 * One column's values as bytes that both sides can make: MySQL from its rows, Java from stored
 * ones.
 *
 * <p>Different values must never get the same bytes. Equal values may get different ones, which
 * only costs a fetch. NULL is no bytes, and a comma occurs only in a text that follows its length.
 *
 * @param sql arguments for CONCAT_WS
 */
record Canonical(String sql, Printer printer) {
  /** Prints a stored value that is not NULL. */
  interface Printer {
    void print(Vector values, int row, Bytes out);
  }

  /** For a pair of types with no common form: their rows are always fetched. */
  static final Canonical NEVER_EQUAL = new Canonical("'?'", (values, row, out) -> out.add('!'));

  private static final int MANTISSA_BITS = 60;
  // Logarithms round, so the exponent steps where real values do not gather, unlike at 2^n.
  private static final double OFF_THE_POWERS = 0.3;

  static Canonical of(SourceColumn column, ColumnType stored, ValueStyle style) {
    MySqlType.Family family = column.type().family();
    return switch (family) {
      case INTEGER, YEAR, BIT, DECIMAL -> exactNumber(column, stored);
      case FLOAT, DOUBLE -> isFloating(stored) ? floating(column, stored) : NEVER_EQUAL;
      case DATE, DATETIME, TIMESTAMP -> CanonicalTime.of(column, stored, style.zone());
      case TIME ->
          !stored.isText()
              ? NEVER_EQUAL
              : sized(
                  column,
                  style.text() && column.type().size() > 0
                      ? "TRIM(TRAILING '.' FROM TRIM(TRAILING '0' FROM " + column.sql() + "))"
                      : column.sql());
      case TEXT, ENUM, JSON, BINARY, SPATIAL -> isBytes(stored) ? bytes(column) : NEVER_EQUAL;
    };
  }

  private static boolean isFloating(ColumnType type) {
    return type.kind() == ColumnType.Kind.FLOAT || type.kind() == ColumnType.Kind.DOUBLE;
  }

  private static boolean isBytes(ColumnType type) {
    return type.kind() == ColumnType.Kind.STRING || type.kind() == ColumnType.Kind.BINARY;
  }

  private static String orEmpty(SourceColumn column, String sql) {
    return column.nullable() ? "IFNULL(" + sql + ", '')" : sql;
  }

  private static Canonical exactNumber(SourceColumn column, ColumnType stored) {
    MySqlType type = column.type();
    // YEAR and ZEROFILL print leading zeros, and BIT its bytes.
    String number =
        type.family() == MySqlType.Family.BIT || type.family() == MySqlType.Family.YEAR
            ? "CAST(" + column.sql() + " AS UNSIGNED)"
            : type.declared().contains("zerofill") ? "(" + column.sql() + " + 0)" : column.sql();
    if (stored.scale() > type.scale()) {
      number = "CAST(" + number + " AS DECIMAL(65, " + stored.scale() + "))";
    }
    return switch (stored.kind()) {
      case BOOLEAN ->
          new Canonical(
              orEmpty(column, number),
              (values, row, out) -> out.add(values.value(row) == 0 ? '0' : '1'));
      case TINYINT, SMALLINT, INT, BIGINT, DECIMAL ->
          new Canonical(orEmpty(column, number), ValuePrinter::print);
      case FLOAT, DOUBLE -> floating(column, stored);
      case STRING -> sized(column, number);
      default -> NEVER_EQUAL;
    };
  }

  /** MySQL and Java print floats differently, but scaling by a power of two is exact in both. */
  private static Canonical floating(SourceColumn column, ColumnType stored) {
    String x = "(" + column.sql() + " + 0e0)";
    String exponent =
        "LEAST(1023, GREATEST(-1022, FLOOR(LOG2(ABS(" + x + ")) + " + OFF_THE_POWERS + "e0)))";
    String sql =
        "IF("
            + x
            + " = 0, IF(ATAN2("
            + column.sql()
            + ", -1) < 0, '-0', '0'), CONCAT(CAST("
            + x
            + " / POW(2, "
            + exponent
            + ") * POW(2, "
            + MANTISSA_BITS
            + ") AS SIGNED), 'p', CAST("
            + exponent
            + " AS SIGNED)))";
    boolean single = stored.kind() == ColumnType.Kind.FLOAT;
    return new Canonical(
        orEmpty(column, sql),
        (values, row, out) ->
            printFloating(
                single
                    ? Float.intBitsToFloat((int) values.value(row))
                    : Double.longBitsToDouble(values.value(row)),
                out));
  }

  private static void printFloating(double value, Bytes out) {
    if (value == 0 || !Double.isFinite(value)) {
      out.add(Double.toString(value).replace(".0", "").getBytes(US_ASCII));
      return;
    }
    int exponent =
        (int)
            Math.min(
                1023,
                Math.max(
                    -1022, Math.floor(Math.log(Math.abs(value)) / Math.log(2) + OFF_THE_POWERS)));
    printLong((long) Math.scalb(value, MANTISSA_BITS - exponent), out);
    out.add('p');
    printLong(exponent, out);
  }

  private static Canonical bytes(SourceColumn column) {
    MySqlType.Family family = column.type().family();
    boolean asSent =
        family == MySqlType.Family.BINARY
            || family == MySqlType.Family.SPATIAL
            || column.charset().startsWith("utf8");
    // A marked value matches no stored one, so its row is fetched and the loss is reported.
    String sql =
        column.canLoseCharacters()
            ? column.markedText()
            : asSent ? column.sql() : "CONVERT(" + column.sql() + " USING utf8mb4)";
    boolean large =
        family == MySqlType.Family.JSON
            || family == MySqlType.Family.SPATIAL
            || column.type().declared().matches("(?i)(medium|long).*");
    // CONCAT_WS gives up beyond max_allowed_packet, so a value that may be large is digested first.
    return large
        ? new Canonical(orEmpty(column, "SHA2(" + sql + ", 256)"), Canonical::printDigest)
        : sized(column, sql);
  }

  private static void printDigest(Vector values, int row, Bytes out) {
    MessageDigest digest = RowHash.sha256();
    digest.update(
        values.heap().array(),
        Vector.offsetOf(values.value(row)),
        Vector.lengthOf(values.value(row)));
    out.add(HexFormat.of().formatHex(digest.digest()).getBytes(US_ASCII));
  }

  /** CONCAT_WS passes over a NULL, which so leaves just an empty length. */
  private static Canonical sized(SourceColumn column, String sql) {
    return new Canonical(
        orEmpty(column, "LENGTH(" + sql + ")") + ", CAST(" + sql + " AS BINARY)",
        (values, row, out) -> {
          long slice = values.value(row);
          printLong(Vector.lengthOf(slice), out);
          out.add(',');
          out.add(values.heap().array(), Vector.offsetOf(slice), Vector.lengthOf(slice));
        });
  }

  /** {@code value} is above {@link Long#MIN_VALUE}. */
  static void printLong(long value, Bytes out) {
    if (value < 0) {
      out.add('-');
    }
    long magnitude = Math.abs(value);
    int width = 1;
    for (long power = 10; width < 19 && magnitude >= power; power *= 10) {
      width++;
    }
    ValuePrinter.digits(magnitude, width, out);
  }
}
