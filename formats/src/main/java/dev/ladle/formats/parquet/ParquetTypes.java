package dev.ladle.formats.parquet;

import dev.ladle.common.rows.Column;
import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.Days;
import dev.ladle.common.rows.LittleEndian;
import dev.ladle.common.rows.Schema;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.parquet.schema.ColumnOrder;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeUnit;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Types;

/** The Parquet type that each column type is written as. */
final class ParquetTypes {
  static final int JULIAN_DAY_OF_1970 = 2_440_588;

  private ParquetTypes() {}

  /** {@code ids} is empty, or has one for each column of an Iceberg table's file. */
  static MessageType of(Schema schema, List<Integer> ids) {
    return new MessageType(
        "ladle",
        IntStream.range(0, schema.size())
            .<Type>mapToObj(
                i ->
                    ids.isEmpty()
                        ? of(schema.columns().get(i))
                        : ofField(schema.columns().get(i)).withId(ids.get(i)))
            .toList());
  }

  /** Iceberg's specification has short decimals stored as integers. */
  private static PrimitiveType ofField(Column column) {
    ColumnType type = column.type();
    return type.kind() != ColumnType.Kind.DECIMAL || type.precision() > 18
        ? of(column)
        : Types.optional(type.precision() > 9 ? PrimitiveTypeName.INT64 : PrimitiveTypeName.INT32)
            .as(LogicalTypeAnnotation.decimalType(type.scale(), type.precision()))
            .named(column.name());
  }

  static PrimitiveType of(Column column) {
    ColumnType type = column.type();
    Types.PrimitiveBuilder<PrimitiveType> builder =
        switch (type.isText() ? ColumnType.Kind.STRING : type.kind()) {
          case BOOLEAN -> Types.optional(PrimitiveTypeName.BOOLEAN);
          case TINYINT, SMALLINT ->
              Types.optional(PrimitiveTypeName.INT32)
                  .as(LogicalTypeAnnotation.intType(type.integerBits(), true));
          case INT -> Types.optional(PrimitiveTypeName.INT32);
          case BIGINT -> Types.optional(PrimitiveTypeName.INT64);
          // Every reader understands this column order.
          case FLOAT ->
              Types.optional(PrimitiveTypeName.FLOAT).columnOrder(ColumnOrder.typeDefined());
          case DOUBLE ->
              Types.optional(PrimitiveTypeName.DOUBLE).columnOrder(ColumnOrder.typeDefined());
          // Hive 2 and 3 cannot read a decimal stored as an integer.
          case DECIMAL ->
              Types.optional(PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY)
                  .length(type.decimalBytes())
                  .as(LogicalTypeAnnotation.decimalType(type.scale(), type.precision()));
          case DATE -> Types.optional(PrimitiveTypeName.INT32).as(LogicalTypeAnnotation.dateType());
          case TIMESTAMP, TIMESTAMP_UTC ->
              Types.optional(PrimitiveTypeName.INT64)
                  .as(
                      LogicalTypeAnnotation.timestampType(
                          type.kind() == ColumnType.Kind.TIMESTAMP_UTC, TimeUnit.MICROS));
          case TIMESTAMP_INT96 ->
              Types.optional(PrimitiveTypeName.INT96).columnOrder(ColumnOrder.undefined());
          case STRING, TIME ->
              Types.optional(PrimitiveTypeName.BINARY).as(LogicalTypeAnnotation.stringType());
          case BINARY -> Types.optional(PrimitiveTypeName.BINARY);
        };
    return builder.named(column.name());
  }

  static void putInt96(byte[] bytes, int at, long micros) {
    LittleEndian.putLong(bytes, at, Math.floorMod(micros, Days.MICROS_PER_DAY) * 1000);
    LittleEndian.putInt(
        bytes, at + 8, (int) Math.floorDiv(micros, Days.MICROS_PER_DAY) + JULIAN_DAY_OF_1970);
  }

  static long getInt96(byte[] bytes, int at) {
    long days = (long) LittleEndian.getInt(bytes, at + 8) - JULIAN_DAY_OF_1970;
    return Math.addExact(
        Math.multiplyExact(days, Days.MICROS_PER_DAY),
        Days.wholeMicros(LittleEndian.getLong(bytes, at)));
  }

  /** True if Ladle writes such values as this type, whatever its name and its field id. */
  static boolean fits(ColumnType values, PrimitiveType type) {
    Column column = new Column(type.getName(), values);
    return type.isRepetition(Type.Repetition.OPTIONAL)
        && (isAlike(of(column), type) || isAlike(ofField(column), type));
  }

  /** True if a chunk of the one is a valid chunk of the other. */
  static boolean isAlike(PrimitiveType one, PrimitiveType other) {
    return one.getPrimitiveTypeName() == other.getPrimitiveTypeName()
        && one.getTypeLength() == other.getTypeLength()
        && Objects.equals(one.getLogicalTypeAnnotation(), other.getLogicalTypeAnnotation());
  }
}
