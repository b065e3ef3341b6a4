package dev.ladle.common.rows;

import static dev.ladle.common.rows.RandomRows.EVERY_TYPE;
import static dev.ladle.common.rows.RandomRows.assertSameRows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ladle.common.rows.RandomRows.Nulls;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ValuesTest {
  private final RandomRows random = new RandomRows(1);

  @Test
  void daysAgreeWithJavaTime() {
    for (int year = 1; year <= 9999; year++) {
      for (int month = 1; month <= 12; month++) {
        LocalDate last = YearMonth.of(year, month).atEndOfMonth();
        assertThat(Days.since1970(year, month, last.getDayOfMonth())).isEqualTo(last.toEpochDay());
        assertThat(Days.since1970(year, month, last.getDayOfMonth() + 1)).isEqualTo(Days.INVALID);
      }
    }
    assertThat(
            List.of(
                Days.since1970(0, 1, 1),
                Days.since1970(1, 0, 1),
                Days.since1970(1, 13, 1),
                Days.since1970(1, 1, 0)))
        .containsOnly(Days.INVALID);
  }

  @Test
  void timesAndIntegersPrintAsJavaPrintsThem() {
    DateTimeFormatter format =
        new DateTimeFormatterBuilder()
            .appendPattern("uuuu-MM-dd HH:mm:ss")
            .appendFraction(ChronoField.NANO_OF_SECOND, 1, 6, true)
            .toFormatter(Locale.ROOT);
    Batch rows = random.batch(Schema.parse("a timestamp, b date, c bigint"), 5000, Nulls.NONE, 0);
    for (int row = 0; row < rows.size(); row++) {
      long micros = rows.column(0).value(row);
      LocalDateTime time =
          LocalDateTime.ofInstant(Instant.EPOCH.plus(micros, ChronoUnit.MICROS), ZoneOffset.UTC);
      assertThat(Days.wallClock(micros)).isEqualTo(time);
      assertThat(Days.micros(time)).isEqualTo(micros);
      assertThat(ValuePrinter.describe(rows, row))
          .isEqualTo(
              "a=%s, b=%s, c=%s",
              format.format(time),
              LocalDate.ofEpochDay(rows.column(1).value(row)),
              rows.column(2).value(row));
    }
  }

  @Test
  void decimalsOfEveryWidthPrintAndOrderAsBigDecimalDoes() {
    for (int precision = 1; precision <= 65; precision++) {
      for (int scale : new int[] {0, precision / 2, precision}) {
        ColumnType type = ColumnType.decimal(precision, scale);
        assertThat(type.decimalBytes())
            .isEqualTo(BigInteger.TEN.pow(precision).toByteArray().length);
        List<BigDecimal> values =
            IntStream.range(0, 40).mapToObj(i -> random.decimal(type)).toList();
        Vector vector = new Vector(type);
        values.forEach(value -> Decimals.add(vector, value));
        for (int row = 1; row < values.size(); row++) {
          assertThat(ValuePrinter.show(vector, row)).isEqualTo(values.get(row).toPlainString());
          assertThat(Integer.signum(vector.compare(row, vector, row - 1)))
              .isEqualTo(values.get(row).compareTo(values.get(row - 1)));
        }
      }
    }
  }

  @ParameterizedTest
  @CsvSource({
    "tinyint, 128",
    "int, 1.0",
    "bigint, 9223372036854775808",
    "int, ''",
    "boolean, yes",
    "float, 1e39",
    "float, 1e-50",
    "double, 1e-400",
    "double, 1d",
    "double, 0x1p3",
    "'decimal(4,2)', 100",
    "'decimal(4,2)', 0.001",
    "'decimal(4,2)', 1e999999999",
    "date, 2023-02-29",
    "date, 0000-00-00",
    "date, 1969-01-01 00:00:01",
    "timestamp, 2024-01-01 24:00:00",
    "timestamp, 2024-01-01 00:00:00.0000001",
    "timestamp, 2024-01-01T00:00:00Z",
    "time, 07:60:00",
    "binary, abc"
  })
  void textThatIsNotExactlyAValueIsRefused(String type, String text) {
    Vector vector = new Vector(ColumnType.parse(type));
    assertThatThrownBy(() -> ValueParser.parse(text, vector))
        .isInstanceOf(ValueParser.BadValueException.class);
    assertThat(vector.size()).isZero();
  }

  @Test
  void storedBatchesComeBackOrFailTheirChecksum() throws IOException {
    Batch rows = random.batch(EVERY_TYPE, 500, Nulls.HALF, 0);
    byte[] stored = BatchCodec.encode(rows, 7, 480);
    Batch read = new Batch(EVERY_TYPE);
    BatchCodec.decode(stored, read);
    assertSameRows(read, rows.copy(7, 480), "decoded");

    stored[stored.length / 2] ^= 1;
    assertThatThrownBy(() -> BatchCodec.decode(stored, read)).hasMessageContaining("checksum");
  }

  @Test
  void searchesOfSortedKeysAgreeWithCounting() {
    Batch rows = random.batch(EVERY_TYPE, 300, Nulls.RARE, 6);
    Key key = new Key(EVERY_TYPE, List.of("span", "RAW"));
    key.sort(rows);
    Batch keys = key.of(rows);
    for (int row = 0; row < keys.size(); row++) {
      int probe = row;
      assertThat(keys.firstAtOrAfter(0, keys.size(), keys, probe))
          .isEqualTo(
              IntStream.range(0, keys.size())
                  .filter(i -> keys.compareRows(i, keys, probe) < 0)
                  .count());
      assertThat(keys.firstAfter(row, keys.size(), keys, probe))
          .isEqualTo(
              IntStream.range(0, keys.size())
                  .filter(i -> keys.compareRows(i, keys, probe) <= 0)
                  .count());
    }
  }
}
