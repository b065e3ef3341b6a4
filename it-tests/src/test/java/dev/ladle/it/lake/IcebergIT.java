package dev.ladle.it.lake;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import dev.ladle.common.storage.Location;
import dev.ladle.testkit.Disk;
import dev.ladle.testkit.Duck;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.PyIceberg;
import dev.ladle.testkit.Servers;
import dev.ladle.testkit.servers.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Nights into an Iceberg table, read back by PyIceberg. */
class IcebergIT {
  @TempDir Path temporary;

  private Lake lake(int rows) throws IOException, SQLException {
    return Lake.of(Disk.LOCAL.newDirectory(temporary), rows);
  }

  @ParameterizedTest
  @EnumSource(Disk.class)
  void aNightWritesOnlyWhatChangedAndEachDayStaysReadable(Disk disk) throws Exception {
    Lake lake = Lake.of(disk.newDirectory(temporary), 1000).load();
    List<String> first = lake.db().rows(Lake.EVERY_ROW);
    List<String> files = lake.dataFiles();
    lake.rename(1, "id % 100 = 0")
        .db()
        .execute(
            "INSERT INTO t VALUES (1001, 'new', '2024-03-01'); DELETE FROM t WHERE id = 7; UPDATE t"
                + " SET u = '2024-03-01' WHERE id = 8");
    lake.sync(1, "--deletes", "drop", "--verify").succeeded();
    lake.assertEqual(1);
    assertThat(lake.rows(0, Lake.EVERY_ROW)).isEqualTo(first);
    assertThat(PyIceberg.rows(lake.table(), "", Lake.EVERY_ROW))
        .isEqualTo(lake.db().rows(Lake.EVERY_ROW));
    assertThat(lake.dataFiles()).containsAll(files).hasSize(3);
    assertThat(
            List.of(
                lake.summary(1, "added-records"),
                lake.summary(1, "added-position-deletes"),
                lake.summary(1, "total-equality-deletes"),
                lake.summary(1, "ladle.complete-until")))
        .containsExactly("12", "12", "0", "2024-03-02T00:00Z");
    assertThat(lake.metadata().get("format-version").getAsInt()).isEqualTo(2);
    assertThat(lake.metadata().getAsJsonArray("snapshots")).hasSize(2);
    assertThat(Disk.names(lake.table()))
        .containsExactly(".ladle-notes", ".ladle-settings.json", "data", "metadata");
  }

  @Test
  void aReadOfTheWholeTableWritesOnlyTheRowsThatDiffer() throws Exception {
    Lake lake = lake(1000).load();
    lake.db().execute("UPDATE t SET name = 'quiet' WHERE id = 5");
    Ladle.Run run = lake.sync(1, "--full").succeeded();
    assertThat(run.out()).contains("0 inserted, 1 updated, 999 unchanged");
    assertThat(lake.summary(1, "added-records")).isEqualTo("1");
    lake.assertEqual(1);
  }

  @Test
  void aTableOfSeveralRowGroupsIsMergedAndVerified() throws Exception {
    Lake lake = lake(300_000).load();
    for (int day = 1; day <= 2; day++) {
      lake.rename(day, "id % 1000 <= " + day + " AND id > 140000")
          .db()
          .execute("DELETE FROM t WHERE id % 70001 = " + day);
      lake.sync(day, "--deletes", "drop", "--verify").succeeded();
    }
    lake.assertEqual(2);
  }

  @Test
  void statisticsAndTheSortOrderLetAReaderSkipFiles() throws Exception {
    Lake lake = lake(1000).load().rename(1, "id > 990");
    lake.sync(1).succeeded();
    PyIceberg.Scan scan = PyIceberg.scan(lake.table(), "", "id < 10");
    Programs.delete(scan.rows());
    assertThat(scan.files()).isEqualTo(1);
    assertThat(lake.summary(1, "total-data-files")).isEqualTo("2");
    assertThat(lake.metadata().get("sort-orders").toString())
        .contains("\"source-id\":1,\"direction\":\"asc\"");
    assertThat(
            Duck.query(
                "SELECT DISTINCT field_id FROM parquet_schema('"
                    + lake.table()
                    + "/data/*-00000.parquet') WHERE name = 'name'"))
        .containsExactly("2");
  }

