package dev.ladle.it.erase;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonParser;
import dev.ladle.testkit.Duck;
import dev.ladle.testkit.JdbcDatabase;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.Nightly;
import dev.ladle.testkit.PyIceberg;
import dev.ladle.testkit.Servers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A mask or an exclusion that is added late reaches the earlier periods. */
class ClearValuesIT {
  private static final List<String> DAYS =
      List.of(Nightly.EVE, Nightly.FIRST, Nightly.SECOND, Nightly.THIRD);

  @TempDir Path temporary;
  private People people;
  private Nightly table;

  @BeforeEach
  void create() throws Exception {
    people = People.in(temporary);
    table =
        people
            .table()
            .execute(
                "ALTER TABLE t ADD born DATETIME(3) DEFAULT '1990-05-06 07:08:09.1', ADD card"
                    + " BIGINT DEFAULT 4111222233334444");
  }

  private List<Object> masks() throws IOException {
    return List.of(
        "--mask",
        "email=hash,born=hash,card=last4,name=null",
        "--exclude-columns",
        "phone",
        "--mask-key-file",
        people.key());
  }

  private Ladle.Run clear(Object... options) {
    return Ladle.run(
        "erase",
        "--table",
        "t",
        "--warehouse-dir",
        table.root(),
        "--clear-values",
        List.of(options));
  }

