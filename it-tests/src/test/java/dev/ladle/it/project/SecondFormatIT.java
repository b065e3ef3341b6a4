package dev.ladle.it.project;

import static dev.ladle.testkit.Nightly.FIRST;
import static dev.ladle.testkit.Nightly.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonParser;
import dev.ladle.it.lake.Lake;
import dev.ladle.testkit.Duck;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.Nightly;
import dev.ladle.testkit.TestDatabase;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What format version 2 stored must open, whole, for ever. Never rewrite its fixtures. */
class SecondFormatIT {
  @TempDir Path root;
  private TestDatabase db;

  @BeforeEach
  void restoreFixturesAndChangeTheTable() throws Exception {
    db = StoredFormatsIT.restore(2, root);
  }

  private static List<String> cells(Path partition, String... columns) {
    return Ladle.run("cat", partition, "--format", "jsonl")
        .succeeded()
        .out()
        .lines()
        .map(line -> JsonParser.parseString(line).getAsJsonObject())
        .map(
            row ->
                Stream.of(columns)
                    .map(row::get)
                    .map(cell -> cell.isJsonNull() ? "NULL" : cell.getAsString())
                    .collect(Collectors.joining("|")))
        .toList();
  }

  @Test
  void orcWithMarksTakesANightAndARebuild() {
    Nightly table = new Nightly(db, root.resolve("orc"));
    List<String> expected = List.of("1|李|NULL", "2|B|NULL", "3|c|2024-03-01", "4|d|NULL");
    table.sync(SECOND, "--deletes", "mark", "--verify").succeeded();
    assertThat(cells(table.snapshot(SECOND), "id", "name", "deleted_dt")).isEqualTo(expected);
    Ladle.run(
            "rebuild",
            "--table",
            "t",
            "--warehouse-dir",
            table.root(),
            "--deletes",
            "mark",
            "--from",
            FIRST)
        .succeeded();
    assertThat(cells(table.snapshot(SECOND), "id", "name", "deleted_dt")).isEqualTo(expected);
  }

  @Test
  void avro() {
    Nightly table = new Nightly(db, root.resolve("avro"));
    table.sync(SECOND, "--verify").succeeded();
    assertThat(cells(table.snapshot(SECOND), "id", "name"))
        .containsExactly("1|李", "2|B", "3|c", "4|d");
  }

  @Test
  void aMaskGivesTheSameHashAsWhenItWasStored() throws Exception {
    db.execute("UPDATE t SET name = '李' WHERE id = 4");
    Nightly table = new Nightly(db, root.resolve("masked"));
    table
        .sync(
            SECOND,
            "--mask",
            "name=hash",
            "--mask-key-file",
            root.resolve("mask.key"),
            "--exclude-columns",
            "raw",
            "--rename-column",
            "big=huge",
            "--verify")
        .succeeded();
    assertThat(
            Duck.rows(
                table.snapshot(SECOND),
                "SELECT id, huge FROM t WHERE name = (SELECT name FROM t WHERE id = 1) ORDER BY"
                    + " id"))
        .containsExactly("1|18446744073709551615", "4|NULL");
  }

  @Test
  void anHourlyLogGoesOnFromItsLastHour() throws Exception {
    db.execute("INSERT INTO t (id, name, u) VALUES (5, 'e', '2024-03-01 11:30')");
    Nightly table = new Nightly(db, root.resolve("hours"));
    table.sync(FIRST + "T12", "--mode", "append").succeeded();
    assertThat(Nightly.names(table.increment(FIRST).resolve("hr=10"))).containsExactly("2|B");
    assertThat(Nightly.names(table.increment(FIRST).resolve("hr=11"))).containsExactly("5|e");
  }

  @Test
  void aPositionInTheBinaryLogIsReadAndAWindowMergesOntoItsSnapshot() throws Exception {
    Nightly table = new Nightly(db, root.resolve("binlog"));
    assertThat(Ladle.run("status", table.root()).succeeded().out()).contains("at binlog.000001:");
    db.execute("DELETE FROM t WHERE id = 2");
    table.sync(SECOND, "--changes=window", "--verify").succeeded();
    assertThat(table.names(SECOND)).containsExactly("1|李", "2|B", "4|d");
  }

  @Test
  void anIcebergTableWithDeletesTakesANightAndARebuild() throws Exception {
    Lake lake = StoredFormatsIT.restoreIceberg(2, root, db);
    lake.sync(2, "--verify").succeeded();
    lake.run("rebuild", "--from", FIRST).succeeded();
    assertThat(lake.rows(0, Lake.EVERY_ROW)).containsExactly("1|李", "2|b", "3|c", "5|e", "6|f");
    assertThat(lake.rows(2, Lake.EVERY_ROW))
        .containsExactly("1|李", "2|B", "3|c", "4|d", "5|e", "6|f");
  }
}
