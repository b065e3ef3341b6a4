package dev.ladle.it.project;

import static dev.ladle.testkit.Nightly.FIRST;
import static dev.ladle.testkit.Nightly.SECOND;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.testkit.Duck;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.Nightly;
import dev.ladle.testkit.Servers;
import dev.ladle.testkit.TestDatabase;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What format version 1 stored must open, whole, for ever. Never rewrite its fixtures. */
class StoredFormatsIT {
  private static final Path FIXTURES = Ladle.HOME.resolve("it-tests/src/test/resources/formats/1");

  @TempDir Path root;

  private TestDatabase db;

  @BeforeEach
  void restoreFixturesAndChangeTheTable() throws Exception {
    PathUtils.copyDirectory(FIXTURES, root);
    db = new TestDatabase(Servers.mysql(), "format_1");
    db.server()
        .execute(
            "", "DROP DATABASE IF EXISTS format_1; CREATE DATABASE format_1 CHARACTER SET utf8mb4");
    db.execute(Files.readString(root.resolve("table.sql")))
        .execute("INSERT INTO t (id, name, u) VALUES (4, 'd', '2024-03-02 10:00')");
  }

  @Test
  void parquetWithMarks() throws Exception {
    Nightly table = new Nightly(db, root.resolve("parquet"));
    assertThat(Ladle.run("status", table.root()).succeeded().out()).contains(FIRST + " equal");
    table.sync(FIRST, "--deletes", "mark", "--force").succeeded();
    table.sync(SECOND, "--deletes", "mark", "--verify").succeeded();
    assertThat(Duck.rows(table.snapshot(SECOND), "SELECT id, name, deleted_dt FROM t ORDER BY id"))
        .containsExactly("1|李|NULL", "2|B|NULL", "3|c|2024-03-01", "4|d|NULL");
  }

  @Test
  void historyInInt96() throws Exception {
    Nightly table = new Nightly(db, root.resolve("history"));
    table.sync(SECOND, "--history", "--verify").succeeded();
    assertThat(table.names(SECOND)).containsExactly("1|李", "2|B", "2|b", "3|c", "4|d");
  }

  @Test
  void compressedText() throws Exception {
    Nightly table = new Nightly(db, root.resolve("text"));
    table.sync(SECOND, "--verify").succeeded();
    assertThat(
            Ladle.run("cat", table.snapshot(SECOND), "--format", "csv")
                .succeeded()
                .out()
                .lines()
                .skip(1))
        .extracting(line -> line.substring(0, 3))
        .containsExactly("1,李", "2,B", "3,c", "4,d");
  }

  @Test
  void aSavedJobGoesOnFromItsLastValue() throws Exception {
    Path target = root.resolve("appended");
    Ladle.run(
            "job",
            "--meta-connect",
            root.resolve("jobs"),
            "--exec",
            "new-rows",
            "--",
            "--connect",
            db.url(),
            "--target-dir",
            target)
        .succeeded();
    assertThat(target.resolve("part-m-00000")).usingCharset(UTF_8).hasContent("1,李\n2,B");
    assertThat(target.resolve("part-m-00001")).hasContent("4,d");
  }
}