  @Test
  void deletedRowsAndSmallFilesAreCompactedByTheSameRun() throws Exception {
    Lake lake = lake(1000).load();
    for (int day = 1; day <= 3; day++) {
      lake.rename(day, "id % 10 = " + day).sync(day).succeeded();
    }
    assertThat(
            List.of(
                lake.summary(2, "total-position-deletes"),
                lake.summary(3, "total-position-deletes"),
                lake.summary(3, "total-records")))
        .containsExactly("200", "0", "1000");
    for (int day = 4; day <= 14; day++) {
      lake.rename(day, "id = " + day).sync(day).succeeded();
    }
    assertThat(List.of(lake.summary(12, "total-data-files"), lake.summary(13, "total-data-files")))
        .containsExactly("10", "2");
    lake.assertEqual(14);
  }

  @Test
  void retentionRemovesTagsSnapshotsAndTheFilesThatOnlyThoseHad() throws Exception {
    Lake lake = lake(100).load();
    for (int day = 1; day <= 4; day++) {
      lake.rename(day, "TRUE").sync(day, "--keep-snapshots", 2).succeeded();
    }
    assertThat(lake.metadata().getAsJsonObject("refs").keySet())
        .containsExactlyInAnyOrder("main", "ladle-head", Lake.day(3), Lake.day(4));
    assertThat(lake.metadata().getAsJsonArray("snapshots")).hasSize(2);
    assertThat(lake.dataFiles()).hasSize(2);
    assertThat(lake.rows(3, "SELECT DISTINCT name FROM t")).containsExactly("day3");
    lake.assertEqual(4);
  }

  @Test
  void columnsKeepTheirIdsAsTheyAreAddedWidenedRenamedAndExcluded() throws Exception {
    Lake lake = lake(3).load();
    lake.db().execute("ALTER TABLE t ADD n SMALLINT DEFAULT 4, MODIFY id BIGINT");
    lake.sync(1).succeeded();
    lake.sync(2, "--rename-column", "name=title").succeeded();
    assertThat(columns(lake))
        .containsExactly("1 id long", "2 title string", "3 u timestamp", "4 n int");
    lake.sync(3, "--exclude-columns", "name", "--rename-column", "name=title", "--mask", "n=last4")
        .succeeded();
    assertThat(columns(lake)).containsExactly("1 id long", "3 u timestamp", "5 n string");
    assertThat(lake.rows(0, "SELECT * EXCLUDE u FROM t WHERE id = 1")).containsExactly("1|n1");
    assertThat(lake.rows(2, "SELECT id, title, n FROM t WHERE id = 1")).containsExactly("1|n1|4");
  }

