package dev.ladle.it.imports;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.servers.CondaForge;
import dev.ladle.testkit.servers.Programs;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What scripts written for Sqoop rely on, beyond the files' contents. */
class SqoopHabitsIT extends Shop {
  private Ladle.Run export(String options) {
    return Ladle.run(
        "export", database.login(), "--table", "copy", "--export-dir", out, Output.words(options));
  }

  @Test
  void lzopReadsTheFileAndTheIndexNamesItsBlocks() throws Exception {
    database.execute(
        "SET cte_max_recursion_depth = 50000; INSERT INTO orders WITH RECURSIVE n(i) AS (SELECT 10"
            + " UNION ALL SELECT i + 1 FROM n WHERE i < 30000) SELECT i, LEFT(SHA2(i, 256), 20),"
            + " NULL FROM n");
    load("--table orders -m 1 --compression-codec lzop").succeeded();
    Path file = out.resolve("part-m-00000.lzo");
    String text =
        Programs.run(
            List.of(CondaForge.program("lzop", "lzop").toString(), "-dc", file.toString()));
    assertThat(text.lines()).hasSize(29_995).containsAll(ORDERS);
    ByteBuffer blocks = ByteBuffer.wrap(Files.readAllBytes(file));
    ByteBuffer index = ByteBuffer.wrap(Files.readAllBytes(out.resolve("part-m-00000.lzo.index")));
    long raw = 0;
    while (index.hasRemaining()) {
      raw += blocks.getInt((int) index.getLong());
    }
    assertThat(raw).isEqualTo(text.length());
    Files.delete(out.resolve("_ladle.json"));
    database.execute("CREATE TABLE copy LIKE orders");
    assertThat(export("").succeeded().out()).contains("29,995 rows");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          -D mapreduce.output.fileoutputformat.compress=true | part-m-00000.deflate
          -Dmapred.output.compress=true -Dmapred.output.compression.codec=org.apache.hadoop.io.compress.BZip2Codec | part-m-00000.bz2
          -D mapreduce.output.fileoutputformat.compress=false -D mapreduce.output.fileoutputformat.compress.codec=gzip | part-m-00000
          """)
  void mapReducesSettingsCompress(String settings, String name) throws Exception {
    load(settings + " --table orders -m 1").succeeded();
    assertThat(Output.names(out)).containsExactly(name);
  }

  @Test
  void aReplacementForDelimitersTakesEscapes() throws Exception {
    database.execute("UPDATE orders SET city = 'a\\nb' WHERE id = 1");
    load("--table orders --columns id,city --where id=1 --hive-delims-replacement \\t").succeeded();
    assertThat(Output.lines(out)).containsExactly("1,a\tb");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "--table orders --split-by MOD(id,~3)",
        "--table orders --split-by 2",
        "--table orders --split-by id*2",
        "--query SELECT~o.*~FROM~orders~o~WHERE~$CONDITIONS --split-by CRC32(o.city)"
      })
  void splitsByAnExpressionOrAPosition(String options) throws Exception {
    load(options + " -m 3").succeeded();
    assertThat(Output.lines(out)).isEqualTo(ORDERS);
    assertThat(Output.names(out)).hasSizeGreaterThan(1);
  }

  @Test
  void refusesASplitThatWouldLoseRows() {
    load("--table orders --split-by FLOOR(RAND()*4)").refused("another value in each split");
    load("--table orders --split-by 9").refused("no position");
    assertThat(out).doesNotExist();
  }

  @Test
  void saysWhereSqoopShiftedTimes() throws Exception {
    Ladle.Run run =
        Ladle.run(
                "import",
                "--connect",
                database.url() + "?serverTimezone=Pacific/Chatham",
                "--username",
                "root",
                "--table",
                "orders",
                "--target-dir",
                out)
            .succeeded();
    assertThat(run.err()).contains("Sqoop shifted every time");
    assertThat(Output.lines(out)).isEqualTo(ORDERS);
  }

  @Test
  void anExportIgnoresTheOutputMarkersThatAreValues() throws Exception {
    Files.writeString(Files.createDirectories(out).resolve("part-0"), "0,\n1,\\N\n");
    database.execute("CREATE TABLE copy (n INT, s VARCHAR(9))");
    Ladle.run(
            "export",
            database.login(),
            "--table",
            "copy",
            "--export-dir",
            out,
            "--null-string",
            "",
            "--null-non-string",
            "0")
        .succeeded();
    export("--null-string \\\\N").succeeded();
    assertThat(database.rows("SELECT * FROM copy"))
        .containsExactlyInAnyOrder("0|", "1|\\N", "0|", "1|NULL");
  }

  @Test
  void sqoopsNamesPrintTheLinesThatScriptsSearchFor() throws Exception {
    database.execute("CREATE TABLE copy LIKE orders");
    assertThat(viaLink("sqoop-import", "--table", "orders", "--target-dir", out.toString()))
        .containsPattern(
            "INFO mapreduce.ImportJobBase: Transferred [\\d.]+ bytes in [\\d.]+ seconds")
        .contains("ImportJobBase: Retrieved 4 records.");
    assertThat(viaLink("sqoop", "export", "--table", "copy", "--export-dir", out.toString()))
        .contains("ExportJobBase: Exported 4 records.");
    assertThat(load("--table orders --delete-target-dir").succeeded().err())
        .doesNotContain("Retrieved");
  }

  private String viaLink(String name, String... arguments) throws IOException {
    Path link = Files.createSymbolicLink(directory.resolve(name), Ladle.HOME.resolve("bin/ladle"));
    String output =
        Programs.run(
            Stream.of(
                    List.of("env", "LADLE_CACHE=off", link.toString()),
                    List.of(arguments),
                    database.login())
                .flatMap(List::stream)
                .toList());
    Files.delete(link);
    return output;
  }

  @Test
  void aDryRunSaysWhatWouldHappenAndWritesNothing() throws Exception {
    assertThat(load("--table orders --dry-run").succeeded().out())
        .contains(
            "write    " + out,
            "id int, city string",
            "differs  A delimiter left inside a value of city");
    assertThat(directory).isEmptyDirectory();
    load("--table orders --where nope=1 --dry-run").refused("nope");
    load("--table orders").succeeded();
    Map<String, String> before = Output.tree(directory);
    load("--table orders --dry-run").refused("already exists");
    load("--table orders --append --as-orcfile --dry-run").refused("it holds text");
    assertThat(
            load("--table orders --append --dry-run --json")
                .succeeded()
                .json()
                .getAsJsonObject("plan")
                .get("action")
                .getAsString())
        .isEqualTo("append");
    assertThat(Output.tree(directory)).isEqualTo(before);
  }

  @Test
  void aDryExportChecksRowsAndPrivilegesAndWritesNothing() throws Exception {
    load("--table orders").succeeded();
    String reader = database.name() + "_reader";
    database.execute(
        "CREATE TABLE copy LIKE orders; CREATE TABLE stage AS SELECT * FROM orders; CREATE USER "
            + reader
            + "; GRANT SELECT ON "
            + database.name()
            + ".* TO "
            + reader);
    assertThat(export("--dry-run --staging-table stage --clear-staging-table").succeeded().out())
        .contains("Would export 4 rows", "INSERT INTO");
    export("--dry-run --columns city,changed,id").refused("line 1");
    Ladle.run(
            "export",
            "--connect",
            database.url(),
            "--username",
            reader,
            "--table",
            "copy",
            "--export-dir",
            out,
            "--dry-run")
        .refused("INSERT");
    assertThat(database.rows("SELECT (SELECT COUNT(*) FROM copy), (SELECT COUNT(*) FROM stage)"))
        .containsExactly("0|4");
  }
}
