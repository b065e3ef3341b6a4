package dev.ladle.common.rows;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.Arrays;

/** Moves decimals between {@link BigDecimal} and a vector, off the hot paths. */
public final class Decimals {
  private Decimals() {}

  /** Returns the value of a decimal or integer column. */
  public static BigDecimal get(Vector vector, int row) {
    ColumnType type = vector.type();
    if (type.isText()) {
      return new BigDecimal(new String(vector.bytes(row), US_ASCII));
    }
    return type.holdsBytes()
        ? new BigDecimal(new BigInteger(vector.bytes(row)), type.scale())
        : BigDecimal.valueOf(vector.value(row), type.scale());
  }

  /** Adds a value exactly, or throws {@link ArithmeticException}. */
  public static void add(Vector vector, BigDecimal value) {
    ColumnType type = vector.type();
    // This is checked first, because rescaling 1e999999999 would use all memory.
    BigDecimal bare = value.stripTrailingZeros();
    if (bare.scale() > type.scale()
        || (bare.signum() != 0
            && bare.precision() - (long) bare.scale() > type.precision() - type.scale())) {
      throw new ArithmeticException("it does not fit " + type);
    }
    BigDecimal scaled = bare.setScale(type.scale(), RoundingMode.UNNECESSARY);
    if (type.isText()) {
      vector.addBytes(scaled.toPlainString().getBytes(US_ASCII));
    } else if (type.holdsBytes()) {
      byte[] shortest = scaled.unscaledValue().toByteArray();
      byte[] padded = new byte[type.decimalBytes()];
      Arrays.fill(padded, (byte) (shortest[0] >> 7));
      System.arraycopy(shortest, 0, padded, padded.length - shortest.length, shortest.length);
      vector.addBytes(padded);
    } else {
      vector.add(scaled.unscaledValue().longValueExact());
    }
  }
}
