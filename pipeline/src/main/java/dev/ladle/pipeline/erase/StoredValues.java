package dev.ladle.pipeline.erase;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;

import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.Days;
import dev.ladle.common.rows.Decimals;
import dev.ladle.common.rows.Mask;
import dev.ladle.common.rows.ValuePrinter;
import dev.ladle.common.rows.Vector;
import dev.ladle.extractor.values.StoredTimes;
import dev.ladle.formats.FileFormat;
import dev.ladle.tables.manifest.Manifest;
import dev.ladle.tables.manifest.Provenance;
import java.time.ZoneId;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Gives a value the same form in every period, whichever type it has there. */
record StoredValues(@Nullable Manifest manifest, FileFormat format) {
  private static final Pattern INTEGER = Pattern.compile("0|-?[1-9]\\d{0,17}");
  private static final Pattern DIGITS = Pattern.compile("\\((\\d)\\)");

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
    if (!values.type().isInstant()) {
      return values.value(row);
    }
    Provenance.Source source = manifest == null ? null : manifest.provenance().source();
    String zone =
        format.int96Zone() != null && values.type().kind() == ColumnType.Kind.TIMESTAMP_INT96
            ? format.int96Zone()
            : source == null ? null : source.timeZone();
    return StoredTimes.wallClock(
        values.value(row), ZoneId.of(requireNonNullElse(zone, "UTC"), ZoneId.SHORT_IDS));
  }

  /** Masks a column as a read of the source would have, which gives a time its declared digits. */
  Vector masked(String column, Vector clear, Mask mask) {
    if (!clear.type().isInstant() && clear.type().kind() != ColumnType.Kind.TIMESTAMP) {
      return mask.apply(clear);
    }
    Provenance.Source source = manifest == null ? null : manifest.provenance().source();
    String declared = source == null ? "" : source.mysqlTypes().getOrDefault(column, "");
    Matcher stated = DIGITS.matcher(declared);
    int digits =
        stated.find()
            ? Math.min(6, Integer.parseInt(stated.group(1)))
            : declared.contains("time zone") ? 6 : 0;
    Vector text = new Vector(ColumnType.of(ColumnType.Kind.STRING));
    for (int row = 0; row < clear.size(); row++) {
      if (clear.isNull(row)) {
        text.addNull();
      } else {
        int start = text.heap().size();
        long micros = wallClock(clear, row);
        ValuePrinter.wholeSeconds(micros, text.heap());
        ValuePrinter.fixedFraction(
            (int) Math.floorMod(micros, Days.MICROS_PER_SECOND), digits, text.heap());
        text.addHeapFrom(start);
      }
    }
    return mask.apply(text);
  }
}
