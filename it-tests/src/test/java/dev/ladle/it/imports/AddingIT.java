package dev.ladle.it.imports;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.ladle.testkit.Duck;
import dev.ladle.testkit.Ladle;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Appending and merging into a directory that has rows. */
class AddingIT extends Shop {
  private static final String MERGE =
      "--table orders --incremental lastmodified --check-column changed --last-value 2024-03-02"
          + " --merge-key id";

  private void sqoopWrote(String name, String text) throws IOException {
    Files.writeString(Files.createDirectories(out).resolve(name), text);
  }

  private List<String> catIds() {
    return Ladle.run("cat", out, "--format", "csv")
        .succeeded()
        .out()
        .lines()
        .skip(1)
        .map(line -> line.replaceFirst(",.*", ""))
        .sorted()
        .toList();
  }

  @ParameterizedTest
  @ValueSource(strings = {"--as-textfile", "--as-parquetfile", "-z"})
  void appendsOneFileAndKeepsTheManifestTrue(String format) throws Exception {
    load("--table orders --where id=1 --append " + format).succeeded();
    load("--table orders --where id>1 --append " + format).succeeded();
    load("--table orders --where id>9 --append " + format).succeeded();

    assertThat(Output.names(out)).hasSize(2);
    assertThat(catIds()).containsExactly("1", "2", "3", "4");
    if (format.contains("parquet")) {
      assertThat(Duck.rows(out, "SELECT COUNT(*), SUM(id) FROM t")).containsExactly("4|10");
    }
  }

  @Test
  void appendsToSqoopsFilesAfterTheirHighestNumber() throws Exception {
    sqoopWrote("part-m-00007", "0,Bern,null\n");

    assertThat(load("--table orders --append").succeeded().err()).isEmpty();

    assertThat(Output.names(out)).containsExactly("part-m-00007", "part-m-00008");
    assertThat(ids()).containsExactly("0", "1", "2", "3", "4");
    assertThat(load("--table orders --append --fields-terminated-by ;").succeeded().err())
        .contains("does not look like");
  }

  @Test
  void appendsAfterHiveHasMovedTheFilesAway() throws Exception {
    load("--table orders --where id=1").succeeded();
    Files.delete(out.resolve("part-m-00000"));

    load("--table orders --where id=2 --append").succeeded();

    assertThat(catIds()).containsExactly("2");
  }

