package dev.ladle.it.files;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.common.storage.LocalLocation;
import dev.ladle.tables.directory.ManifestJson;
import dev.ladle.testkit.Duck;
import dev.ladle.testkit.Ladle;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.parquet.column.ParquetProperties.WriterVersion;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Files from other writers, as either side of a merge. */
class ForeignDataIT {
  private static final String SCHEMA = "id int, name string, price decimal(8,2)";

  enum Writer {
    DUCKDB,
    DUCKDB_V2_REORDERED,
    PARQUET_JAVA_V1,
    PARQUET_JAVA_V2,
    GZIP_TEXT
  }

  @TempDir Path directory;

  @ParameterizedTest
  @EnumSource(Writer.class)
  void mergesWithEveryOtherWriter(Writer oldWriter) throws IOException, SQLException {
    Path old = write(oldWriter, 0, "old");
    List<String> expected =
        IntStream.range(0, 4500)
            .mapToObj(
                id ->
                    id
                        + ","
                        + (id % 7 == 0 ? "" : (id < 1500 ? "old" : "new") + id % 5)
                        + ","
                        + id
                        + ".25")
            .toList();
    for (Writer newWriter : Writer.values()) {
      Path target = directory.resolve("out-" + newWriter);
      Ladle.run(
              "merge",
              "--onto",
              old,
              "--new-data",
              write(newWriter, 1500, "new"),
              "--target-dir",
              target,
              "--merge-key",
              "Id",
              oldWriter == Writer.GZIP_TEXT || newWriter == Writer.GZIP_TEXT
                  ? List.of("--schema", SCHEMA)
                  : List.of())
          .succeeded();
      try (Tables duck = new Tables()) {
        String source =
            oldWriter == Writer.GZIP_TEXT
                ? "read_csv('"
                    + target
                    + "/part-r-*.gz', header = false, nullstr = 'null', names = ['id', 'name',"
                    + " 'price'])"
                : Tables.parquet(target);
        assertThat(
                duck.rows("SELECT id, coalesce(name, ''), price FROM " + source).stream()
                    .map(row -> row.replace('|', ',')))
            .as("%s onto %s", newWriter, oldWriter)
            .containsExactlyElementsOf(expected);
      }
    }
  }

  /** 3,000 rows in no order. */
  private Path write(Writer writer, int firstId, String name) throws IOException, SQLException {
    Path folder = Files.createDirectory(directory.resolve(name + writer));
    String rows =
        "(SELECT id::INT AS id, if(id % 7 = 0, NULL, '"
            + name
            + "' || id % 5) AS name, (id + 0.25)::DECIMAL(8,2) AS price FROM range("
            + firstId
            + ", "
            + (firstId + 3000)
            + ") r(id) ORDER BY hash(id))";
    try (Tables duck = new Tables()) {
      switch (writer) {
        case DUCKDB -> duck.write("FROM " + rows, folder, "ROW_GROUP_SIZE 2048");
        case DUCKDB_V2_REORDERED ->
            duck.write(
                "SELECT price AS PRICE, name AS Name, id::BIGINT AS ID FROM " + rows,
                folder,
                "PARQUET_VERSION v2",
                "COMPRESSION zstd");
        case PARQUET_JAVA_V1 ->
            writeWithParquetJava(
                duck.rows("SELECT hash(id), * FROM " + rows), folder, WriterVersion.PARQUET_1_0);
        case PARQUET_JAVA_V2 ->
            writeWithParquetJava(
                duck.rows("SELECT hash(id), * FROM " + rows), folder, WriterVersion.PARQUET_2_0);
        case GZIP_TEXT ->
            duck.execute(
                "COPY "
                    + rows
                    + " TO '"
                    + folder
                    + "/part-m-00000.gz' (FORMAT csv, HEADER false, NULLSTR 'null', COMPRESSION"
                    + " gzip)");
      }
    }
    return folder;
  }

