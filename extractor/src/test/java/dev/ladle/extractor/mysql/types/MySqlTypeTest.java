package dev.ladle.extractor.mysql.types;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.common.rows.ColumnType;
import dev.ladle.extractor.schema.TypeChange;
import dev.ladle.extractor.schema.ValueStyle;
import dev.ladle.extractor.schema.Zone;
import dev.ladle.formats.registry.Formats;
import java.time.ZoneOffset;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MySqlTypeTest {
  private static final ValueStyle STYLE =
      new ValueStyle(
          Formats.DEFAULT,
          ValueStyle.Timestamps.INT64,
          new Zone(ZoneOffset.UTC, null, true),
          false,
          false,
          Map.of());

  private static ColumnType stored(String declared) {
    return MySqlSyntax.computed("c", "c", declared).storedType(STYLE);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "tinyint(1)|tinyint",
        "tinyint unsigned|smallint",
        "int(10) unsigned zerofill|bigint",
        "bigint unsigned|decimal(20,0)",
        "bit(1)|boolean",
        "bit(64)|decimal(20,0)",
        "year|smallint",
        "datetime(6)|timestamp",
        "timestamp|timestamp_utc",
        "set('a','b')|string",
        "point|binary"
      })
  void theStoredTypeHoldsEveryValue(String declared, String expected) {
    assertThat(stored(declared)).hasToString(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "int|bigint|WIDENED",
        "int|int unsigned|NARROWED",
        "varchar(10)|text|WIDENED",
        "text|varchar(10)|NARROWED",
        "varchar(10)|char(20)|RESTATED",
        "enum('a')|enum('a','b')|WIDENED",
        "enum('a','b')|enum('b','a')|RESTATED",
        "decimal(8,2)|decimal(8,1)|NARROWED",
        "date|datetime|RESTATED"
      })
  void saysWhatAnAlterMeansForStoredValues(String was, String now, TypeChange expected) {
    assertThat(MySqlType.parse(now).changeFrom(MySqlType.parse(was), stored(was), stored(now)))
        .isEqualTo(expected);
  }

  @Test
  void onlySomeCharacterSetsLoseCharacters() {
    assertThat(
            Stream.of(
                    "",
                    "utf8mb4_bin",
                    "utf16_general_ci",
                    "latin1_swedish_ci",
                    "gbk_chinese_ci",
                    "latin2_bin")
                .filter(MySqlType.parse("text")::canLoseCharacters))
        .containsExactly("gbk_chinese_ci", "latin2_bin");
  }
}
