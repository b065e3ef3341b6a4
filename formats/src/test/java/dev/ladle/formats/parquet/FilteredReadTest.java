package dev.ladle.formats.parquet;

import static dev.ladle.common.rows.RandomRows.EVERY_TYPE;
import static org.apache.parquet.filter2.predicate.FilterApi.binaryColumn;
import static org.apache.parquet.filter2.predicate.FilterApi.doubleColumn;
import static org.apache.parquet.filter2.predicate.FilterApi.eq;
import static org.apache.parquet.filter2.predicate.FilterApi.floatColumn;
import static org.apache.parquet.filter2.predicate.FilterApi.gtEq;
import static org.apache.parquet.filter2.predicate.FilterApi.intColumn;
import static org.apache.parquet.filter2.predicate.FilterApi.longColumn;
import static org.apache.parquet.filter2.predicate.FilterApi.ltEq;
import static org.apache.parquet.filter2.predicate.FilterApi.notEq;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.Column;
import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.Decimals;
import dev.ladle.common.rows.Key;
import dev.ladle.common.rows.RandomRows;
import dev.ladle.common.rows.RandomRows.Nulls;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.rows.ValuePrinter;
import dev.ladle.common.rows.Vector;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.convert.GroupRecordConverter;
import org.apache.parquet.filter2.compat.FilterCompat;
import org.apache.parquet.filter2.predicate.FilterPredicate;
import org.apache.parquet.filter2.predicate.Operators;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Bounds that are wrong lose rows only in readers that skip by them, so those are the judges. */
class FilteredReadTest {
  private static final List<String> OPERATORS = List.of("=", "<>", "<=", ">=");

  @TempDir Path directory;

  static Stream<ColumnType> orderedTypes() {
    return Schema.parse(
            "a tinyint, b bigint, c float, d double, e decimal(9,2), f decimal(38,10), g date,"
                + " h timestamp, i string, j binary")
        .columns()
        .stream()
        .map(Column::type);
  }

  @ParameterizedTest
  @MethodSource("orderedTypes")
  void filtersFindEveryMatchingRow(ColumnType type) throws Exception {
    Schema schema = new Schema(List.of(new Column("v", type)));
    RandomRows random = new RandomRows(type.toString().hashCode());
    Batch probes = random.batch(schema, 4, Nulls.NONE, 0);
    Batch edges = RandomRows.parse(schema, edges(type));
    probes.addRange(edges, 0, edges.size());
    List<Batch> groups = new ArrayList<>();
    for (int i = 0; i < probes.size(); i++) {
      Batch pair = probes.copy(i, i + 1);
      pair.addRow(probes, (i + 1) % probes.size());
      groups.add(pair);
      groups.add(probes.copy(i, i + 1));
    }
    groups.add(random.batch(schema, 3, Nulls.ALL, 0));
    groups.add(random.batch(schema, 40, Nulls.HALF, 3));
    assertFiltersAgree(groups, probes);
  }

  @ParameterizedTest
  @MethodSource("orderedTypes")
  void pageBoundsHoldEveryValueOfTheirPage(ColumnType type) throws Exception {
    Schema schema = new Schema(List.of(new Column("v", type)));
    int page = ChunkEncoder.PAGE_ROWS;
    Batch rows =
        new RandomRows(5).batch(schema, page + 300, Nulls.RARE, type.holdsBytes() ? 0 : 900);
    new Key(schema, List.of("v")).sort(rows);
    Batch probes = rows.copy(page - 1, page + 1);
    probes.addRow(rows, rows.size() - 1);
    assertFiltersAgree(List.of(rows), probes);
  }

