package dev.ladle.tables.hive;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ladle.common.rows.Column;
import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.LadleException;
import dev.ladle.formats.FileFormat;
import dev.ladle.formats.TextLayout;
import dev.ladle.formats.registry.Formats;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TablePlannerTest {
  private static final FileFormat TEXT = Formats.text(HiveText.DEFAULT);

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          int             | BIGINT         | bigint          | int
          int             | decimal(12, 2) | decimal(12,2)   | int
          boolean         | tinyint        | tinyint         | tinyint
          timestamp       | string         | string          | timestamp
          timestamp_int96 | timestamp      | timestamp_int96 | timestamp
          timestamp_utc   | string         | string          | timestamp
          date            | timestamp      |                 | timestamp
          decimal(8,2)    | double         |                 | decimal(8,2)
          binary          | binary         | binary          |
          binary          | string         |                 | binary
          decimal(20,0)   | bigint         |                 |
          decimal(8,2)    | decimal(8,1)   |                 |
          tinyint         | boolean        |                 |
          string          | int            |                 |
          string          | varchar(10)    |                 |
          int             | int) --        |                 |
          """)
  void writesWhatTheHiveTypeShowsOrRefuses(
      String source, String hiveType, String inParquet, String inText) {
    ColumnDefinitions columns =
        new ColumnDefinitions(
            Schema.parse("v " + source), Map.of(), Map.of("V", hiveType), List.of(), false);
    assertWritten(columns, Formats.PARQUET, inParquet);
    assertWritten(columns, TEXT, inText);
  }

  private static void assertWritten(ColumnDefinitions columns, FileFormat format, String type) {
    if (type == null) {
      assertThatThrownBy(() -> plan(columns, format)).hasMessageContaining("its column v is");
    } else {
      assertThat(plan(columns, format).schema().type(0)).hasToString(type);
    }
  }

  @Test
  void refusesTextThatHiveCannotSplit() {
    Map.of(
            "enclosing", new TextLayout(",", "\n", "\"", true, "", "", ""),
            "newline", new TextLayout(",", ";", "", false, "", "", ""),
            "'||'", new TextLayout("||", "\n", "", false, "", "", ""),
            "escape character", new TextLayout("-", "\n", "", false, "\\", "", ""))
        .forEach(
            (cause, layout) ->
                assertThatThrownBy(() -> plan(named("v"), Formats.text(layout)))
                    .hasMessageContaining(cause));
  }

  @ParameterizedTest
  @ValueSource(strings = {"DT", "a.b", "a,b", "order date", "count(*)"})
  void refusesAColumnNameThatHiveCannotUse(String name) {
    assertThatThrownBy(() -> plan(named(name), Formats.PARQUET))
        .isInstanceOf(LadleException.class)
        .hasMessageContaining("column");
  }

  @Test
  void aLongCommentIsCutBetweenCharacters() {
    ColumnDefinitions columns =
        new ColumnDefinitions(
            Schema.parse("v int"), Map.of("v", "a" + "😀".repeat(200)), Map.of(), List.of(), false);
    assertThat(plan(columns, TEXT).table().columns().get(0).comment())
        .isEqualTo("a" + "😀".repeat(127));
  }

  private static ColumnDefinitions named(String name) {
    return ColumnDefinitions.of(new Schema(List.of(new Column(name, ColumnType.parse("int")))));
  }

  private static WritePlan plan(ColumnDefinitions columns, FileFormat format) {
    return WritePlan.forNewTable(
        new TableDefinition(
            new TableName("shop", "t"),
            "",
            columns,
            format,
            null,
            List.of("dt"),
            TableDefinition.Ownership.EXTERNAL,
            TableDefinition.Growth.FIXED,
            Map.of()));
  }
}
