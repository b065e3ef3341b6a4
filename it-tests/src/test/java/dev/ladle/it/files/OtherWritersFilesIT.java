package dev.ladle.it.files;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonElement;
import com.google.gson.JsonParser;
import dev.ladle.testkit.Duck;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.PyIceberg;
import dev.ladle.testkit.TestDatabase;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Sound files that hold more than flat columns in today's calendar. */
class OtherWritersFilesIT {
  @TempDir Path root;

  private static String cat(Path file) {
    return Ladle.run("cat", file, "--format", "jsonl").succeeded().out();
  }

  private static JsonElement nested(Path file, String column) {
    return JsonParser.parseString(
        JsonParser.parseString(cat(file).lines().findFirst().orElseThrow())
            .getAsJsonObject()
            .get(column)
            .getAsString());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'org.apache.spark.legacyDateTime': '', 'org.apache.spark.version': '3.5.0'",
        "'org.apache.spark.version': '2.4.8'"
      })
  void sparksJulianDaysAreRebased(String marker) throws Exception {
    Path file = root.resolve("old.parquet");
    Duck.execute(
        "COPY (SELECT DATE '0001-01-01' - 2 AS d, TIMESTAMPTZ '1500-03-11 12:00:00+00' AS t, DATE"
            + " '1582-10-15' AS later) TO '"
            + file
            + "' (KV_METADATA {"
            + marker
            + "})");
    assertThat(cat(file)).contains("\"0001-01-01\"", "1500-03-01 12:00:00", "1582-10-15");
  }

  @Test
  void aNestedColumnIsShownAndExportedAsJsonAndNeverRewritten() throws Exception {
    Path file = Files.createDirectory(root.resolve("nested")).resolve("rows.parquet");
    Duck.execute(
        "COPY (SELECT 1 AS id, {'tags': ['a\"', NULL], 'by': MAP {'k': [1.50]}, 'on': DATE"
            + " '2024-03-01'} AS doc, TIME '10:00:01.5' AS t, UUID"
            + " '00000000-0000-0000-0000-000000000007' AS u UNION ALL SELECT 2, NULL, NULL, NULL)"
            + " TO '"
            + file
            + "'");
    JsonElement expected =
        JsonParser.parseString(
            "{\"tags\":[\"a\\\"\",null],\"by\":{\"k\":[1.50]},\"on\":\"2024-03-01\"}");
    assertThat(nested(file, "doc")).isEqualTo(expected);
    assertThat(cat(file)).contains("10:00:01.5", "0000-000000000007", "\"doc\":null");
    TestDatabase db = TestDatabase.create().execute("CREATE TABLE t (id INT, doc JSON)");
    Ladle.run("export", db.login(), "--table", "t", "--export-dir", file, "--columns", "id,doc")
        .succeeded();
    assertThat(JsonParser.parseString(db.rows("SELECT doc FROM t WHERE id = 1").get(0)))
        .isEqualTo(expected);
    Ladle.run("diff", file, file).succeeded();
    assertThat(
            Ladle.run("delete", file.getParent(), "--where", "id = 1")
                .refused("doc", "nested")
                .err())
        .doesNotContain("damaged");
  }

  @Test
  void orcAndAvroShowNestedColumnsToo() throws Exception {
    PyIceberg.python(
        "import sys, pyarrow as pa, pyarrow.orc as orc\n"
            + "orc.write_table(pa.table({'doc': [{'tags': ['a', None], 'n': 1}]}), sys.argv[1])",
        root.resolve("rows.orc").toString());
    org.apache.avro.Schema schema =
        new org.apache.avro.Schema.Parser()
            .parse(
                "{'type': 'record', 'name': 'r', 'fields': [{'name': 'doc', 'type': {'type': 'array', 'items': ['null', 'string']}}, {'name': 'id', 'type': 'int'}]}"
                    .replace('\'', '"'));
    try (DataFileWriter<GenericRecord> out =
        new DataFileWriter<GenericRecord>(new GenericDatumWriter<>())
            .create(schema, root.resolve("rows.avro").toFile())) {
      out.append(
          new GenericRecordBuilder(schema)
              .set("doc", Arrays.asList("a", null))
              .set("id", 7)
              .build());
    }
    assertThat(nested(root.resolve("rows.orc"), "doc"))
        .hasToString("{\"tags\":[\"a\",null],\"n\":1}");
    assertThat(nested(root.resolve("rows.avro"), "doc")).hasToString("[\"a\",null]");
    assertThat(cat(root.resolve("rows.avro"))).contains("\"id\":7");
  }

  @Test
  void aValueThatIsTooFineIsNotCalledDamage() throws Exception {
    Path file = root.resolve("fine.parquet");
    Duck.execute(
        "COPY (SELECT TIMESTAMP_NS '2024-03-01 10:00:00.123456789' AS t) TO '" + file + "'");
    assertThat(Ladle.run("cat", file).refused("finer than a microsecond").err())
        .doesNotContainIgnoringCase("restore");
  }

  @Test
  void anUnknownSchemeSaysWhereItsConnectorGoes() {
    Ladle.run("cat", "gs://bucket/rows").refused("connector", "lib directory");
  }

  @Test
  void orcWithAThousandColumnsFitsASmallHeap() throws Exception {
    List<String> values = List.of("'text'", "1.5::DECIMAL(30, 2)", "7", "TIMESTAMP '2024-03-01'");
    Duck.execute(
        "COPY (SELECT id"
            + IntStream.range(0, 1000)
                .mapToObj(i -> ", " + values.get(i % 4) + " AS c" + i)
                .collect(joining())
            + " FROM range(2) r (id)) TO '"
            + root.resolve("wide.parquet")
            + "'");
    Map<String, String> small = Map.of("LADLE_OPTS", "-Xmx256m");
    Ladle.start(
            small,
            "merge",
            "--new-data",
            root.resolve("wide.parquet"),
            "--as-orcfile",
            "--merge-key",
            "id",
            "--target-dir",
            root.resolve("orc"))
        .finish()
        .succeeded();
    Ladle.start(small, "update", root.resolve("orc"), "--set", "c2=8", "--where", "id = 1")
        .finish()
        .succeeded();
    try (Stream<Path> files = Files.list(root.resolve("orc"))) {
      assertThat(
              PyIceberg.orcRows(
                  files.filter(file -> file.toString().endsWith(".orc")).findFirst().orElseThrow(),
                  "c2",
                  "c996"))
          .containsExactly("7|text", "8|text");
    }
  }
}
