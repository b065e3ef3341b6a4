package dev.ladle.extractor.mysql.checksum;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.ladle.common.rows.Bytes;
import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.ValuePrinter;
import dev.ladle.common.rows.Vector;
import dev.ladle.extractor.mysql.types.MySqlSyntax;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.SourceType;
import dev.ladle.extractor.schema.ValueStyle;
import dev.ladle.extractor.schema.Zone;
import dev.ladle.extractor.source.RowHash;
import dev.ladle.extractor.values.StoredMicros;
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
record CanonicalForm(String sql, Printer printer) {
  /** Prints a stored value that is not NULL. */
  interface Printer {
    void print(Vector values, int row, Bytes out);
  }

  /** Two types with no common form never compare equal, so their rows are always fetched. */
  static final CanonicalForm NEVER_EQUAL =
      new CanonicalForm("'?'", (values, row, out) -> out.add('!'));

  private static final int MANTISSA_BITS = 60;
  // Logarithms round, so the exponent must not change at powers of two, where real values gather.
  private static final double OFF_THE_POWERS = 0.3;

  static CanonicalForm of(SourceColumn column, ColumnType stored, ValueStyle style) {
    SourceType.Family family = column.type().family();
    return switch (family) {
      case INTEGER, YEAR, BIT, DECIMAL -> exactNumber(column, stored);
      case FLOAT, DOUBLE -> isFloating(stored) ? floating(column, stored) : NEVER_EQUAL;
      case DATE, DATETIME, TIMESTAMP -> time(column, stored, style.zone());
      case TIME ->
          !stored.isText()
              ? NEVER_EQUAL
              : sized(
                  column,
                  style.likeSqoop() && column.type().size() > 0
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

  private static CanonicalForm exactNumber(SourceColumn column, ColumnType stored) {
    SourceType type = column.type();
    // YEAR and ZEROFILL print leading zeros, and BIT its bytes.
    String number =
        type.family() == SourceType.Family.BIT || type.family() == SourceType.Family.YEAR
            ? "CAST(" + column.sql() + " AS UNSIGNED)"
            : type.declared().contains("zerofill") ? "(" + column.sql() + " + 0)" : column.sql();
    if (stored.scale() > type.scale()) {
      number = "CAST(" + number + " AS DECIMAL(65, " + stored.scale() + "))";
    }
    return switch (stored.kind()) {
      case BOOLEAN ->
          new CanonicalForm(
              orEmpty(column, number),
              (values, row, out) -> out.add(values.value(row) == 0 ? '0' : '1'));
      case TINYINT, SMALLINT, INT, BIGINT, DECIMAL ->
          new CanonicalForm(orEmpty(column, number), ValuePrinter::print);
      case FLOAT, DOUBLE -> floating(column, stored);
      case STRING -> sized(column, number);
      default -> NEVER_EQUAL;
    };
  }

  /** MySQL and Java print floats differently, but scaling by a power of two is exact in both. */
  private static CanonicalForm floating(SourceColumn column, ColumnType stored) {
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
    return new CanonicalForm(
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

  private static CanonicalForm bytes(SourceColumn column) {
    SourceType.Family family = column.type().family();
    boolean asSent =
        family == SourceType.Family.BINARY
            || family == SourceType.Family.SPATIAL
            || MySqlSyntax.charset(column).startsWith("utf8");
    // A marked value matches no stored one, so its row is fetched and the loss is reported.
    String sql =
        column.canLoseCharacters()
            ? MySqlSyntax.markedText(column)
            : asSent ? column.sql() : "CONVERT(" + column.sql() + " USING utf8mb4)";
    boolean large =
        family == SourceType.Family.JSON
            || family == SourceType.Family.SPATIAL
            || column.type().declared().matches("(?i)(medium|long).*");
    // CONCAT_WS returns NULL beyond max_allowed_packet, so a value that may be large is hashed
    // first.
    return large
        ? new CanonicalForm(orEmpty(column, "SHA2(" + sql + ", 256)"), CanonicalForm::printDigest)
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

  /** CONCAT_WS skips a NULL, which therefore leaves only an empty length. */
  private static CanonicalForm sized(SourceColumn column, String sql) {
    return new CanonicalForm(
        orEmpty(column, "LENGTH(" + sql + ")") + ", CAST(" + sql + " AS BINARY)",
        (values, row, out) -> {
          long slice = values.value(row);
          printLong(Vector.lengthOf(slice), out);
          out.add(',');
          out.add(values.heap().array(), Vector.offsetOf(slice), Vector.lengthOf(slice));
        });
  }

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

  /** Counts from 1970 in whichever MySQL can tell exactly: wall clock or instant. */
  private static CanonicalForm time(SourceColumn column, ColumnType stored, Zone zone) {
    boolean instant =
        column.type().family() == SourceType.Family.TIMESTAMP
            && (StoredMicros.holdsInstants(stored) || !zone.servers());
    StoredMicros.Micros micros =
        instant
            ? StoredMicros.instant(stored, zone)
            : StoredMicros.wallClock(stored, zone); // Zero and impossible dates are stored as NULL.
    String sql =
        instant
            ? "IFNULL(NULLIF(CAST(UNIX_TIMESTAMP("
                + column.sql()
                + ") * 1000000 AS SIGNED), 0), '')"
            : "IF("
                + MySqlSyntax.isRealDate(column)
                + ", TIMESTAMPDIFF(MICROSECOND, TIMESTAMP'1970-01-01 00:00:00', "
                + column.sql()
                + "), '')";
    return new CanonicalForm(sql, (values, row, out) -> printLong(micros.of(values, row), out));
  }
}
