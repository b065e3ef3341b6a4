package dev.ladle.formats.parquet;

import static dev.ladle.common.rows.RandomRows.assertSameRows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.Decimals;
import dev.ladle.common.rows.RandomRows;
import dev.ladle.common.rows.RandomRows.Nulls;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.rows.Vector;
import dev.ladle.common.run.LadleException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.ParquetProperties.WriterVersion;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ForeignParquetTest {
  private static final Schema SCHEMA =
      Schema.parse(
          "a boolean, b int, c bigint, d float, e double, f decimal(38,10), g string, h binary");
  private static final MessageType TYPE =
      MessageTypeParser.parseMessageType(
          "message m { optional boolean a; optional int32 b; optional int64 c; optional float d;"
              + " optional double e; optional binary f (DECIMAL(38,10)); optional binary g"
              + " (STRING); optional binary h; }");

  @TempDir Path directory;

  @ParameterizedTest
  @CsvSource({
    "PARQUET_1_0, 0, GZIP, PLAIN",
    "PARQUET_1_0, 20, SNAPPY, PLAIN_DICTIONARY",
    "PARQUET_2_0, 0, ZSTD, DELTA_BYTE_ARRAY",
    "PARQUET_2_0, 20, LZ4_RAW, RLE_DICTIONARY"
  })
  void readsParquetJava(
      WriterVersion version, int distinct, CompressionCodecName codec, Encoding ofText)
      throws IOException {
    Batch rows = new RandomRows(distinct).batch(SCHEMA, 9000, Nulls.RARE, distinct);
    Path file = directory.resolve("foreign.parquet");
    try (ParquetWriter<Group> out =
        ExampleParquetWriter.builder(new LocalOutputFile(file))
            .withType(TYPE)
            .withWriterVersion(version)
            .withCompressionCodec(codec)
            .withDictionaryEncoding(distinct > 0)
            .withByteStreamSplitEncoding(version == WriterVersion.PARQUET_2_0)
            .withPageRowCountLimit(700)
            .withRowGroupRowCountLimit(4000)
            .build()) {
      for (int row = 0; row < rows.size(); row++) {
        out.write(group(rows, row));
      }
    }

    assertSameRows(ParquetFiles.readForeign(file), rows, version);
    int lastByteOfAChunk;
    try (ParquetFileReader reader = ParquetFiles.open(file, ParquetFiles.options())) {
      assertThat(reader.getRowGroups().get(0).getColumns().get(6).getEncodings()).contains(ofText);
      lastByteOfAChunk = (int) reader.getRowGroups().get(1).getStartingPos() - 1;
    }
    byte[] bytes = Files.readAllBytes(file);
    bytes[lastByteOfAChunk] ^= 1;
    Files.write(file, bytes);
    assertThatThrownBy(() -> ParquetFiles.readForeign(file))
        .hasMessageContainingAll("foreign.parquet", "checksum");
  }

  private static Group group(Batch rows, int row) {
    Group group = new SimpleGroup(TYPE);
    for (int i = 0; i < SCHEMA.size(); i++) {
      Vector column = rows.column(i);
      long value = column.value(row);
      if (!column.isNull(row)) {
        switch (column.type().kind()) {
          case BOOLEAN -> group.add(i, value != 0);
          case INT -> group.add(i, (int) value);
          case BIGINT -> group.add(i, value);
          case FLOAT -> group.add(i, Float.intBitsToFloat((int) value));
          case DOUBLE -> group.add(i, Double.longBitsToDouble(value));
          case DECIMAL ->
              group.add(
                  i,
                  Binary.fromConstantByteArray(
                      Decimals.get(column, row).unscaledValue().toByteArray()));
          default -> group.add(i, Binary.fromConstantByteArray(column.bytes(row)));
        }
      }
    }
    return group;
  }

  @ParameterizedTest
  @ValueSource(strings = {"V1", "V2"})
  void readsDuckDbsOwnTypes(String version) throws Exception {
    String select =
        "SELECT 255::UTINYINT a, 65535::USMALLINT b, 4294967295::UINTEGER c,"
            + " 18446744073709551615::UBIGINT d, -1.5::DECIMAL(4,1) e, DATE '0001-01-01' f,"
            + " '1969-12-31 23:59:59.999'::TIMESTAMP_MS g, '1969-12-31"
            + " 23:59:59.000001'::TIMESTAMP_NS h, 'x'::ENUM('x') i";
    Schema schema =
        Schema.parse(
            "a smallint, b int, c bigint, d decimal(20,0), e decimal(4,1), f date, g timestamp, h"
                + " timestamp, i string");

    Batch read = ParquetFiles.readForeign(fromDuckDb(select, version));

    assertThat(read.schema()).isEqualTo(schema);
    assertSameRows(
        read,
        RandomRows.parse(
            schema,
            "255",
            "65535",
            "4294967295",
            "18446744073709551615",
            "-1.5",
            "0001-01-01",
            "1969-12-31 23:59:59.999",
            "1969-12-31 23:59:59.000001",
            "x"),
        version);
    assertThat(ParquetFiles.readForeign(fromDuckDb(select + " LIMIT 0", version)).size()).isZero();
  }

  @Test
  void refusesWhatItCannotKeep() throws SQLException {
    Path file = fromDuckDb("SELECT CAST('2024-01-01 00:00:00.000000001' AS TIMESTAMP_NS)", "V1");
    assertThatThrownBy(() -> ParquetFiles.readForeign(file))
        .isInstanceOf(LadleException.class)
        .hasMessageContainingAll("duck.parquet", "finer than a microsecond");
  }

  @Test
  void namesAFileThatIsCutShort() throws IOException {
    Path file = Files.writeString(directory.resolve("short.parquet"), "PAR1 and nothing more");
    assertThatThrownBy(() -> ParquetFiles.readForeign(file))
        .isInstanceOf(LadleException.class)
        .hasMessageContaining("short.parquet");
  }

  private Path fromDuckDb(String select, String version) throws SQLException {
    Path file = directory.resolve("duck.parquet");
    try (Connection duckDb = ParquetFiles.duckDb();
        Statement sql = duckDb.createStatement()) {
      sql.execute(
          "COPY ("
              + select
              + ") TO '"
              + file
              + "' (FORMAT parquet, PARQUET_VERSION "
              + version
              + ")");
    }
    return file;
  }
}
