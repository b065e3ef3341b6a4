package dev.ladle.formats.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.ColumnType.Kind;
import dev.ladle.common.rows.Days;
import dev.ladle.common.rows.Decimals;
import dev.ladle.common.rows.LittleEndian;
import dev.ladle.common.rows.Vector;
import dev.ladle.formats.JulianCalendar;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.DoubleSupplier;
import java.util.function.Function;
import java.util.function.IntSupplier;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DateLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.EnumLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.JsonLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.StringLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/**
 * The type that another writer's column has for us, and how to take a value from it.
 *
 * @param asText whether no type of ours holds it, so that its values are only shown
 */
record ForeignColumn(ColumnType type, BiConsumer<Cell, Vector> addValue, boolean asText) {
  /** One stored value. Only the getter for its physical type works. */
  record Cell(
      BooleanSupplier bit,
      IntSupplier int32,
      LongSupplier int64,
      Supplier<Float> single,
      DoubleSupplier floating,
      Supplier<Binary> bytes) {
    static Cell of(ColumnReader in) {
      return new Cell(
          in::getBoolean, in::getInteger, in::getLong, in::getFloat, in::getDouble, in::getBinary);
    }

    static Cell of(Group in, int field, int index, PrimitiveType type) {
      return new Cell(
          () -> in.getBoolean(field, index),
          () -> in.getInteger(field, index),
          () -> in.getLong(field, index),
          () -> in.getFloat(field, index),
          () -> in.getDouble(field, index),
          () ->
              type.getPrimitiveTypeName() == PrimitiveTypeName.INT96
                  ? in.getInt96(field, index)
                  : in.getBinary(field, index));
    }

    boolean getBoolean() {
      return bit.getAsBoolean();
    }

    int getInteger() {
      return int32.getAsInt();
    }

    long getLong() {
      return int64.getAsLong();
    }

    float getFloat() {
      return single.get();
    }

    double getDouble() {
      return floating.getAsDouble();
    }

    Binary getBinary() {
      return bytes.get();
    }
  }

  private ForeignColumn(ColumnType type, BiConsumer<Cell, Vector> addValue) {
    this(type, addValue, false);
  }

  void add(Cell value, Vector into, JulianCalendar calendar) {
    addValue.accept(value, into);
    calendar.rebaseLast(into, type.kind() == Kind.TIMESTAMP_INT96);
  }

  static ForeignColumn of(PrimitiveType field) {
    PrimitiveTypeName physical = field.getPrimitiveTypeName();
    LogicalTypeAnnotation logical = field.getLogicalTypeAnnotation();
    if (logical == null) {
      return plain(physical);
    }
    if (logical instanceof DecimalLogicalTypeAnnotation decimal) {
      return decimal(physical, decimal);
    }
    if (logical instanceof IntLogicalTypeAnnotation integer) {
      return integer(integer);
    }
    if (logical instanceof TimestampLogicalTypeAnnotation timestamp) {
      return timestamp(timestamp);
    }
    if (logical instanceof DateLogicalTypeAnnotation) {
      return longs(Kind.DATE, Cell::getInteger);
    }
    boolean text =
        logical instanceof StringLogicalTypeAnnotation
            || logical instanceof EnumLogicalTypeAnnotation
            || logical instanceof JsonLogicalTypeAnnotation;
    return text
        ? bytes(Kind.STRING)
        : new ForeignColumn(
            ColumnType.of(Kind.STRING),
            (in, out) -> out.addBytes(show(in, field).getBytes(UTF_8)),
            true);
  }

  /** Such as a TIME or a UUID. */
  private static String show(Cell in, PrimitiveType field) {
    if (field.getLogicalTypeAnnotation()
        instanceof LogicalTypeAnnotation.TimeLogicalTypeAnnotation time) {
      return DateTimeFormatter.ISO_LOCAL_TIME.format(
          LocalTime.MIDNIGHT.plus(
              time.getUnit() == LogicalTypeAnnotation.TimeUnit.MILLIS
                  ? in.getInteger()
                  : in.getLong(),
              ChronoUnit.valueOf(time.getUnit().name())));
    }
    return field.stringifier().stringify(in.getBinary());
  }

  /**
   * Spark adds the Julian day's offset to its microseconds, which wraps for the last 6,000 years
   * that they can hold.
   */
  private static long int96(Cell in) {
    byte[] bytes = in.getBinary().getBytesUnsafe();
    long wrapped =
        (LittleEndian.getInt(bytes, 8) - (long) ParquetTypes.JULIAN_DAY_OF_1970)
                * Days.MICROS_PER_DAY
            + LittleEndian.getLong(bytes, 0) / 1000;
    return wrapped > Long.MAX_VALUE - ParquetTypes.JULIAN_DAY_OF_1970 * Days.MICROS_PER_DAY
        ? wrapped
        : ParquetTypes.getInt96(bytes, 0);
  }

  private static ForeignColumn plain(PrimitiveTypeName physical) {
    return switch (physical) {
      case BOOLEAN -> longs(Kind.BOOLEAN, in -> in.getBoolean() ? 1 : 0);
      case INT32 -> longs(Kind.INT, Cell::getInteger);
      case INT64 -> longs(Kind.BIGINT, Cell::getLong);
      case FLOAT -> longs(Kind.FLOAT, in -> Float.floatToRawIntBits(in.getFloat()));
      case DOUBLE -> longs(Kind.DOUBLE, in -> Double.doubleToRawLongBits(in.getDouble()));
      case INT96 -> longs(Kind.TIMESTAMP_INT96, ForeignColumn::int96);
      case BINARY, FIXED_LEN_BYTE_ARRAY -> bytes(Kind.BINARY);
    };
  }

  private static ForeignColumn integer(IntLogicalTypeAnnotation integer) {
    boolean signed = integer.isSigned();
    return switch (integer.getBitWidth()) {
      case 8 -> longs(signed ? Kind.TINYINT : Kind.SMALLINT, Cell::getInteger);
      case 16 -> longs(signed ? Kind.SMALLINT : Kind.INT, Cell::getInteger);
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
    Function<Cell, BigInteger> unscaled =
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
          case MICROS -> Cell::getLong;
          case NANOS -> in -> Days.wholeMicros(in.getLong());
        });
  }

  private static ForeignColumn longs(Kind kind, ToLongFunction<Cell> value) {
    return new ForeignColumn(ColumnType.of(kind), (in, out) -> out.add(value.applyAsLong(in)));
  }

  private static ForeignColumn bytes(Kind kind) {
    return new ForeignColumn(
        ColumnType.of(kind), (in, out) -> out.addBytes(in.getBinary().getBytesUnsafe()));
  }
}
