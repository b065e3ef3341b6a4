package dev.ladle.formats.parquet;

import static dev.ladle.common.rows.RandomRows.EVERY_TYPE;
import static dev.ladle.common.rows.RandomRows.assertSameRows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.Key;
import dev.ladle.common.rows.RandomRows;
import dev.ladle.common.rows.RandomRows.Nulls;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.storage.LocalLocation;
import dev.ladle.formats.RowGroup;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class PagesTest {
  private static final List<String> CODECS = List.of("UNCOMPRESSED", "SNAPPY", "GZIP", "ZSTD");
  private static final int PAGE = ChunkEncoder.PAGE_ROWS;

  @TempDir Path directory;

  @ParameterizedTest
  @EnumSource
  void everyReaderSeesEveryTypeAtEveryPageEdge(Nulls nulls) throws Exception {
    RandomRows random = new RandomRows(nulls.name().hashCode());
    for (int distinct : new int[] {0, 300}) {
      Batch source =
          random.batch(
              EVERY_TYPE, nulls == Nulls.LONG_RUN ? 3 * PAGE - 1 : PAGE + 1, nulls, distinct);
      Batch expected = new Batch(EVERY_TYPE);
      Path file = directory.resolve("edges");
      try (ParquetOutput out = ParquetFiles.output(file, EVERY_TYPE, "SNAPPY")) {
        for (int rows : new int[] {1, 7, 8, 9, PAGE, source.size()}) {
          out.write(source, source.size() - rows, source.size());
          expected.addRange(source, source.size() - rows, source.size());
        }
        out.finish();
      }
      assertEveryReaderSees(file, expected);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"UNCOMPRESSED", "SNAPPY", "GZIP", "ZSTD"})
  void everyCodecAndDictionaryWidthSurvivesCopying(String codec) throws Exception {
    RandomRows random = new RandomRows(codec.hashCode());
    Batch expected = new Batch(EVERY_TYPE);
    Path file = directory.resolve("source");
    try (ParquetOutput out = ParquetFiles.output(file, EVERY_TYPE, codec)) {
      for (int distinct : new int[] {0, 1, 2, 3, 17, 256, 257}) {
        for (Nulls nulls : List.of(Nulls.NONE, Nulls.HALF, Nulls.ALL)) {
          Batch group = random.batch(EVERY_TYPE, 5 * distinct + 21, nulls, distinct);
          out.write(group, 0, group.size());
          expected.addRange(group, 0, group.size());
        }
      }
      out.finish();
    }
    Path copy = ParquetFiles.copy(file, EVERY_TYPE, directory.resolve("copy"));
    assertEveryReaderSees(ParquetFiles.copy(copy, EVERY_TYPE, file), expected);
  }

  @Test
  void aDictionaryIsUsedUpToItsLimitAndNoFurther() throws Exception {
    for (int distinct : new int[] {16_384, 16_385}) {
      Batch rows = new Batch(Schema.parse("n bigint"));
      for (int row = 0; row < 5000 + distinct; row++) {
        rows.column(0).add(Math.max(0, row - 5000));
      }
      Path file = ParquetFiles.write(directory.resolve("limit"), "SNAPPY", rows);
      assertEveryReaderSees(file, rows);
      try (ParquetFileReader reader = ParquetFiles.open(file, ParquetFiles.options())) {
        assertThat(firstChunk(reader).hasDictionaryPage()).isEqualTo(distinct == 16_384);
      }
    }
  }

  @Test
  void longValuesEndAPageAtAMegabyte() throws Exception {
    Random random = new Random(1);
    Batch rows = new Batch(Schema.parse("raw binary"));
    for (int length : new int[] {(1 << 20) - 1, 0, 1, 1 << 20, 3 << 20, 5}) {
      byte[] value = new byte[length];
      random.nextBytes(value);
      rows.column(0).addBytes(value);
      rows.column(0).addNull();
    }
    for (String codec : CODECS) {
      Path file = ParquetFiles.write(directory.resolve("long"), codec, rows);
      assertEveryReaderSees(file, rows);
      try (ParquetFileReader reader = ParquetFiles.open(file, ParquetFiles.options())) {
        assertThat(reader.readOffsetIndex(firstChunk(reader)).getPageCount()).isEqualTo(4);
      }
    }
  }

  @Test
  void aCopyTakesReplacedAndNewColumnsAndKeepsKeyBounds() throws Exception {
    Schema before = Schema.parse("id int, note string, price decimal(9,2)");
    Schema after = Schema.parse("added date, price decimal(9,2), id int, note string");
    RandomRows random = new RandomRows(2);
    Batch old = random.batch(before, PAGE + 5, Nulls.RARE, 40);
    Batch expected = random.batch(after, old.size(), Nulls.HALF, 0);
    for (int[] pair : new int[][] {{0, 2}, {1, 3}}) {
      expected.column(pair[1]).clear();
      expected.column(pair[1]).addRange(old.column(pair[0]), 0, old.size());
    }
    LocalLocation source = new LocalLocation(directory.resolve("source"));
    LocalLocation target = new LocalLocation(directory.resolve("target"));
    try (ParquetOutput out =
        new ParquetOutput(
            source.create(),
            ParquetTypes.of(before, List.of()),
            "GZIP",
            new Key(before, List.of("note", "id")),
            null)) {
      out.write(old, 0, 3);
      out.write(old, 0, old.size());
      out.finish();
    }
    Key key = new Key(after, List.of("note", "id"));
    try (ParquetInput in = new ParquetInput(source, before);
        ParquetOutput out =
            new ParquetOutput(
                target.create(), ParquetTypes.of(after, List.of()), "ZSTD", key, null)) {
      out.copy(in.groups().get(1), Map.of(0, expected.column(0), 1, expected.column(1)));
      out.finish();
    }

    assertEveryReaderSees(target.path(), expected);
    Batch bounds = key.of(expected).copy(0, 1);
    bounds.addRow(key.of(expected), old.size() - 1);
    try (ParquetInput in = new ParquetInput(target, after)) {
      assertSameRows(in.groups().get(0).keyBounds(key.schema()), bounds, "bounds");
    }
  }

  @Test
  void aFileThatFollowsAnotherShowsNothingOfIt() throws IOException {
    RandomRows random = new RandomRows(4);
    Batch first = random.batch(EVERY_TYPE, 500, Nulls.HALF, 9);
    Batch second = random.batch(EVERY_TYPE, 300, Nulls.NONE, 0);
    Path one = ParquetFiles.write(directory.resolve("one"), "SNAPPY", first);
    Path two = ParquetFiles.write(directory.resolve("two"), "SNAPPY", second);
    try (ParquetInput in = new ParquetInput(new LocalLocation(one), EVERY_TYPE)) {
      assertSameRows(in.next(), first, "the first file");
      assertSameRows(
          RandomRows.drain(in.followedBy(new LocalLocation(two)), EVERY_TYPE),
          second,
          "the second");
    }
  }

  @Test
  void aChunkIsNeverReadOrCopiedAsAnotherType() throws IOException {
    Schema stored = Schema.parse("price decimal(9,2)");
    Schema other = Schema.parse("price decimal(9,3)");
    Path file =
        ParquetFiles.write(directory.resolve("prices"), "SNAPPY", RandomRows.parse(stored, "1.25"));

    assertThatThrownBy(() -> ParquetFiles.decode(file, other))
        .hasMessageContaining("not those in the manifest");
    try (ParquetInput in = new ParquetInput(new LocalLocation(file), stored);
        ParquetOutput out = ParquetFiles.output(directory.resolve("copy"), other, "SNAPPY")) {
      assertThatThrownBy(() -> out.copy(in.groups().get(0), Map.of()))
          .isInstanceOf(IllegalArgumentException.class);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"UNCOMPRESSED", "SNAPPY"})
  void anyFlippedBitOfAChunkIsReportedWhetherDecodedOrCopied(String codec) throws IOException {
    Schema schema = Schema.parse("repeated string, flag boolean");
    Batch rows =
        RandomRows.parse(
            schema, "a", "true", "", null, "a", "false", null, "true", "a", "true", "", "true");
    Path file = ParquetFiles.write(directory.resolve("damaged.parquet"), codec, rows);
    byte[] sound = Files.readAllBytes(file);
    long end;
    try (ParquetFileReader reader = ParquetFiles.open(file, ParquetFiles.options())) {
      assertThat(firstChunk(reader).hasDictionaryPage()).isTrue();
      end = 4 + reader.getRowGroups().get(0).getCompressedSize();
    }
    for (int bit = 4 * 8; bit < end * 8; bit++) {
      Files.write(file, flip(sound, bit));
      assertThatThrownBy(() -> ParquetFiles.decode(file, schema), "decoding bit %d", bit)
          .isInstanceOf(LadleException.class)
          .hasMessageContaining("damaged.parquet");
      assertThatThrownBy(
              () -> ParquetFiles.copy(file, schema, directory.resolve("copy")),
              "copying bit %d",
              bit)
          .isInstanceOf(LadleException.class)
          .hasMessageContaining("damaged.parquet");
    }
  }

  @Test
  void aFlippedBitOfTheFooterIsReportedOrChangesNoRow() throws IOException {
    Schema schema = Schema.parse("a int, b int");
    Batch rows = new RandomRows(3).batch(schema, 20, Nulls.NONE, 0);
    Path file = ParquetFiles.write(directory.resolve("damaged.parquet"), "SNAPPY", rows);
    byte[] sound = Files.readAllBytes(file);
    for (int bit = 0; bit < sound.length * 8; bit++) {
      Files.write(file, flip(sound, bit));
      try (ParquetInput in = new ParquetInput(new LocalLocation(file), schema)) {
        // A wrong total is caught against the manifest.
        if (in.groups().stream().mapToInt(RowGroup::rows).sum() == rows.size()) {
          assertSameRows(in.next(), rows, "bit " + bit);
        }
      } catch (LadleException e) {
        assertThat(e).hasMessageContaining("damaged.parquet");
      }
    }
  }

  private static byte[] flip(byte[] bytes, int bit) {
    byte[] flipped = bytes.clone();
    flipped[bit / 8] ^= (byte) (1 << (bit % 8));
    return flipped;
  }

  private static ColumnChunkMetaData firstChunk(ParquetFileReader reader) {
    return reader.getRowGroups().get(0).getColumns().get(0);
  }

  private void assertEveryReaderSees(Path file, Batch expected) throws Exception {
    assertSameRows(ParquetFiles.decode(file, expected.schema()), expected, "our decoder");
    assertSameRows(ParquetFiles.readForeign(file), expected, "parquet-java");
    Path rewritten = directory.resolve("rewritten");
    try (Connection duckDb = ParquetFiles.duckDb();
        Statement sql = duckDb.createStatement()) {
      // DuckDB's dictionaries would fold -0.0 and 0.0 into one.
      sql.execute(
          "COPY (FROM read_parquet('"
              + file
              + "')) TO '"
              + rewritten
              + "' (FORMAT parquet, DICTIONARY_SIZE_LIMIT 0)");
    }
    assertSameRows(ParquetFiles.readForeign(rewritten), expected, "DuckDB");
  }
}