  private static List<String> columns(Lake lake) throws IOException {
    JsonObject table = lake.metadata();
    return table.getAsJsonArray("schemas").asList().stream()
        .map(JsonElement::getAsJsonObject)
        .filter(schema -> schema.get("schema-id").equals(table.get("current-schema-id")))
        .flatMap(schema -> schema.getAsJsonArray("fields").asList().stream())
        .map(JsonElement::getAsJsonObject)
        .map(
            field ->
                field.get("id")
                    + " "
                    + field.get("name").getAsString()
                    + " "
                    + field.get("type").getAsString())
        .toList();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "--timestamps=int64",
        "--timestamps=int96",
        "--as-orcfile",
        "--as-textfile",
        "--as-avrodatafile"
      })
  void aSnapshotInDirectoriesIsTakenOverWithoutReadingTheSourceAgain(String format)
      throws Exception {
    Lake lake = lake(100);
    lake.db().execute("ALTER TABLE t ADD made TIMESTAMP NULL DEFAULT '2020-02-03 04:05:06'");
    lake.sync(0, format, "--time-zone", "UTC").succeeded();
    Location directory = lake.table().child("dt=" + Lake.day(0));
    List<Location.Entry> before = directory.list();
    assertThat(
            lake.rename(1, "id = 1")
                .sync(1, "--table-format", "iceberg", "--verify")
                .succeeded()
                .out())
        .contains("read 1 row ");
    lake.assertEqual(1);
    assertThat(lake.metadata().getAsJsonObject("refs").has(Lake.day(0)))
        .isEqualTo(format.startsWith("--timestamps"));
    lake.rename(2, "TRUE").sync(2, "--keep-snapshots", 1, "--verify").succeeded();
    assertThat(lake.rows(2, "SELECT DISTINCT made::TIMESTAMP::VARCHAR FROM t"))
        .containsExactly("2020-02-03 04:05:06");
    assertThat(lake.table().child("_directories").child(directory.name()).list()).isEqualTo(before);
  }

  @Test
  void anotherToolsSnapshotIsTakenOver() throws Exception {
    Lake lake = lake(2);
    Location directory = lake.table().child("dt=" + Lake.day(0));
    directory.makeDirectories();
    directory
        .child("part-m-00000")
        .writeText("1,n1,2024-02-01 00:00:00\n2,n2,2024-02-01 00:00:00\n");
    lake.rename(1, "id = 1")
        .sync(1, "--table-format", "iceberg", "--schema", "id int, name string, u timestamp")
        .succeeded();
    lake.assertEqual(1);
  }

  @Test
  void aLogIsPartitionedByDayAndTakesOverEveryDirectory() throws Exception {
    Lake lake = lake(1);
    Location log = lake.root().child("ods_t");
    String everyRow = "SELECT id, dt FROM t ORDER BY id";
    lake.db()
        .execute(
            "INSERT INTO t VALUES (2, 'a', '2024-02-29'), (3, 'b', '2024-03-01'), (4, 'c',"
                + " '2024-03-02')");
    lake.sync(0, "--mode", "append").succeeded();
    lake.sync(1, "--mode", "append").succeeded();
    lake.sync(2, "--mode", "append", "--table-format", "iceberg").succeeded();
    lake.db().execute("INSERT INTO t VALUES (5, 'late', '2024-03-01')");
    lake.run(
            "rebuild",
            "--mode",
            "append",
            "--check-column",
            "u",
            "--from",
            Lake.day(1),
            "--to",
            Lake.day(1))
        .succeeded();
    assertThat(PyIceberg.rows(log, "", everyRow))
        .containsExactly(
            "1|2024-02-01", "2|2024-02-29", "3|2024-03-01", "4|2024-03-02", "5|2024-03-01");
    lake.run("verify").succeeded();
    lake.db()
        .execute(
            "ALTER TABLE t DROP name, ADD name INT DEFAULT 9; INSERT INTO t (id, u) VALUES (6,"
                + " '2024-03-03')");
    assertThat(lake.sync(3, "--mode", "append", "--keep-increments", 2, "--full").succeeded().err())
        .contains("name_2");
    assertThat(PyIceberg.rows(log, "", "SELECT id, name, name_2 FROM t ORDER BY id"))
        .containsExactly("4|NULL|c", "6|9|NULL");
    Ladle.run("cat", log).refused("is an append table", "ods_t@2024-03-03");
  }

  @Test
  void anEditOfALogReachesEveryTag() throws Exception {
    Lake lake = lake(1);
    Location log = lake.table().parent().child("ods_t");
    lake.db()
        .execute(
            "INSERT INTO t VALUES (2, 'a', '2024-02-29'), (3, 'b', '2024-03-01'), (4, 'c',"
                + " '2024-03-02')");
    lake.sync(2, "--mode", "append", "--table-format", "iceberg").succeeded();
    Ladle.run("delete", log, "--all-partitions", "--where", "id IN (2, 3)").succeeded();
    assertThat(PyIceberg.rows(log, Lake.day(2), "SELECT id FROM t ORDER BY id"))
        .containsExactly("1", "4");
    assertThat(PyIceberg.rows(log, Lake.day(1), "SELECT id FROM t")).containsExactly("1");
    lake.sync(3, "--mode", "append").succeeded();
  }

  @Test
  void theOtherCommandsReadAndRepairIt() throws Exception {
    Lake lake = lake(100).load().rename(1, "id <= 2");
    lake.sync(1).succeeded();
    lake.rename(2, "id = 3").sync(2).succeeded();
    String first = lake.table() + "@" + Lake.day(0);
    assertThat(
            Ladle.run("cat", lake.table(), "--where", "id = 3", "--format", "csv")
                .succeeded()
                .out())
        .contains("3,day2")
        .doesNotContain("n3");
    assertThat(
            Ladle.run(
                    "cat",
                    "--table",
                    "t",
                    "--warehouse-dir",
                    lake.root(),
                    "--dt",
                    Lake.day(1),
                    "--where",
                    "id = 3")
                .succeeded()
                .out())
        .contains("n3");
    assertThat(Ladle.run("diff", first, lake.table()).exited(3).out())
        .contains("by id: 0 added, 0 removed, 3 changed");
    lake.db().execute("CREATE TABLE back LIKE t");
    Ladle.run("export", lake.db().login(), "--table", "back", "--export-dir", lake.table())
        .succeeded();
    assertThat(lake.db().rows("SELECT * FROM back ORDER BY id"))
        .isEqualTo(lake.db().rows("SELECT * FROM t ORDER BY id"));
    Ladle.run(
            "merge",
            "--onto",
            first,
            "--new-data",
            lake.table(),
            "--merge-key",
            "id",
            "--target-dir",
            temporary.resolve("out"))
        .succeeded();
    assertThat(Duck.rows(temporary.resolve("out"), Lake.EVERY_ROW))
        .isEqualTo(lake.db().rows(Lake.EVERY_ROW));
    lake.run("rebuild", "--from", Lake.day(1), "--to", Lake.day(1)).succeeded();
    assertThat(lake.rows(1, "SELECT name FROM t WHERE id <= 3 ORDER BY id"))
        .containsExactly("day1", "day1", "n3");
    assertThat(PyIceberg.rows(lake.table(), "", Lake.EVERY_ROW))
        .isEqualTo(lake.db().rows(Lake.EVERY_ROW));
    lake.run("rebuild", "--from", Lake.day(1)).succeeded();
    lake.db().execute("UPDATE t SET name = 'quiet' WHERE id = 50");
    lake.run("verify").exited(3);
    lake.run("verify", "--repair").succeeded();
    lake.assertEqual(2);
    assertThat(Ladle.run("status", lake.root(), "--json").succeeded().out())
        .contains(Lake.day(2), "\"equal\":true");
  }

  @Test
  void aGateKeepsTheNightFromBeingCommitted() throws Exception {
    Lake lake = lake(100).load().rename(1, "id <= 10");
    List<String> files = lake.dataFiles();
    lake.sync(1, "--max-changed", 5).exited(3);
    lake.sync(1, "--assert", "name <> 'day1'").exited(3);
    assertThat(lake.dataFiles()).isEqualTo(files);
    lake.sync(1, "--verify-first").succeeded();
    lake.assertEqual(1);
  }

  @Test
  void whatCouldDamageTheTableOrDoNothingIsRefused() throws Exception {
    Lake lake = lake(3);
    lake.sync(0, "--table-format", "iceberg", "--as-orcfile").misused("Parquet only");
    assertThat(Disk.files(lake.root())).isEmpty();
    lake.load();
    List<String> files = lake.dataFiles();
    lake.sync(1, "--table-format", "hive").refused("is an Iceberg table");
    lake.sync(1, "--iceberg-table", "a.b").misused("only with --iceberg-rest");
    lake.run("sync", "--mode", "replace", "--success-marker", "closed").misused("no meaning");

    Ladle.run("delete", lake.table().child("data"), "--where", "TRUE")
        .refused("belongs to an Iceberg table");
    Ladle.run(
            "import",
            lake.db().login(),
            "--table",
            "t",
            "--target-dir",
            lake.table(),
            "--delete-target-dir")
        .refused("belongs to an Iceberg table");
    Ladle.run("ddl", lake.table()).refused("is an Iceberg table");
    Ladle.run("cat", lake.table() + "@2020-01-01").refused("no period 2020-01-01");
    assertThat(lake.dataFiles()).isEqualTo(files);
    lake.root().renameTo(lake.root().parent().child("moved"));
    new Lake(lake.db(), lake.root().parent().child("moved"), List.of())
        .sync(1)
        .refused("was made at", "move the table back");
  }

  @Test
  void aMissingFileIsAnErrorAndNotFewerRows() throws Exception {
    Lake lake = lake(100).load().rename(1, "id = 1");
    lake.sync(1).succeeded();
    lake.table().child("data").child(lake.dataFiles().get(0)).delete();
    lake.sync(2).refused("is missing");
  }

  @Test
  void aRestCatalogKeepsItAndTheDirectoryAloneOnlyReadsIt() throws Exception {
    Location root = Disk.S3.newDirectory(temporary);
    Lake lake = Lake.of(root, 100, "--iceberg-rest", Servers.s3().catalog()).load();
    for (int day = 1; day <= 2; day++) {
      lake.rename(day, "id = " + day).sync(day, "--verify", "--keep-snapshots", 2).succeeded();
    }
    lake.assertEqual(2);
    lake.run("verify").succeeded();
    assertThat(Ladle.run("cat", lake.table(), "--where", "id = 2").succeeded().out())
        .contains("day2");
    new Lake(lake.db(), root, List.of())
        .sync(3, "--unset=iceberg-rest")
        .refused("in a REST catalog", "--iceberg-rest");
    lake.sync(3, "--iceberg-table", "other.name").refused("holds an Iceberg table already");
    new Lake(lake.db(), root.child("other"), lake.options())
        .sync(3)
        .refused("is the copy at", "--iceberg-table");
    Path secrets =
        Files.writeString(
            temporary.resolve("rest.properties"),
            "token=marker-Token\nrest.client.max-retries=1\n");
    assertThat(
            new Lake(
                    lake.db(),
                    root,
                    List.of(
                        "--iceberg-rest",
                        "http://127.0.0.1:" + Programs.freePort(),
                        "--iceberg-properties",
                        secrets))
                .sync(3)
                .refused("failed to describe")
                .err())
        .doesNotContain("marker-Token");
  }

  @Test
  void aPlainNightLoadsNeitherIcebergNorS3() throws Exception {
    Lake lake = lake(3);
    lake.sync(0).succeeded();
    Path classes = temporary.resolve("classes");
    Ladle.start(
            Map.of("LADLE_OPTS", "-Xlog:class+load:file=" + classes),
            "sync",
            lake.db().login(),
            "--table",
            "t",
            "--check-column",
            "u",
            "--warehouse-dir",
            lake.root(),
            "--dt",
            Lake.day(1))
        .finish()
        .succeeded();
    assertThat(Files.readAllLines(classes))
        .anyMatch(line -> line.contains(" dev.ladle.merger.merge.Merger "))
        .noneMatch(line -> line.matches(".*] (org\\.apache\\.iceberg|software\\.amazon)\\..*"));
  }

  @Test
  void directoriesThatCannotBeTakenOverYetAreLeftAlone() throws Exception {
    Lake lake = lake(3);
    lake.sync(0, "--as-orcfile").succeeded();
    lake.sync(1).succeeded();
    lake.sync(1, "--table-format", "iceberg", "--keep-snapshots", 1).succeeded();
    lake.run("rebuild", "--table-format", "iceberg", "--from", Lake.day(1))
        .refused("not an Iceberg table yet");
    assertThat(Disk.names(lake.table()))
        .contains("dt=" + Lake.day(0), "dt=" + Lake.day(1))
        .doesNotContain("metadata");
    Lake log = lake(3);
    log.sync(0, "--mode", "append", "--as-orcfile").succeeded();
    log.sync(1, "--mode", "append", "--table-format", "iceberg").refused("would lack its rows");
  }

  @Test
  void aLogsColumnsKeepTheirValuesUnderRenamesThatOverlap() throws Exception {
    Lake lake = lake(1);
    lake.db()
        .execute(
            "ALTER TABLE t ADD dt VARCHAR(9); INSERT INTO t VALUES (2, 'a', '2024-02-29', 'x'), (3,"
                + " 'b', '2024-03-01', 'y')");
    List<String> options =
        List.of(
            "--mode",
            "append",
            "--table-format",
            "iceberg",
            "--rename-column",
            "name=title",
            "--rename-column",
            "dt=name");
    lake.sync(1, options).succeeded();
    assertThat(
            lake.run(
                    "rebuild",
                    options,
                    "--check-column",
                    "u",
                    "--from",
                    Lake.day(0),
                    "--to",
                    Lake.day(0))
                .succeeded()
                .err())
        .doesNotContain("cannot change");
    assertThat(
            PyIceberg.rows(lake.root().child("ods_t"), "", "SELECT * EXCLUDE u FROM t ORDER BY id"))
        .containsExactly("1|n1|NULL|2024-02-01", "2|a|x|2024-02-29", "3|b|y|2024-03-01");
  }

  @Test
  void aRenamedNewColumnLeavesLadlesMarksWhereTheyAre() throws Exception {
    Lake lake = lake(20).load("--deletes", "mark");
    lake.db().execute("DELETE FROM t WHERE id = 1");
    lake.sync(1, "--deletes", "mark").succeeded();
    lake.db().execute("ALTER TABLE t ADD deleted_dt VARCHAR(10)");
    lake.sync(2, "--deletes", "mark", "--rename-column", "deleted_dt=own").succeeded();
    assertThat(lake.rows(2, "SELECT deleted_dt, own FROM t WHERE id = 1"))
        .containsExactly(Lake.day(1) + "|NULL");
  }
}
