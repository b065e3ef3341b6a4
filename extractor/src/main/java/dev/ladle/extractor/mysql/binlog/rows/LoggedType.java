package dev.ladle.extractor.mysql.binlog.rows;

import com.mysql.cj.MysqlType;
import dev.ladle.extractor.mysql.binlog.events.EventBytes;
import dev.ladle.extractor.schema.SourceType;
import java.util.Set;

/**
 * How the log holds a column's values.
 *
 * @param code MySQL's number for the type
 * @param size the bytes of a value, or of its length if {@code varies}
 * @param digits a decimal's precision, a time's fraction digits, or the bytes that a CHAR can hold
 */
record LoggedType(int code, boolean varies, int size, int digits, int scale) {
  static final int UNKNOWN = -1;
  static final int ENUM = 247;
  static final int SET = 248;

  static LoggedType read(int code, EventBytes metadata) {
    return switch (code) {
      case MysqlType.FIELD_TYPE_TINY, MysqlType.FIELD_TYPE_YEAR -> fixed(code, 1, 0);
      case MysqlType.FIELD_TYPE_SHORT -> fixed(code, 2, 0);
      case MysqlType.FIELD_TYPE_INT24, MysqlType.FIELD_TYPE_DATE -> fixed(code, 3, 0);
      case MysqlType.FIELD_TYPE_LONG -> fixed(code, 4, 0);
      case MysqlType.FIELD_TYPE_LONGLONG -> fixed(code, 8, 0);
      case MysqlType.FIELD_TYPE_FLOAT, MysqlType.FIELD_TYPE_DOUBLE ->
          fixed(code, metadata.oneByte(), 0);
      case 17 -> time(MysqlType.FIELD_TYPE_TIMESTAMP, 4, metadata.oneByte());
      case 18 -> time(MysqlType.FIELD_TYPE_DATETIME, 5, metadata.oneByte());
      case 19 -> time(MysqlType.FIELD_TYPE_TIME, 3, metadata.oneByte());
      case MysqlType.FIELD_TYPE_NEWDECIMAL -> {
        int precision = metadata.oneByte();
        int scale = metadata.oneByte();
        yield new LoggedType(code, false, PackedDecimal.bytes(precision, scale), precision, scale);
      }
      case MysqlType.FIELD_TYPE_BIT ->
          fixed(code, Math.min(1, metadata.oneByte()) + metadata.oneByte(), 0);
      case MysqlType.FIELD_TYPE_VARCHAR ->
          new LoggedType(code, true, metadata.fixed(2) > 255 ? 2 : 1, 0, 0);
      case MysqlType.FIELD_TYPE_STRING -> {
        int real = metadata.oneByte();
        int low = metadata.oneByte();
        // The two high bits of a CHAR's length hide, inverted, in its type.

        int length = (~real & 0x30) << 4 | low;
        yield real == ENUM || real == SET
            ? fixed(real, low, 0)
            : new LoggedType(code, true, length > 255 ? 2 : 1, length, 0);
      }
      case MysqlType.FIELD_TYPE_BLOB,
          MysqlType.FIELD_TYPE_JSON,
          MysqlType.FIELD_TYPE_GEOMETRY,
          MysqlType.FIELD_TYPE_VECTOR ->
          new LoggedType(code, true, metadata.oneByte(), 0, 0);
      default -> fixed(UNKNOWN, 0, 0);
    };
  }

  private static LoggedType fixed(int code, int size, int digits) {
    return new LoggedType(code, false, size, digits, 0);
  }

  private static LoggedType time(int code, int size, int digits) {
    return fixed(code, size + (digits + 1) / 2, digits);
  }

  /** True if a column of the declared type is logged so. */
  boolean fits(SourceType declared) {
    return switch (declared.family()) {
      case INTEGER ->
          size * 8 == declared.size()
              && Set.of(
                      MysqlType.FIELD_TYPE_TINY,
                      MysqlType.FIELD_TYPE_SHORT,
                      MysqlType.FIELD_TYPE_INT24,
                      MysqlType.FIELD_TYPE_LONG,
                      MysqlType.FIELD_TYPE_LONGLONG)
                  .contains(code);
      case YEAR -> code == MysqlType.FIELD_TYPE_YEAR;
      case BIT -> code == MysqlType.FIELD_TYPE_BIT;
      case DECIMAL ->
          code == MysqlType.FIELD_TYPE_NEWDECIMAL
              && digits == declared.size()
              && scale == declared.scale();
      case FLOAT -> code == MysqlType.FIELD_TYPE_FLOAT;
      case DOUBLE -> code == MysqlType.FIELD_TYPE_DOUBLE;
      case DATE -> code == MysqlType.FIELD_TYPE_DATE;
      case DATETIME -> code == MysqlType.FIELD_TYPE_DATETIME && digits == declared.size();
      case TIMESTAMP -> code == MysqlType.FIELD_TYPE_TIMESTAMP && digits == declared.size();
      case TIME -> code == MysqlType.FIELD_TYPE_TIME && digits == declared.size();
      case ENUM -> code == (declared.declared().startsWith("set") ? SET : ENUM);
      case JSON -> code == MysqlType.FIELD_TYPE_JSON;
      case TEXT, BINARY, SPATIAL -> varies && code != MysqlType.FIELD_TYPE_JSON;
    };
  }
}
