package dev.ladle.tables.hive;

import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.Projection;
import dev.ladle.formats.FileFormat;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Which Hive type shows which stored type. Hive turns most mismatches into NULL, silently. */
final class HiveTypes {
  private static final Pattern BOUNDED_STRING = Pattern.compile("(?:var)?char\\((\\d{1,5})\\)");
  private static final Pattern SCALAR =
      Pattern.compile(
          "boolean|(tiny|small|big)?int|integer|float|double|date|timestamp|string|binary|decimal(\\(([1-9]|[12]\\d|3[0-8])(,\\d\\d?)?\\))?");

  private HiveTypes() {}

  /** Returns the type that a new table gives a column. */
  static String of(ColumnType stored, FileFormat format) {
    if (stored.isText()) {
      return "string";
    }
    return switch (stored.kind()) {
      case TIMESTAMP, TIMESTAMP_UTC, TIMESTAMP_INT96 -> "timestamp";
      // Hive would decode the hex pairs of a text file as Base64.
      case BINARY -> format.storesTypes() ? "binary" : "string";
      default -> stored.toString();
    };
  }

  /** Returns empty for a type that Ladle cannot write, such as an array. */
  static Optional<ColumnType> parse(String hiveType) {
    return isString(hiveType) || SCALAR.matcher(hiveType).matches()
        ? Optional.of(ColumnType.parse(hiveType))
        : Optional.empty();
  }

  static boolean isString(String hiveType) {
    return hiveType.equals("string") || BOUNDED_STRING.matcher(hiveType).matches();
  }

  static long maxLength(String hiveType) {
    Matcher bounded = BOUNDED_STRING.matcher(hiveType);
    return bounded.matches() ? Long.parseLong(bounded.group(1)) : Long.MAX_VALUE;
  }

  /** True if a column of this Hive type shows stored values as they are. */
  static boolean reads(String hiveType, ColumnType stored, FileFormat format) {
    // Text holds an instant as UTC's clock, which Hive would show as the source's.
    if (!format.storesTypes() && stored.isInstant()) {
      return false;
    }
    if (isString(hiveType)) {
      return stored.isText() || !format.storesTypes();
    }
    ColumnType declared = parse(hiveType).orElse(null);
    if (declared == null) {
      return false;
    }
    if (of(stored, format).equals(hiveType) || widens(stored, declared)) {
      return true;
    }
    // Sqoop declared every DECIMAL as DOUBLE. The file still holds each digit.
    return !format.storesTypes()
        && isExactNumber(stored)
        && (declared.kind() == ColumnType.Kind.DOUBLE || Projection.widens(stored, declared));
  }

  /**
   * True if files written as {@code narrow} still read correctly once the table says {@code wide}.
   */
  static boolean widens(ColumnType narrow, ColumnType wide) {
    boolean sameFamily =
        (narrow.integerBits() > 0 && wide.integerBits() > 0)
            || (narrow.kind() == ColumnType.Kind.DECIMAL && wide.kind() == ColumnType.Kind.DECIMAL)
            || narrow.kind() == ColumnType.Kind.FLOAT;
    return sameFamily && !wide.isText() && Projection.widens(narrow, wide);
  }

  /** True if some values of one type are exactly values of the other. */
  static boolean converts(ColumnType from, ColumnType to) {
    return switch (to.kind()) {
      case STRING -> true;
      case BINARY -> from.kind() == ColumnType.Kind.STRING;
      case DATE, TIMESTAMP -> from.kind() == ColumnType.Kind.STRING || isDate(from);
      case BIGINT -> from.kind() != ColumnType.Kind.BINARY;
      default ->
          !isDate(from)
              && from.kind() != ColumnType.Kind.BINARY
              && from.kind() != ColumnType.Kind.TIME;
    };
  }

  private static boolean isDate(ColumnType type) {
    return type.isInstant()
        || type.kind() == ColumnType.Kind.DATE
        || type.kind() == ColumnType.Kind.TIMESTAMP;
  }

  private static boolean isExactNumber(ColumnType type) {
    return type.integerBits() > 0 || type.kind() == ColumnType.Kind.DECIMAL;
  }
}
