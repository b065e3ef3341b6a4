package dev.ladle.it.warehouse;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What needs no Hive to be running. */
class DdlIT {
  @TempDir Path files;

  @Test
  void aRunWithoutHiveOrSparkLoadsNoneOfTheirClasses() throws Exception {
    TestDatabase database =
        TestDatabase.create()
            .execute("CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1)");
    Path snapshot = files.resolve("dwd_t/dt=2024-03-01");
    Path log = files.resolve("classes");
    for (List<?> command :
        List.of(
            List.of(
                "sync",
                database.login(),
                "--table",
                "t",
                "--warehouse-dir",
                files,
                "--dt",
                "2024-03-01"),
            List.of(
                "import",
                database.login(),
                "--table",
                "t",
                "--target-dir",
                files.resolve("imported")),
            List.of(
                "merge",
                "--new-data",
                snapshot,
                "--merge-key",
                "id",
                "--target-dir",
                files.resolve("merged")),
            List.of("ddl", snapshot))) {
      Ladle.start(Map.of("LADLE_OPTS", "-Xlog:class+load:file=" + log), command)
          .finish()
          .succeeded();
      List<String> loaded = Files.readAllLines(log);
      assertThat(loaded).anyMatch(line -> line.contains("dev.ladle.tables.manifest.Manifest"));
      assertThat(
              loaded.stream()
                  .filter(
                      Pattern.compile(
                              " (org\\.apache\\.(hadoop\\.hive|thrift|spark)|dev\\.ladle\\.spark)\\.")
                          .asPredicate()))
          .as("%s", command.get(0))
          .isEmpty();
    }
  }

  @Test
  void printsEachPartitionThatLadleWroteAndNamesTheRest() throws IOException {
    Path table = files.resolve("notes");
    publish(table.resolve("dt=1"), "id string");
    publish(table.resolve("dt=2"), "id int, `from` string");
    publish(table.resolve("dt=3"), "id int, `from` string");
    Files.createDirectory(table.resolve("dt=4"));

    Ladle.Run run = Ladle.run("ddl", table, "--hive-database", "shop").succeeded();
    assertThat(run.out())
        .contains(
            "CREATE EXTERNAL TABLE IF NOT EXISTS `shop`.`notes`",
            "`from` string",
            "PARTITIONED BY (`dt` string)",
            "(`dt`='2') LOCATION 'file:" + table + "/dt=2';",
            "`dt`='3'")
        .doesNotContain("dt=1", "dt=4");
    assertThat(run.err()).contains("dt=1 holds string", "dt=4, which Ladle did not write");
    assertThat(
            Ladle.run("ddl", table.resolve("dt=2"), "--json").json().getAsJsonArray("statements"))
        .hasSize(2);

    Ladle.run("ddl", table.resolve("dt=4")).refused("nothing that Ladle wrote");
    Ladle.run("ddl", table.resolve("absent")).refused("not a directory");
    Ladle.run("ddl", table, "--hive-table", "a;b").exited(2).misused("--hive-table");
    publish(table.resolve("ds=5"), "id int");
    Ladle.run("ddl", table).refused("one partition column");
  }

  private void publish(Path target, String schema) throws IOException {
    Path input = Files.createTempDirectory(files, "new");
    Files.writeString(input.resolve("part-0"), schema.contains(",") ? "1,a\n" : "1\n");
    Ladle.run(
            "merge",
            "--new-data",
            input,
            "--schema",
            schema,
            "--merge-key",
            "id",
            "--target-dir",
            target)
        .succeeded();
  }
}
