package dev.ladle.common.rows;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import java.util.List;
import java.util.Random;
import java.util.function.IntPredicate;

/** Seeded batches that favour each type's edge values, and the means to compare batches. */
public final class RandomRows {
  public static final Schema EVERY_TYPE =
      Schema.parse(
          "flag boolean, tiny tinyint, small smallint, whole int, big bigint, single float,"
              + " twice double, d2 decimal(2,2), d9 decimal(9,2), d18 decimal(18,0),"
              + " d19 decimal(19,4), d38 decimal(38,10), d65 decimal(65,30), born date, span time,"
              + " wall timestamp, instant timestamp_utc, hive timestamp_int96,"
              + " `Odd.name é` string, raw binary");

  private static final long FIRST_DAY = LocalDate.of(1, 1, 1).toEpochDay();
  private static final long LAST_DAY = LocalDate.of(9999, 12, 31).toEpochDay();
  private static final double[] EDGE_DOUBLES = {
    0.0,
    -0.0,
    Double.NaN,
    Double.POSITIVE_INFINITY,
    Double.NEGATIVE_INFINITY,
    Double.MIN_VALUE,
    Double.MAX_VALUE,
    Float.MIN_VALUE,
    Float.MAX_VALUE
  };
  private static final List<String> LETTERS =
      List.of("a", "b", "Z", " ", "\0", "é", "\uFFFD", "😀", "\uDBFF\uDFFF");

  /** Which rows are NULL. */
  public enum Nulls {
    NONE,
    ALL,
    HALF,
    RARE,
    LONG_RUN,
    ALL_BUT_LAST
  }

  private final Random random;

  public RandomRows(long seed) {
    random = new Random(seed);
  }

  /** Each column draws on {@code distinct} values, or on new ones throughout if that is 0. */
  public Batch batch(Schema schema, int rows, Nulls nulls, int distinct) {
    Batch batch = new Batch(schema);
    IntPredicate isNull =
        switch (nulls) {
          case NONE -> row -> false;
          case ALL -> row -> true;
          case HALF -> row -> random.nextBoolean();
          case RARE -> row -> random.nextInt(50) == 0;
          case LONG_RUN -> row -> row > 1000 && row < 33_000;
          case ALL_BUT_LAST -> row -> row < rows - 1;
        };
    for (int i = 0; i < schema.size(); i++) {
      Vector column = batch.column(i);
      Vector pool = new Vector(column.type());
      while (pool.size() < distinct) {
        addValue(pool);
      }
      for (int row = 0; row < rows; row++) {
        if (isNull.test(row)) {
          column.addNull();
        } else if (distinct > 0) {
          column.addFrom(pool, random.nextInt(distinct));
        } else {
          addValue(column);
        }
      }
    }
    return batch;
  }

  private void addValue(Vector into) {
    ColumnType type = into.type();
    switch (type.kind()) {
      case BOOLEAN -> into.add(random.nextInt(2));
      case TINYINT, SMALLINT, INT, BIGINT -> {
        long max = Long.MAX_VALUE >> (64 - type.integerBits());
        into.add(between(-max - 1, max));
      }
      case FLOAT -> into.add(Float.floatToIntBits((float) floating()));
      case DOUBLE -> into.add(Double.doubleToLongBits(floating()));
      case DECIMAL -> Decimals.add(into, decimal(type));
      case DATE -> into.add(between(FIRST_DAY, LAST_DAY));
      case TIMESTAMP, TIMESTAMP_UTC, TIMESTAMP_INT96 ->
          into.add(
              between(FIRST_DAY, LAST_DAY) * Days.MICROS_PER_DAY
                  + between(0, Days.MICROS_PER_DAY - 1));
      case TIME ->
          into.addBytes(
              ((random.nextBoolean() ? "-" : "") + between(10, 838) + ":" + between(10, 59) + ":07")
                  .getBytes(UTF_8));
      case STRING -> into.addBytes(text(LETTERS, length()).getBytes(UTF_8));
      case BINARY -> {
        byte[] bytes = new byte[length()];
        random.nextBytes(bytes);
        into.addBytes(bytes);
      }
    }
  }

  private long between(long min, long max) {
    return switch (random.nextInt(32)) {
      case 0 -> min;
      case 1 -> max;
      case 2, 3, 4, 5 -> Math.max(min, random.nextLong(min, max) >> random.nextInt(64));
      default -> random.nextLong(min, max);
    };
  }

  private double floating() {
    return random.nextInt(8) == 0
        ? EDGE_DOUBLES[random.nextInt(EDGE_DOUBLES.length)]
        : Math.scalb(random.nextGaussian(), random.nextInt(-40, 40));
  }

  public BigDecimal decimal(ColumnType type) {
    BigInteger limit = BigInteger.TEN.pow(type.precision());
    BigInteger digits =
        random.nextInt(16) == 0
            ? limit.subtract(BigInteger.ONE)
            : new BigInteger(random.nextInt(limit.bitLength() + 8), random).mod(limit);
    return new BigDecimal(random.nextBoolean() ? digits : digits.negate(), type.scale());
  }

  private int length() {
    return random.nextInt(random.nextInt(100) == 0 ? 700 : 10);
  }

  public String text(List<String> pieces, int count) {
    StringBuilder text = new StringBuilder();
    for (int i = 0; i < count; i++) {
      text.append(pieces.get(random.nextInt(pieces.size())));
    }
    return text.toString();
  }

  /** Rows from their printed values, row after row; null is NULL. */
  public static Batch parse(Schema schema, String... values) {
    Batch batch = new Batch(schema);
    for (int i = 0; i < values.length; i++) {
      Vector column = batch.column(i % schema.size());
      try {
        if (values[i] == null) {
          column.addNull();
        } else {
          ValueParser.parse(values[i], column);
        }
      } catch (ValueParser.BadValueException e) {
        throw new AssertionError(values[i], e);
      }
    }
    return batch;
  }

  /** Reads to the end and closes the reader. */
  public static Batch drain(BatchReader reader, Schema schema) throws IOException {
    Batch all = new Batch(schema);
    try (reader) {
      for (Batch batch = reader.next(); batch != null; batch = reader.next()) {
        all.addRange(batch, 0, batch.size());
      }
    }
    return all;
  }

  /** Values of one type must be the same to the bit; those of different types must print alike. */
  public static void assertSameRows(Batch actual, Batch expected, Object context) {
    assertThat(actual.schema().names()).isEqualTo(expected.schema().names());
    for (int i = 0; i < expected.schema().size(); i++) {
      Vector found = actual.column(i);
      Vector wanted = expected.column(i);
      assertThat(found.size()).as("%s: rows", context).isEqualTo(wanted.size());
      boolean sameType = found.type().equals(wanted.type());
      for (int row = 0; row < wanted.size(); row++) {
        if (sameType
            ? !found.same(row, wanted, row)
            : !ValuePrinter.show(found, row).equals(ValuePrinter.show(wanted, row))) {
          throw new AssertionError(
              "%s: row %d of %s is <%s>, not <%s>"
                  .formatted(
                      context,
                      row,
                      expected.schema().name(i),
                      ValuePrinter.show(found, row),
                      ValuePrinter.show(wanted, row)));
        }
      }
    }
  }
}