  private static String[] edges(ColumnType type) {
    return switch (type.kind()) {
      case FLOAT, DOUBLE -> new String[] {"1", "NaN", "-0.0", "0.0", "-Infinity", "Infinity"};
      case DECIMAL -> new String[] {"-0.01", "0", "1.28", "-1.29"};
      case STRING ->
          new String[] {
            "",
            "\uFFFD",
            "😀",
            "a".repeat(600) + "b",
            "a".repeat(600),
            "a" + "😀".repeat(200),
            "\uDBFF\uDFFF".repeat(200),
            "\u007F".repeat(600),
            "\uD7FF".repeat(300)
          };
      case BINARY ->
          new String[] {"", "80", "7f", "ff ".repeat(600), "ff ".repeat(255) + "80 ".repeat(400)};
      default -> new String[0];
    };
  }

  @Test
  void copiesKeepStatisticsAndIndexesThatPrune() throws IOException {
    Batch rows = new RandomRows(6).batch(EVERY_TYPE, ChunkEncoder.PAGE_ROWS + 100, Nulls.RARE, 500);
    new Key(EVERY_TYPE, List.of("big")).sort(rows);
    Path written =
        ParquetFiles.write(directory.resolve("written"), "SNAPPY", rows.copy(0, 2000), rows);
    for (Path file :
        List.of(written, ParquetFiles.copy(written, EVERY_TYPE, directory.resolve("copy")))) {
      FilterPredicate middle = eq(longColumn("big"), rows.column(4).value(rows.size() / 2));
      try (ParquetFileReader reader =
          ParquetFiles.open(
              file, ParquetFiles.options().withRecordFilter(FilterCompat.get(middle)))) {
        assertThat(reader.getRowGroups()).hasSize(1);
        BlockMetaData group = reader.getRowGroups().get(0);
        for (int i = 0; i < EVERY_TYPE.size(); i++) {
          ColumnChunkMetaData chunk = group.getColumns().get(i);
          Vector column = rows.column(i);
          assertThat(reader.readOffsetIndex(chunk).getPageCount()).isEqualTo(2);
          // INT96 has no order, and NaN is outside all bounds.
          if (!List.of("hive", "single", "twice").contains(EVERY_TYPE.name(i))) {
            assertThat(chunk.getStatistics().hasNonNullValue()).as("%s", chunk.getPath()).isTrue();
            assertThat(chunk.getStatistics().getNumNulls())
                .as("%s", chunk.getPath())
                .isEqualTo(IntStream.range(0, rows.size()).filter(column::isNull).count());
            assertThat(reader.readColumnIndex(chunk).getMinValues()).hasSize(2);
          }
        }
        assertThat(reader.getFilteredRecordCount()).isLessThan(rows.size());
      }
    }
  }

  private void assertFiltersAgree(List<Batch> groups, Batch probes) throws Exception {
    Schema schema = probes.schema();
    Batch all = new Batch(schema);
    groups.forEach(group -> all.addRange(group, 0, group.size()));
    Path written =
        ParquetFiles.write(directory.resolve("written"), "SNAPPY", groups.toArray(Batch[]::new));
    Path file = ParquetFiles.copy(written, schema, directory.resolve("copy"));
    Vector values = all.column(0);
    try (Connection duckDb = ParquetFiles.duckDb();
        Statement sql = duckDb.createStatement()) {
      for (int probe = 0; probe < probes.size(); probe++) {
        Vector value = probes.copy(probe, probe + 1).column(0);
        for (String operator : OPERATORS) {
          String condition = "v " + operator + " " + literal(value);
          IntPredicate holds = holds(operator);
          assertThat(countInParquetJava(file, predicate(operator, value)))
              .as("parquet-java: %s", condition)
              .isEqualTo(
                  IntStream.range(0, all.size())
                      .filter(
                          row ->
                              values.isNull(row)
                                  ? operator.equals("<>")
                                  : holds.test(values.compare(row, value, 0)))
                      .count());
          assertThat(countInDuckDb(sql, file, condition))
              .as("DuckDB: %s", condition)
              .isEqualTo(
                  IntStream.range(0, all.size())
                      .filter(
                          row ->
                              !values.isNull(row)
                                  && holds.test(
                                      isZero(values, row) && isZero(value, 0)
                                          ? 0
                                          : values.compare(row, value, 0)))
                      .count());
        }
      }
    }
  }

