package dev.ladle.extractor.postgres;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.Days;
import dev.ladle.common.rows.Vector;
import dev.ladle.common.run.LadleException;
import dev.ladle.extractor.schema.RowMapping;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.SourceType;
import dev.ladle.extractor.schema.ValueLosses;
import dev.ladle.extractor.values.StoredColumn;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Turns the rows of a binary COPY into batches. */
final class CopyDecoder {
  private static final int HEADER_BYTES = 19;
  private static final int NEGATIVE = 0x4000;
  private static final int SPECIAL = 0xC000;
  private static final long[] POWERS_OF_TEN =
      LongStream.iterate(1, power -> power * 10).limit(19).toArray();
  private final List<StoredColumn> stored;
  private final WireForm[] forms;
  private final SourceType[] types;

  CopyDecoder(RowMapping mapping) {
    stored =
        mapping.columns().stream()
            .map(column -> new StoredColumn(column, mapping.style()))
            .toList();
    types = mapping.columns().stream().map(SourceColumn::type).toArray(SourceType[]::new);
    forms = Stream.of(types).map(WireForm::of).toArray(WireForm[]::new);
  }

  /**
   * The server sends one row in each message, the first behind a header. It returns false for the
   * trailer.
   */
  boolean addRow(byte[] message, boolean first, Batch into) {
    ByteBuffer row = ByteBuffer.wrap(message);
    if (first) {
      row.position(HEADER_BYTES + row.getInt(HEADER_BYTES - Integer.BYTES));
    }
    int columns = row.getShort();
    if (columns < 0) {
      return false;
    }
    for (int i = 0; i < forms.length; i++) {
      int length = row.getInt();
      if (length < 0) {
        into.column(i).addNull();
        continue;
      }
      int at = row.position();
      try {
        add(i, row, at, length, into.column(i));
      } catch (ArithmeticException e) {
        throw stored.get(i).misfit(e);
      }
      row.position(at + length);
    }
    if (columns != forms.length || row.hasRemaining()) {
      throw new LadleException(
          "The server's binary COPY is not PostgreSQL's. Read it through plain JDBC, with"
              + " --connection-manager GenericJdbcManager.");
    }
    return true;
  }

  private void add(int index, ByteBuffer row, int at, int length, Vector into) {
    StoredColumn column = stored.get(index);
    switch (forms[index]) {
      case BOOLEAN -> column.addLong(row.get(at), into);
      case SMALLINT -> column.addLong(row.getShort(at), into);
      case INTEGER, REAL -> column.addLong(row.getInt(at), into);
      case BIGINT, DOUBLE -> column.addLong(row.getLong(at), into);
      case NUMERIC -> addNumeric(row, at, types[index], column, into);
      case NUMERIC_TEXT -> {
        String text = new String(row.array(), row.arrayOffset() + at, length, US_ASCII);
        if (Character.isDigit(text.charAt(length - 1))) {
          column.addDecimal(new BigDecimal(text), into);
        } else {
          column.addSpecial(text, into);
        }
      }
      case DATE -> {
        int days = row.getInt(at);
        if (days == Integer.MAX_VALUE || days == Integer.MIN_VALUE) {
          column.addSpecial(infinity(days), into);
        } else {
          column.addDate((long) days + WireForm.DAYS_TO_2000, into);
        }
      }
      case TIME -> column.addTimeOfDay(row.getLong(at) * 1000, into);
      case TIMESTAMP, TIMESTAMPTZ -> addMoment(row.getLong(at), column, into);
      case PADDED, TEXT, BYTES ->
          column.addBytes(row.array(), row.arrayOffset() + at, length, into);
    }
  }

  private static String infinity(long extreme) {
    return extreme < 0 ? "-infinity" : "infinity";
  }

  private static void addMoment(long micros, StoredColumn column, Vector into) {
    if (micros == Long.MAX_VALUE || micros == Long.MIN_VALUE) {
      column.addSpecial(infinity(micros), into);
    } else if (micros >= StoredColumn.MOST_DAYS * Days.MICROS_PER_DAY - WireForm.MICROS_TO_2000) {
      column.addMoment(Days.wallClock(micros).plusDays(WireForm.DAYS_TO_2000), into);
    } else {
      column.addMoment(micros + WireForm.MICROS_TO_2000, into);
    }
  }

  /**
   * A numeric is a count, the weight of its first digit, a sign, a scale, and digits in base
   * 10,000.
   */
  private static void addNumeric(
      ByteBuffer row, int at, SourceType type, StoredColumn column, Vector into) {
    int digits = row.getShort(at);
    int sign = row.getChar(at + 4);
    if (sign >= SPECIAL) {
      column.addSpecial(sign == SPECIAL ? "NaN" : sign == 0xD000 ? "Infinity" : "-Infinity", into);
      return;
    }
    long unscaled = 0;
    int exponent = 4 * row.getShort(at + 2) + type.scale();
    for (int i = 0; i < digits; i++, exponent -= 4) {
      int digit = row.getShort(at + 8 + 2 * i);
      if (exponent >= type.size()
          || exponent <= -4
          || (exponent < 0 && digit % POWERS_OF_TEN[-exponent] != 0)) {
        throw new ArithmeticException("it has other digits");
      }
      unscaled =
          Math.addExact(
              unscaled,
              exponent < 0
                  ? digit / POWERS_OF_TEN[-exponent]
                  : Math.multiplyExact(POWERS_OF_TEN[exponent], digit));
    }
    if (unscaled >= POWERS_OF_TEN[type.size()]) {
      throw new ArithmeticException("it is too large");
    }
    column.addLong(sign == NEGATIVE ? -unscaled : unscaled, into);
  }

  ValueLosses losses() {
    return StoredColumn.losses(stored);
  }
}