  @Test
  void anAddedColumnCostsTheManifestRatherThanFalsifyingIt() throws Exception {
    load("--table orders --where id=1 --as-parquetfile").succeeded();
    database.execute("ALTER TABLE orders ADD tier INT DEFAULT 7");

    assertThat(load("--table orders --where id=2 --as-parquetfile --append").succeeded().err())
        .contains("loses its _ladle.json");

    assertThat(out.resolve("_ladle.json")).doesNotExist();
    assertThat(catIds()).containsExactly("1", "2");
    load("--table orders --as-parquetfile --append --map-column-java changed=Long")
        .refused("changed is timestamp");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          --table orders --append | break the text row
          --table orders --append --as-parquetfile | holds text
          --table orders --append --fields-terminated-by ; | other delimiters
          --table orders --append --columns city,id | by position
          --table orders --incremental lastmodified --check-column changed --merge-key id | break the text row
          --table orders --where id<4 --incremental lastmodified --check-column changed --merge-key city | unique
          """)
  void aFailureLeavesEveryByte(String options, String words) throws Exception {
    load("--table orders").succeeded();
    database.execute("UPDATE orders SET city = IF(id = 4, 'a,b', 'Oslo')");
    Map<String, String> before = Output.tree(directory);

    load(options).refused(words);

    assertThat(Output.tree(directory)).isEqualTo(before);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theNextRunSettlesAnAppendThatCrashed(boolean committed) throws Exception {
    load("--table orders --where id=1").succeeded();
    byte[] oldManifest = Files.readAllBytes(out.resolve("_ladle.json"));
    load("--table orders --where id=2 --append").succeeded();
    // Wind the directory back to just before, or just after, the rename that commits.
    Path pending = Files.createDirectories(out.resolve(".ladle-append/whole")).getParent();
    JsonObject addition =
        JsonParser.parseString(Files.readString(out.resolve("_ladle.json"))).getAsJsonObject();
    addition.getAsJsonArray("files").remove(0);
    Files.writeString(pending.resolve("_ladle.json"), addition.toString());
    Files.move(out.resolve("_ladle.json"), pending.resolve("whole/_ladle.json"));
    Files.write(out.resolve("_ladle.json"), oldManifest);
    if (!committed) {
      Files.move(out.resolve("part-m-00001"), pending.resolve("part-m-00001"));
    }

    assertThat(load("--table orders --where id=3 --append").succeeded().err()).isEmpty();

    assertThat(catIds()).isEqualTo(committed ? List.of("1", "2", "3") : List.of("1", "3"));
    assertThat(pending).doesNotExist();
  }

  @Test
  void mergesIntoParquet() throws Exception {
    load("--table orders --as-parquetfile").succeeded();
    database.execute(
        "UPDATE orders SET city = 'Rome'; INSERT INTO orders VALUES (5, 'Bern', '2024-04-01')");

    Ladle.Run run = load(MERGE + " --as-parquetfile").succeeded();

    assertThat(run.out()).contains("1 inserted, 2 updated");
    assertThat(Duck.rows(out, "SELECT city FROM t ORDER BY id"))
        .containsExactly("Oslo", "Lima", "Rome", "Rome", "Bern");
  }

  @ParameterizedTest
  @ValueSource(strings = {MERGE, "--table orders --append"})
  void timesStoredForOneZoneAreNotJoinedByAnothers(String adding) throws Exception {
    String format = " --as-parquetfile --timestamps int96 --time-zone ";
    load("--table orders" + format + "Asia/Shanghai").succeeded();

    load(adding + format + "UTC").refused("Give --time-zone Asia/Shanghai");
    load(adding + format + "Asia/Shanghai").succeeded();
  }

  @Test
  void mergeWarnsOfTimesStoredForAnotherZone() {
    Path old = directory.resolve("old");
    String format = "--table orders --as-parquetfile --timestamps int96 --time-zone ";
    Ladle.run(
            "import", database.login(), "--target-dir", old, Output.words(format + "Asia/Shanghai"))
        .succeeded();
    load(format + "UTC").succeeded();

    Ladle.Run run =
        Ladle.run(
            "merge",
            "--new-data",
            out,
            "--onto",
            old,
            "--target-dir",
            directory.resolve("merged"),
            "--merge-key",
            "id");

    assertThat(run.succeeded().err()).contains("zone UTC", "Asia/Shanghai");
  }

  @Test
  void aMergeWarnsOfColumnsThatItNoLongerReads() {
    load("--table orders").succeeded();

    assertThat(load(MERGE + " --columns id,changed").succeeded().err()).contains("(city)", "NULL");
  }

  @Test
  void readsSqoopsTextByTheInputOptionsAndWritesByTheOthers() throws Exception {
    sqoopWrote("part-m-00000", "3\tBern\t\\N\n0\t\\N\t\\N\n");
    Map<String, String> before = Output.tree(directory);
    load(MERGE).refused("part-m-00000, line 1");
    assertThat(Output.tree(directory)).isEqualTo(before);

    load(MERGE
            + " --input-fields-terminated-by \\t --input-null-string \\\\N --input-null-non-string"
            + " \\\\N")
        .succeeded();

    assertThat(Output.names(out)).containsExactly("part-r-00000");
    assertThat(Output.lines(out)).containsExactly("0,null,null", ORDERS.get(2), ORDERS.get(3));
  }

  @Test
  void oldTextThatWouldBecomeNullStopsTheMerge() throws Exception {
    sqoopWrote("part-m-00000", "0\tnull\t\\N\n");
    Map<String, String> before = Output.tree(directory);

    load(MERGE
            + " --input-fields-terminated-by \\t --input-null-string \\\\N --input-null-non-string"
            + " \\\\N")
        .refused("would turn into NULL");

    assertThat(Output.tree(directory)).isEqualTo(before);
  }
}
