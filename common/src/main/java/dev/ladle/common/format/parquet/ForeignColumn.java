package dev.ladle.common.format.parquet;

import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.ColumnType.Kind;
import dev.ladle.common.rows.Days;
import dev.ladle.common.rows.Decimals;
import dev.ladle.common.rows.Vector;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DateLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.EnumLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.JsonLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.StringLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;

/** The type that another writer's column has for us, and how to take a value from it. */
record ForeignColumn(ColumnType type, BiConsumer<ColumnReader, Vector> addValue) {
  static Optional<ForeignColumn> of(Type field) {
    if (!field.isPrimitive() || field.isRepetition(Type.Repetition.REPEATED)) {
      return Optional.empty();
    }
    PrimitiveTypeName physical = field.asPrimitiveType().getPrimitiveTypeName();
    LogicalTypeAnnotation logical = field.getLogicalTypeAnnotation();
    if (logical == null) {
      return Optional.of(plain(physical));
    }
    if (logical instanceof DecimalLogicalTypeAnnotation decimal) {
      return Optional.of(decimal(physical, decimal));
    }
    if (logical instanceof IntLogicalTypeAnnotation integer) {
      return Optional.of(integer(integer));
    }
    if (logical instanceof TimestampLogicalTypeAnnotation timestamp) {
      return Optional.of(timestamp(timestamp));
    }
    if (logical instanceof DateLogicalTypeAnnotation) {
      return Optional.of(longs(Kind.DATE, ColumnReader::getInteger));
    }
    boolean text =
        logical instanceof StringLogicalTypeAnnotation
            || logical instanceof EnumLogicalTypeAnnotation
            || logical instanceof JsonLogicalTypeAnnotation;
    return text ? Optional.of(bytes(Kind.STRING)) : Optional.empty();
  }

  private static ForeignColumn plain(PrimitiveTypeName physical) {
    return switch (physical) {
      case BOOLEAN -> longs(Kind.BOOLEAN, in -> in.getBoolean() ? 1 : 0);
      case INT32 -> longs(Kind.INT, ColumnReader::getInteger);
      case INT64 -> longs(Kind.BIGINT, ColumnReader::getLong);
      case FLOAT -> longs(Kind.FLOAT, in -> Float.floatToRawIntBits(in.getFloat()));
      case DOUBLE -> longs(Kind.DOUBLE, in -> Double.doubleToRawLongBits(in.getDouble()));
      case INT96 ->
          longs(
              Kind.TIMESTAMP_INT96,
              in -> ParquetTypes.getInt96(in.getBinary().getBytesUnsafe(), 0));
      case BINARY, FIXED_LEN_BYTE_ARRAY -> bytes(Kind.BINARY);
    };
  }

  private static ForeignColumn integer(IntLogicalTypeAnnotation integer) {
    boolean signed = integer.isSigned();
    return switch (integer.getBitWidth()) {
      case 8 -> longs(signed ? Kind.TINYINT : Kind.SMALLINT, ColumnReader::getInteger);
      case 16 -> longs(signed ? Kind.SMALLINT : Kind.INT, ColumnReader::getInteger);
      case 32 ->
          signed
              ? plain(PrimitiveTypeName.INT32)
              : longs(Kind.BIGINT, in -> Integer.toUnsignedLong(in.getInteger()));
      default ->
          signed
              ? plain(PrimitiveTypeName.INT64)
              : new ForeignColumn(
                  ColumnType.decimal(20, 0),
                  (in, out) ->
                      Decimals.add(out, new BigDecimal(Long.toUnsignedString(in.getLong()))));
    };
  }

  private static ForeignColumn decimal(
      PrimitiveTypeName physical, DecimalLogicalTypeAnnotation decimal) {
    Function<ColumnReader, BigInteger> unscaled =
        switch (physical) {
          case INT32 -> in -> BigInteger.valueOf(in.getInteger());
          case INT64 -> in -> BigInteger.valueOf(in.getLong());
          default -> in -> new BigInteger(in.getBinary().getBytesUnsafe());
        };
    return new ForeignColumn(
        ColumnType.decimal(decimal.getPrecision(), decimal.getScale()),
        (in, out) -> Decimals.add(out, new BigDecimal(unscaled.apply(in), decimal.getScale())));
  }

  private static ForeignColumn timestamp(TimestampLogicalTypeAnnotation timestamp) {
    return longs(
        timestamp.isAdjustedToUTC() ? Kind.TIMESTAMP_UTC : Kind.TIMESTAMP,
        switch (timestamp.getUnit()) {
          case MILLIS -> in -> Math.multiplyExact(in.getLong(), 1000);
          case MICROS -> ColumnReader::getLong;
          case NANOS -> in -> Days.wholeMicros(in.getLong());
        });
  }

  private static ForeignColumn longs(Kind kind, ToLongFunction<ColumnReader> value) {
    return new ForeignColumn(ColumnType.of(kind), (in, out) -> out.add(value.applyAsLong(in)));
  }

  private static ForeignColumn bytes(Kind kind) {
    return new ForeignColumn(
        ColumnType.of(kind), (in, out) -> out.addBytes(in.getBinary().getBytesUnsafe()));
  }
}