  // SQL has one zero, and Java two.
  private static boolean isZero(Vector vector, int row) {
    return switch (vector.type().kind()) {
      case FLOAT -> (int) vector.value(row) << 1 == 0;
      case DOUBLE -> vector.value(row) << 1 == 0;
      default -> false;
    };
  }

  private static IntPredicate holds(String operator) {
    return switch (operator) {
      case "=" -> order -> order == 0;
      case "<>" -> order -> order != 0;
      case "<=" -> order -> order <= 0;
      default -> order -> order >= 0;
    };
  }

  private static String literal(Vector value) {
    return switch (value.type().kind()) {
      case STRING -> "decode(unhex('" + HexFormat.of().formatHex(value.bytes(0)) + "'))";
      case BINARY -> "unhex('" + HexFormat.of().formatHex(value.bytes(0)) + "')";
      default -> "'" + ValuePrinter.show(value, 0) + "'::" + value.type();
    };
  }

  private static FilterPredicate predicate(String operator, Vector value) {
    long bits = value.value(0);
    return switch (value.type().kind()) {
      case TINYINT, DATE -> predicate(operator, intColumn("v"), (int) bits);
      case FLOAT -> predicate(operator, floatColumn("v"), Float.intBitsToFloat((int) bits));
      case DOUBLE -> predicate(operator, doubleColumn("v"), Double.longBitsToDouble(bits));
      case DECIMAL -> {
        byte[] unscaled = Decimals.get(value, 0).unscaledValue().toByteArray();
        byte[] padded = new byte[value.type().decimalBytes()];
        for (int i = 0, at = unscaled.length - padded.length; i < padded.length; i++, at++) {
          padded[i] = at < 0 ? (byte) (unscaled[0] >> 7) : unscaled[at];
        }
        yield predicate(operator, binaryColumn("v"), Binary.fromConstantByteArray(padded));
      }
      case STRING, BINARY ->
          predicate(operator, binaryColumn("v"), Binary.fromConstantByteArray(value.bytes(0)));
      default -> predicate(operator, longColumn("v"), bits);
    };
  }

  private static <T extends Comparable<T>, C extends Operators.Column<T> & Operators.SupportsLtGt>
      FilterPredicate predicate(String operator, C column, T value) {
    return switch (operator) {
      case "=" -> eq(column, value);
      case "<>" -> notEq(column, value);
      case "<=" -> ltEq(column, value);
      default -> gtEq(column, value);
    };
  }

  private static long countInParquetJava(Path file, FilterPredicate predicate) throws IOException {
    FilterCompat.Filter filter = FilterCompat.get(predicate);
    long count = 0;
    try (ParquetFileReader reader =
        ParquetFiles.open(file, ParquetFiles.options().withRecordFilter(filter))) {
      MessageType type = reader.getFileMetaData().getSchema();
      for (PageReadStore pages = reader.readNextFilteredRowGroup();
          pages != null;
          pages = reader.readNextFilteredRowGroup()) {
        RecordReader<Group> records =
            new ColumnIOFactory()
                .getColumnIO(type)
                .getRecordReader(pages, new GroupRecordConverter(type), filter);
        for (long row = 0; row < pages.getRowCount(); row++) {
          count += records.read() != null && !records.shouldSkipCurrentRecord() ? 1 : 0;
        }
      }
    }
    return count;
  }

  private static long countInDuckDb(Statement sql, Path file, String condition)
      throws SQLException {
    try (ResultSet result =
        sql.executeQuery("SELECT count(*) FROM read_parquet('" + file + "') WHERE " + condition)) {
      result.next();
      return result.getLong(1);
    }
  }
}
