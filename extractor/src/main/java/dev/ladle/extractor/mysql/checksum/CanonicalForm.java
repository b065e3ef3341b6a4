package dev.ladle.extractor.mysql.checksum;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.ladle.common.rows.Bytes;
import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.Days;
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
 * only costs a fetch. UTF-8 never has the bytes {@link #SEPARATOR} and {@link #NULL}, so only a
 * binary value has to follow its length.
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

  static final int SEPARATOR = 0xFE;
  static final int NULL = 0xFD;

  private static final int MANTISSA_BITS = 60;
  private static final int LEAST_EXPONENT = -1074;
  // Logarithms round, so the exponent must not change at powers or roots of two, where real values
  // gather.
  private static final double OFF_THE_POWERS = 0.2;

  static String byteSql(int oneByte) {
    return "_binary X'" + Integer.toHexString(oneByte) + "'";
  }

  static CanonicalForm of(SourceColumn column, ColumnType stored, ValueStyle style) {
    SourceType.Family family = column.type().family();
    return switch (family) {
      case INTEGER, YEAR, BIT, DECIMAL -> exactNumber(column, stored);
      case FLOAT, DOUBLE -> isFloating(stored) ? floating(column, stored) : NEVER_EQUAL;
      case DATE, DATETIME, TIMESTAMP -> time(column, stored, style.zone());
      case TIME ->
          !stored.isText()
              ? NEVER_EQUAL
              : text(
                  column,
                  style.likeSqoop() && column.type().size() > 0
                      ? "TRIM(TRAILING '.' FROM TRIM(TRAILING '0' FROM " + column.sql() + "))"
                      : column.sql());
      case TEXT, ENUM, JSON, BINARY, SPATIAL ->
          isBytes(stored) ? bytes(column, stored) : NEVER_EQUAL;
    };
  }

  private static boolean isFloating(ColumnType type) {
    return type.kind() == ColumnType.Kind.FLOAT || type.kind() == ColumnType.Kind.DOUBLE;
  }

  private static boolean isBytes(ColumnType type) {
    return type.kind() == ColumnType.Kind.STRING || type.kind() == ColumnType.Kind.BINARY;
  }

  private static String orNull(SourceColumn column, String sql) {
    return column.nullable() ? "IFNULL(" + sql + ", " + byteSql(NULL) + ")" : sql;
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
              orNull(column, number),
              (values, row, out) -> out.add(values.value(row) == 0 ? '0' : '1'));
      case TINYINT, SMALLINT, INT, BIGINT, DECIMAL ->
          new CanonicalForm(orNull(column, number), ValuePrinter::print);
      case FLOAT, DOUBLE -> floating(column, stored);
      case STRING -> text(column, number);
      default -> NEVER_EQUAL;
    };
  }

  /** MySQL and Java print floats differently, but scaling by a power of two is exact in both. */
  private static CanonicalForm floating(SourceColumn column, ColumnType stored) {
    String x = "(" + column.sql() + " + 0e0)";
    String exponent = "CAST(LOG2(ABS(" + x + ")) - " + OFF_THE_POWERS + "e0 AS SIGNED)";
    String unit =
        "POW(2, GREATEST(" + exponent + " - " + MANTISSA_BITS + ", " + LEAST_EXPONENT + "))";
    String sql =
        "IF(%1$s = 0, IF(ATAN2(%2$s, -1) < 0, '-0', '0'), CONCAT(CAST(%1$s / %3$s AS SIGNED), 'p', %4$s))"
            .formatted(x, column.sql(), unit, exponent);
    boolean single = stored.kind() == ColumnType.Kind.FLOAT;
    return new CanonicalForm(
        orNull(column, sql),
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
    int exponent = (int) Math.rint(Math.log(Math.abs(value)) / Math.log(2) - OFF_THE_POWERS);
    printLong((long) Math.scalb(value, -Math.max(exponent - MANTISSA_BITS, LEAST_EXPONENT)), out);
    out.add('p');
    printLong(exponent, out);
  }

  private static CanonicalForm bytes(SourceColumn column, ColumnType stored) {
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
        ? new CanonicalForm(orNull(column, "SHA2(" + sql + ", 256)"), CanonicalForm::printDigest)
        : family == SourceType.Family.BINARY || stored.kind() == ColumnType.Kind.BINARY
            ? sized(column, sql)
            : text(column, sql);
  }

  private static void printDigest(Vector values, int row, Bytes out) {
    MessageDigest digest = RowHash.sha256();
    digest.update(
        values.heap().array(),
        Vector.offsetOf(values.value(row)),
        Vector.lengthOf(values.value(row)));
    out.add(HexFormat.of().formatHex(digest.digest()).getBytes(US_ASCII));
  }

  /** Without the CAST, MySQL would convert the separator to the column's character set. */
  private static CanonicalForm text(SourceColumn column, String sql) {
    return new CanonicalForm(
        orNull(column, "CAST(" + sql + " AS BINARY)"), CanonicalForm::printBytes);
  }

  /** CONCAT_WS skips a NULL, which therefore leaves only the mark in place of its length. */
  private static CanonicalForm sized(SourceColumn column, String sql) {
    return new CanonicalForm(
        orNull(column, "LENGTH(" + sql + ")") + ", CAST(" + sql + " AS BINARY)",
        (values, row, out) -> {
          printLong(Vector.lengthOf(values.value(row)), out);
          out.add(SEPARATOR);
          printBytes(values, row, out);
        });
  }

  private static void printBytes(Vector values, int row, Bytes out) {
    long slice = values.value(row);
    out.add(values.heap().array(), Vector.offsetOf(slice), Vector.lengthOf(slice));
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

  /**
   * Gives a time as whichever MySQL can tell exactly: wall clock or instant. Zero and impossible
   * dates are stored as NULL.
   */
  private static CanonicalForm time(SourceColumn column, ColumnType stored, Zone zone) {
    return column.type().family() == SourceType.Family.TIMESTAMP
            && (StoredMicros.holdsInstants(stored) || !zone.servers())
        ? instant(column, StoredMicros.instant(stored, zone))
        : wallClock(column, StoredMicros.wallClock(stored, zone));
  }

  private static CanonicalForm instant(SourceColumn column, StoredMicros.Micros micros) {
    return new CanonicalForm(
        "IFNULL(NULLIF(CAST(UNIX_TIMESTAMP(%s) * 1000000 AS SIGNED), 0), %s)"
            .formatted(column.sql(), byteSql(NULL)),
        (values, row, out) -> printLong(micros.of(values, row), out));
  }

  /** A stored value that is finer than the column keeps its digits, and so matches no row. */
  private static CanonicalForm wallClock(SourceColumn column, StoredMicros.Micros micros) {
    boolean date = column.type().family() == SourceType.Family.DATE;
    int digits = date ? 0 : column.type().size();
    int step = (int) Math.pow(10, 6 - digits);
    return new CanonicalForm(
        "IF(%s, %s, %s)".formatted(MySqlSyntax.isRealDate(column), column.sql(), byteSql(NULL)),
        (values, row, out) -> {
          long wallClock = micros.of(values, row);
          ValuePrinter.wholeSeconds(wallClock, out);
          if (date && wallClock % Days.MICROS_PER_DAY == 0) {
            out.truncate(out.size() - " 00:00:00".length());
          } else {
            int fraction = (int) Math.floorMod(wallClock, Days.MICROS_PER_SECOND);
            ValuePrinter.fixedFraction(fraction, fraction % step == 0 ? digits : 6, out);
          }
        });
  }
}
