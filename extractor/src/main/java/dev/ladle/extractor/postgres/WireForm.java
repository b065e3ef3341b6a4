package dev.ladle.extractor.postgres;

import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.Days;
import dev.ladle.extractor.postgres.types.PostgresType;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.SourceType;
import java.sql.Types;

/** The forms in which values are selected, so that their bytes in a binary COPY are known. */
enum WireForm {
  SMALLINT("int2", 21),
  INTEGER("int4", 23),
  BIGINT("int8", 20),
  BOOLEAN("bool", 16),
  REAL("float4", 700),
  DOUBLE("float8", 701),
  /** A decimal of up to 18 digits. */
  NUMERIC("numeric", 1700),
  /** A longer one, as text. */
  NUMERIC_TEXT("text", 25),
  DATE("date", 1082),
  TIME("time", 1083),
  TIMESTAMP("timestamp", 1114),
  TIMESTAMPTZ("timestamptz", 1184),
  /** A cast to text would drop its padding. */
  PADDED("bpchar", 1042),
  TEXT("text", 25),
  BYTES("bytea", 17);

  /** PostgreSQL counts days and microseconds from the year 2000. */
  static final int DAYS_TO_2000 = 10_957;

  static final long MICROS_TO_2000 = DAYS_TO_2000 * Days.MICROS_PER_DAY;
  private final String cast;
  private final int oid;

  WireForm(String cast, int oid) {
    this.cast = cast;
    this.oid = oid;
  }

  static WireForm of(SourceType type) {
    return switch (type.family()) {
      case INTEGER, YEAR -> type.size() == 16 ? SMALLINT : type.size() == 32 ? INTEGER : BIGINT;
      case BIT -> BOOLEAN;
      case DECIMAL ->
          type.size() > 0 && type.size() <= ColumnType.MAX_LONG_DIGITS ? NUMERIC : NUMERIC_TEXT;
      case FLOAT -> REAL;
      case DOUBLE -> DOUBLE;
      case DATE -> DATE;
      case TIME -> TIME;
      case DATETIME -> TIMESTAMP;
      case TIMESTAMP -> TIMESTAMPTZ;
      case TEXT, ENUM, JSON -> type.jdbcType() == Types.CHAR ? PADDED : TEXT;
      case BINARY, SPATIAL -> BYTES;
    };
  }

  /** Returns a column as PostgreSQL prints it, or as a plain number if it is money. */
  static String select(SourceColumn column) {
    SourceType type = column.type();
    // As text, a host's address would gain a mask of /32.

    return of(type)
        .cast(
            PostgresType.isMoney(type)
                ? NUMERIC.cast(column.sql())
                : type.declared().equals("other inet")
                    ? "abbrev(CAST(" + column.sql() + " AS inet))"
                    : column.sql());
  }

  String cast(String sql) {
    return "CAST(" + sql + " AS " + cast + ")";
  }

  int oid() {
    return oid;
  }
}
