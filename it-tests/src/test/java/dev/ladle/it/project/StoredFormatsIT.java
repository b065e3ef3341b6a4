package dev.ladle.it.project;

import static dev.ladle.testkit.Nightly.FIRST;
import static dev.ladle.testkit.Nightly.SECOND;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.common.storage.LocalLocation;
import dev.ladle.common.storage.Storage;
import dev.ladle.it.lake.Lake;
import dev.ladle.testkit.Disk;
import dev.ladle.testkit.Duck;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.Nightly;
import dev.ladle.testkit.Servers;
import dev.ladle.testkit.TestDatabase;
import dev.ladle.testkit.servers.LocalS3;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What format version 1 stored must open, whole, for ever. Never rewrite its fixtures. */
class StoredFormatsIT {

  @TempDir Path root;

  private TestDatabase db;

  @BeforeEach
  void restoreFixturesAndChangeTheTable() throws Exception {
    db = restore(1, root);
  }

  /** Copies one version's fixtures, and makes their table with one row more. */
  static TestDatabase restore(int version, Path into) throws Exception {
    PathUtils.copyDirectory(
        Ladle.HOME.resolve("it-tests/src/test/resources/formats/" + version), into);
    String name = "format_" + version;
    Servers.mysql()
        .execute(
            "",
            "DROP DATABASE IF EXISTS %1$s; CREATE DATABASE %1$s CHARACTER SET utf8mb4"
                .formatted(name));
    return new TestDatabase(Servers.mysql(), name)
        .execute(Files.readString(into.resolve("table.sql")))
        .execute("INSERT INTO t (id, name, u) VALUES (4, 'd', '2024-03-02 10:00')");
  }

  /** An Iceberg table names its files in full, so it goes back to the path at which it was made. */
  static Lake restoreIceberg(int version, Path restored, TestDatabase db) throws IOException {
    LocalS3 s3 = Servers.s3();
    Path files = restored.resolve("iceberg");
    for (String file : Disk.files(new LocalLocation(files))) {
      s3.client()
          .putObject(
              request -> request.bucket("lake").key("format-" + version + "/" + file),
              files.resolve(file));
    }
    return new Lake(db, new Storage(Map.of()).resolve("s3://lake/format-" + version), List.of());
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
