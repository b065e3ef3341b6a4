package dev.ladle.pipeline.erase;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.ladle.common.rows.Days;
import dev.ladle.common.rows.Decimals;
import dev.ladle.common.rows.Mask;
import dev.ladle.common.rows.ValuePrinter;
import dev.ladle.common.rows.Vector;
import dev.ladle.formats.FileFormat;
import dev.ladle.pipeline.source.SourceTimes;
import dev.ladle.tables.manifest.Manifest;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Gives a value the same form in every period, whichever type it has there. */
record StoredValues(@Nullable Manifest manifest, FileFormat format) {
  private static final Pattern INTEGER = Pattern.compile("0|-?[1-9]\\d{0,17}");

  /** Returns an object that equals those of the same value, or null for NULL. */
  @Nullable Object comparable(Vector values, int row) {
    if (values.isNull(row)) {
      return null;
    }
    return switch (values.type().kind()) {
      case BOOLEAN, TINYINT, SMALLINT, INT, BIGINT -> ofInteger(values.value(row));
      case DECIMAL -> ofText(Decimals.get(values, row).stripTrailingZeros().toPlainString());
      case FLOAT -> Double.toString(Float.intBitsToFloat((int) values.value(row)));
      case DATE -> Days.wallClock(values.value(row) * Days.MICROS_PER_DAY);
      case TIMESTAMP, TIMESTAMP_UTC, TIMESTAMP_INT96 -> Days.wallClock(wallClock(values, row));
      case STRING, BINARY -> ofText(new String(values.bytes(row), ISO_8859_1));
      case DOUBLE, TIME -> ValuePrinter.show(values, row);
    };
  }

  private static Object ofInteger(long value) {
    return value > -1_000_000_000_000_000_000L && value < 1_000_000_000_000_000_000L
        ? (Object) value
        : Long.toString(value);
  }

  private static Object ofText(String text) {
    return !text.isEmpty() && text.charAt(0) <= '9' && INTEGER.matcher(text).matches()
        ? (Object) Long.valueOf(text)
        : text;
  }

  private long wallClock(Vector values, int row) {
    return values.type().isInstant() ? times("", values).wallClock(values, row) : values.value(row);
  }

  private Mask.Times times(String column, Vector values) {
    return SourceTimes.of(
        column,
        values.type(),
        manifest == null ? null : manifest.provenance().source(),
        format.int96Zone());
  }

  /** Masks a column as a read of the source would have. */
  Vector masked(String column, Vector clear, Mask mask) {
    return new Mask(mask.key(), times(column, clear)).apply(clear);
  }
}
