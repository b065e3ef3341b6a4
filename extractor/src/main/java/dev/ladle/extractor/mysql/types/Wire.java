package dev.ladle.extractor.mysql.types;

import com.mysql.cj.MysqlType;

/** The forms that values take in MySQL's binary protocol. */
public enum Wire {
  INTEGER,
  FLOATING,
  DATE,
  TIME,
  BYTES;

  static Wire of(int typeId) {
    return switch (typeId) {
      case MysqlType.FIELD_TYPE_TINY,
          MysqlType.FIELD_TYPE_SHORT,
          MysqlType.FIELD_TYPE_INT24,
          MysqlType.FIELD_TYPE_LONG,
          MysqlType.FIELD_TYPE_LONGLONG,
          MysqlType.FIELD_TYPE_YEAR ->
          INTEGER;
      case MysqlType.FIELD_TYPE_FLOAT, MysqlType.FIELD_TYPE_DOUBLE -> FLOATING;
      case MysqlType.FIELD_TYPE_DATE,
          MysqlType.FIELD_TYPE_DATETIME,
          MysqlType.FIELD_TYPE_TIMESTAMP ->
          DATE;
      case MysqlType.FIELD_TYPE_TIME -> TIME;
      default -> BYTES;
    };
  }
}