  private void assertCleared() throws Exception {
    assertThat(people.traces("@x.org", "Zoe", "555-77", "41112222", "1990-05")).isEmpty();
    people.run("status").succeeded();
    people.run("verify").succeeded();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "--deletes=drop",
        "--history",
        "--table-format=iceberg",
        "--as-textfile",
        "--as-orcfile"
      })
  void snapshotsAndIncrementsGetTheHashesThatTheSourceGives(String option) throws Exception {
    people.threeDays(option).table().sync(Nightly.THIRD, masks()).succeeded();
    people.run("status").refused("clear values", "3 periods", "--clear-values");
    List<String> before = table.files();
    assertThat(clear("--dry-run").succeeded().out())
        .contains("would mask", "email, name, phone, born, card");
    assertThat(table.files()).isEqualTo(before);
    clear().succeeded();
    for (int i = 0; i < 2; i++) {
      assertCleared();
      Set<String> cells = new HashSet<>();
      for (String day : DAYS) {
        people
            .run("cat", "--dt", day, "--format", "jsonl")
            .succeeded()
            .out()
            .lines()
            .map(line -> JsonParser.parseString(line).getAsJsonObject())
            .filter(row -> row.get("id").getAsInt() == 2)
            .forEach(
                row -> cells.add(row.get("email") + " " + row.get("born") + " " + row.get("card")));
      }
      assertThat(cells).singleElement().asString().matches("(\"\\w{64}\" ){2}\"\\*+4444\"");
      people.run("rebuild", "--from", Nightly.FIRST).succeeded();
    }
    if (option.contains("iceberg")) {
      assertThat(people.rows(Nightly.EVE, "SELECT DISTINCT card FROM t"))
          .containsExactly("****4444");
    }
    table.sync("2024-03-04", "--verify").succeeded();
  }

  @ParameterizedTest
  @ValueSource(strings = {"hive", "iceberg"})
  void everyDayOfAnAppendTableIsMasked(String format) throws Exception {
    table.execute("UPDATE t SET u = '2024-02-27' + INTERVAL id % 5 DAY");
    table.sync(Nightly.FIRST, "--mode", "append", "--table-format", format).succeeded();
    table.sync(Nightly.SECOND, masks()).succeeded();
    assertThat(people.run("status", "--json").exited(1).out())
        .contains("\"status\":\"unmasked\"", "\"clearPeriods\":4");
    clear().succeeded();
    assertCleared();
    if (format.equals("iceberg")) {
      assertThat(
              PyIceberg.rows(
                  people.root().child("ods_t"),
                  "",
                  "SELECT card, count(*), count(DISTINCT born) FROM t GROUP BY 1"))
          .containsExactly("****4444|21|1");
    }
    table.sync(Nightly.THIRD, "--verify").succeeded();
  }

  @ParameterizedTest
  @ValueSource(strings = {"hive", "iceberg"})
  void aKeyIsHashedAmongTheDeletedKeysToo(String format) throws Exception {
    people
        .threeDays("--merge-key", "email", "--table-format", format)
        .table()
        .sync(Nightly.THIRD, masks(), "--full")
        .succeeded();
    clear().succeeded();
    assertCleared();
    String before = people.run("cat", "--dt", Nightly.SECOND).succeeded().out();
    people.run("rebuild", "--from", Nightly.FIRST, "--to", Nightly.SECOND).succeeded();
    assertThat(people.run("cat", "--dt", Nightly.SECOND).out().lines())
        .containsExactlyInAnyOrderElementsOf(before.lines().toList());
  }

  @Test
  void aVersionThatALaterRunReplacedCountsToo() throws Exception {
    table.loaded("--table-format", "iceberg").sync(Nightly.EVE, masks(), "--force").succeeded();
    people.run("status").refused("1 period");
    clear().succeeded();
    assertCleared();
  }

  @Test
  void anotherToolsSnapshotIsHashedOnce() throws Exception {
    Ladle.run(
            "import",
            table.db().login(),
            "--table",
            "t",
            "--as-parquetfile",
            "--target-dir",
            table.snapshot(Nightly.EVE))
        .succeeded();
    Files.delete(table.snapshot(Nightly.EVE).resolve("_ladle.json"));
    table.sync(Nightly.FIRST, "--mask", "email=hash", "--mask-key-file", people.key()).succeeded();
    people.run("status").refused("1 period");
    clear().succeeded();
    people.run("rebuild", "--from", Nightly.FIRST).succeeded();
    assertThat(people.traces("@x.org")).isEmpty();
    people.run("verify").succeeded();
  }

  @Test
  void aMaskThatNoNightHasTakenOverIsNotPassedOver() throws Exception {
    table.loaded();
    Path config =
        Files.writeString(
            temporary.resolve("c.yaml"),
            "warehouse-dir: %s\nmask: {name: 'null'}\ntables: [t]\n".formatted(table.root()));
    Ladle.run("erase", "--config", config, "--clear-values").refused("name", "sync --force");
  }

  @Test
  void aRepairByTheConfigFileKeepsTheMasks() throws Exception {
    Path config =
        Files.writeString(
            temporary.resolve("c.yaml"),
            "connect: %s\nusername: root\nwarehouse-dir: %s\nmode: replace\nmask: {name: 'null'}\ntables: [t]\n"
                .formatted(table.db().url(), table.root()));
    Ladle.run("sync", "--config", config).succeeded();
    table.execute("UPDATE t SET n = 1");
    assertThat(Ladle.run("verify", "--config", config, "--repair").succeeded().out())
        .contains("repaired");
    assertThat(people.traces("Zoe")).isEmpty();
  }

  @Test
  void postgresTimesAreHashedAlike() throws Exception {
    JdbcDatabase postgres = Servers.newPostgresDatabase();
    postgres.execute(
        "CREATE TABLE t (id int PRIMARY KEY, a timestamp, b timestamptz(3), c date, d numeric(6,"
            + " 2)); INSERT INTO t VALUES (1, '1990-05-06 07:08:09.1', '1990-05-06 07:08:09+02',"
            + " '1990-05-06', 1.5)");
    List<Object> sync =
        List.of(
            "sync",
            postgres.login(),
            "--table",
            "t",
            "--warehouse-dir",
            table.root(),
            "--time-zone",
            "Asia/Shanghai",
            "--dt");
    Ladle.run(sync, Nightly.EVE).succeeded();
    Ladle.run(
            sync,
            Nightly.FIRST,
            "--mask",
            "a=hash,b=hash,c=hash,d=hash",
            "--mask-key-file",
            people.key())
        .succeeded();
    clear().succeeded();
    assertThat(Duck.rows(table.snapshot(Nightly.EVE)))
        .isEqualTo(Duck.rows(table.snapshot(Nightly.FIRST)));
  }
}
