package dev.ladle.it.files;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.Nightly;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class OrcIT {
  @TempDir Path root;

  /** Writes one row as Hive 1 did: without names, and in the hybrid calendar if asked. */
  private Path written(org.apache.orc.CompressionKind codec, boolean proleptic) throws IOException {
    Path file = root.resolve(codec + "-" + proleptic + ".orc");
    var schema = org.apache.orc.TypeDescription.fromString("struct<_col0:int,_col1:date>");
    var settings = new org.apache.hadoop.conf.Configuration(false);
    try (var writer =
        org.apache.orc.OrcFile.createWriter(
            new org.apache.hadoop.fs.Path(file.toUri()),
            org.apache.orc.OrcFile.writerOptions(settings)
                .setSchema(schema)
                .compress(codec)
                .setProlepticGregorian(proleptic)
                .fileSystem(org.apache.hadoop.fs.FileSystem.getLocal(settings).getRaw()))) {
      var batch = schema.createRowBatch();
      ((org.apache.orc.storage.ql.exec.vector.LongColumnVector) batch.cols[0]).vector[0] = 7;
      var days = (org.apache.orc.storage.ql.exec.vector.DateColumnVector) batch.cols[1];
      days.setUsingProlepticCalendar(true);
      days.vector[0] = LocalDate.of(1200, 1, 1).toEpochDay();
      batch.size = 1;
      writer.addRowBatch(batch);
    }
    return file;
  }

  @ParameterizedTest
  @EnumSource(names = {"NONE", "ZLIB", "SNAPPY", "LZO", "LZ4", "ZSTD"})
  void readsEveryCodecAndBothCalendarsWithoutNames(org.apache.orc.CompressionKind codec)
      throws IOException {
    for (boolean proleptic : List.of(true, false)) {
      assertThat(
              Ladle.run(
                      "cat",
                      written(codec, proleptic),
                      "--schema",
                      "id int, born date",
                      "--format",
                      "csv")
                  .succeeded()
                  .out())
          .isEqualTo("id,born\n7,1200-01-01\n");
    }
  }

  private static List<String> shown(Path partition) {
    return Ladle.run("cat", partition, "--format", "csv")
        .succeeded()
        .out()
        .lines()
        .skip(1)
        .toList();
  }

  @ParameterizedTest
  @ValueSource(strings = {"--as-orcfile", "--as-avrodatafile"})
  void everyCommandWorksOnIt(String format) throws Exception {
    Nightly table =
        Nightly.ofThreeRows(root)
            .loaded(format)
            .execute(
                "UPDATE t SET name = 'B', u = '2024-03-01 10:00' WHERE id = 2; DELETE FROM t WHERE"
                    + " id = 3; CREATE TABLE back LIKE t");
    table.sync(Nightly.FIRST, "--deletes", "drop", "--verify").succeeded();
    Path snapshot = table.snapshot(Nightly.FIRST);
    assertThat(shown(snapshot))
        .containsExactly("1,a,2024-02-01 00:00:00", "2,B,2024-03-01 10:00:00");
    Ladle.run("update", snapshot, "--set", "name = 'x'", "--where", "id = 1").succeeded();
    Ladle.run("delete", snapshot, "--where", "id = 2").succeeded();
    List<Object> verify =
        List.of("verify", table.db().login(), "--table", "t", "--warehouse-dir", root);
    Ladle.run(verify).exited(3);
    Ladle.run(verify, "--repair").succeeded();
    Ladle.run("export", table.db().login(), "--table", "back", "--export-dir", snapshot)
        .succeeded();
    assertThat(table.db().rows("SELECT * FROM back")).isEqualTo(table.db().rows("SELECT * FROM t"));
  }

  @Test
  void aSnapshotChangesItsFormatAndKeepsItsRows() throws Exception {
    Nightly table =
        Nightly.of(
                root,
                "CREATE TABLE t (id INT PRIMARY KEY, u TIMESTAMP); INSERT INTO t VALUES (1,"
                    + " '2024-02-01'), (2, '2024-02-02')")
            .loaded("--time-zone", "Asia/Tokyo", Nightly.KEEP)
            .execute("DELETE FROM t WHERE id = 1");
    table.sync(Nightly.FIRST, "--as-orcfile").refused("--full");
    table.sync(Nightly.FIRST, "--as-orcfile", "--full", "--verify").succeeded();
    assertThat(shown(table.snapshot(Nightly.FIRST)))
        .containsExactly("1,2024-02-01 09:00:00", "2,2024-02-02 09:00:00");
  }

  @Test
  void theDirectoryOfATransactionalTableIsRefusedByName() throws IOException {
    Files.createDirectories(root.resolve("delta_0000001_0000001_0000"));
    Ladle.run("cat", root).refused("transactional", "CREATE EXTERNAL TABLE");
  }

  @Test
  void oldDatesSurvive() throws Exception {
    Nightly table =
        Nightly.of(
                root,
                "CREATE TABLE t (id INT PRIMARY KEY, d DATE, u DATETIME(6)); INSERT INTO t VALUES"
                    + " (1, '1000-01-01', '1500-03-01 01:02:03.000004'), (2, '0001-01-01',"
                    + " '1582-10-04 23:59:59')")
            .loaded("--as-orcfile", "--verify");
    assertThat(shown(table.snapshot(Nightly.EVE)))
        .containsExactly(
            "1,1000-01-01,1500-03-01 01:02:03.000004", "2,0001-01-01,1582-10-04 23:59:59");
  }
}