  private static void writeWithParquetJava(List<String> rows, Path folder, WriterVersion version)
      throws IOException {
    MessageType type =
        MessageTypeParser.parseMessageType(
            "message hive_schema { optional binary NAME (UTF8); required int32 id; required int64"
                + " price (DECIMAL(8,2)); }");
    // Hive gives its files no extension.
    try (ParquetWriter<Group> out =
        ExampleParquetWriter.builder(new LocalOutputFile(folder.resolve("000000_0")))
            .withType(type)
            .withWriterVersion(version)
            .withPageRowCountLimit(100)
            .withDictionaryEncoding(version == WriterVersion.PARQUET_1_0)
            .withCompressionCodec(CompressionCodecName.GZIP)
            .build()) {
      for (String row : rows) {
        List<String> values = List.of(row.split("\\|", -1));
        Group group =
            new SimpleGroup(type)
                .append("id", Integer.parseInt(values.get(1)))
                .append("price", new BigDecimal(values.get(3)).unscaledValue().longValue());
        out.write(values.get(2).equals("NULL") ? group : group.append("NAME", values.get(2)));
      }
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          2,b          | line 2 has 2 fields
          2,b,1.5,x    | line 2 has 4 fields
          two,b,1.5    | line 2, column id
          2,b,1.555    | line 2, column price
          1,other,1.00 | Two rows have the key id=1
          """)
  void aBadRowPublishesNothing(String line, String message) throws IOException {
    Path fresh = text("new", "1,a,1.00\n" + line + "\n");
    merge(fresh, "--schema", SCHEMA).refused(fresh.toString(), message);
    assertThat(directory.toFile().list()).containsExactly("new");
  }

  @Test
  void optionsThatCannotApplyAreNotPassedOverInSilence() throws IOException, SQLException {
    assertThat(
            merge(write(Writer.DUCKDB, 0, "old"), "--fields-terminated-by", "\\t")
                .succeeded()
                .err())
        .contains("were not used");
    Path fresh = text("new", "1,a,1.00\n");
    List<String> described = List.of("--schema", SCHEMA, "--delete-target-dir");
    merge(fresh, "--delete-target-dir").refused("--schema");
    merge(fresh, "--schema", SCHEMA).refused("already exists", "--delete-target-dir");
    merge(fresh, described, "--fields-terminated-by", ";", "--input-fields-terminated-by", ",")
        .misused("disagrees");
    merge(fresh, described, "--csv-separator", ";").misused("Add --csv");
    merge(fresh, described, "--dt", "2024-01-01").misused("--history");
    merge(fresh, described, "--history").misused("--dt");
    merge(fresh, described, "--mark", "gone=Y").misused("--when-missing mark");
    merge(fresh, described, "--when-missing", "mark").misused("--mark");
    merge(fresh, described, "--when-new", "skip").misused("--onto");
    merge(fresh, described, "--rule", "nme=keep").refused("nme", "name");
    merge(fresh, described, "--rule", "name=newest").misused("newest", "coalesce");
    merge(fresh, described, "--rule", "*=follow:name").misused("follow itself");
    merge(fresh, described, "--stamp", "name").refused("overwrite column name");
    merge(Files.createFile(directory.resolve("empty")), described).refused("empty file");
    assertThat(Duck.rows(directory.resolve("out"))).hasSize(3000);
  }

  @Test
  void aZipperTableWithAnotherEndOfTimeIsRefused() throws IOException {
    Path old = text("old", "1,a,1.00,2020-01-01,3000-12-31\n");
    List<Object> options =
        List.of("--schema", SCHEMA, "--onto", old, "--history", "--dt", "2024-01-01");
    Path fresh = text("new", "1,b,1.00\n");
    merge(fresh, options).refused("3000-12-31", "9999-12-31");
    Ladle.run(
            "update",
            old,
            "--schema",
            SCHEMA + ", valid_from date, valid_to date",
            "--set",
            "valid_to = NULL",
            "--where",
            "valid_to = '3000-12-31'")
        .succeeded();
    merge(fresh, options).succeeded();
    assertThat(directory.resolve("out/part-r-00000"))
        .hasContent("1,a,1.00,2020-01-01,2023-12-31\n1,b,1.00,2024-01-01,9999-12-31");
  }

  @Test
  void sqoopsStandInsForTimesAndDecimalsGetTheirRealTypes() throws IOException, SQLException {
    List<String> types =
        List.of(
            "--schema",
            "price decimal(8,2), born date, seen timestamp, sent timestamp_utc, opens time");
    try (Tables duck = new Tables()) {
      Path old =
          duck.write(
              """
              FROM (VALUES (1, '1.5', epoch_ms(TIMESTAMPTZ '2001-02-03 00:00:00+08'), epoch_ms(TIMESTAMPTZ '2024-03-01 07:00:00.25+08'),
                epoch_ms(TIMESTAMPTZ '2024-03-01 07:00:00+08'), epoch_ms(TIMESTAMPTZ '1970-01-01 07:30:00+08')),
                (2, NULL, NULL, NULL, NULL, NULL)) v(id, price, born, seen, sent, opens)
              """,
              directory.resolve("old"));
      Path fresh =
          duck.write(
              "SELECT 2 AS id, 2.25::DECIMAL(8,2) AS price, DATE '2002-01-01' AS born",
              directory.resolve("new"));

      merge(fresh, "--onto", old).refused("price", "--sqoop-zone");
      merge(fresh, "--onto", old, types, "--sqoop-zone", "UTC")
          .refused("column born", "--sqoop-zone");
      assertThat(
              merge(fresh, "--onto", old, types, "--sqoop-zone", "Asia/Shanghai").succeeded().err())
          .isEmpty();
    }
    assertThat(Duck.rows(directory.resolve("out")))
        .containsExactly(
            "1|1.50|2001-02-03|2024-03-01 07:00:00.25|2024-02-29 23:00:00+00|07:30:00",
            "2|2.25|2002-01-01|NULL|NULL|NULL");
  }

  @Test
  void aValueThatTextCannotHoldIsRefusedWithARemedyThatWorks() throws IOException, SQLException {
    List<Object> onto = List.of("--onto", text("old", "1,a,1.00\n"), "--schema", SCHEMA);
    try (Tables duck = new Tables()) {
      Path fresh = duck.write("SELECT 2 AS id, 'b,c' AS name", directory.resolve("new"));
      merge(fresh, onto).refused("b,c", "--as-parquetfile");
      merge(fresh, onto, "--as-parquetfile").succeeded();
    }
    assertThat(Duck.rows(directory.resolve("out"))).containsExactly("1|a|1.00", "2|b,c|NULL");
  }

  @Test
  void oldRowsThatGiveWayToAnotherAreCounted() throws IOException {
    Path old = text("old", "1,a,1.00\n1,b,3.00\n1,c,2.00\n");
    assertThat(
            merge(
                    text("new", "2,d,1.00\n"),
                    "--onto",
                    old,
                    "--schema",
                    SCHEMA,
                    "--order-by",
                    "price")
                .succeeded()
                .err())
        .contains("Left out 2 rows");
    assertThat(directory.resolve("out/part-r-00000")).hasContent("1,b,3.00\n2,d,1.00");
  }

  @Test
  void aStampTakesTheEncodingOfTheOtherTimes() throws IOException {
    merge(
            text("new", "1,2024-03-01 00:00:00\n"),
            "--schema",
            "id int, seen timestamp_int96",
            "--as-parquetfile",
            "--stamp",
            "merged")
        .succeeded();

    assertThat(
            ManifestJson.read(new LocalLocation(directory.resolve("out"))).orElseThrow().schema())
        .hasToString("id int, seen timestamp_int96, merged timestamp_int96");
  }

  private Path text(String name, String content) throws IOException {
    return Files.writeString(
            Files.createDirectory(directory.resolve(name)).resolve("part-m-00000"), content)
        .getParent();
  }

  private Ladle.Run merge(Path fresh, Object... options) {
    return Ladle.run(
        "merge",
        "--new-data",
        fresh,
        "--target-dir",
        directory.resolve("out"),
        "--merge-key",
        "id",
        List.of(options));
  }
}
