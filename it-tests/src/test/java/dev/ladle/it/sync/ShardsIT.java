package dev.ladle.it.sync;

import static dev.ladle.testkit.Nightly.EVE;
import static dev.ladle.testkit.Nightly.FIRST;
import static dev.ladle.testkit.Nightly.SECOND;
import static dev.ladle.testkit.Nightly.THIRD;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.testkit.Duck;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.Nightly;
import dev.ladle.testkit.TestDatabase;
import dev.ladle.testkit.servers.Programs;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ShardsIT {
  private static final String QUERY =
      "SELECT regexp_replace(shard, '.*[.]', ''), id, name FROM t ORDER BY ALL";
  private static final List<String> PATTERN = List.of("--shard-tables", "t_\\d+");

  @TempDir Path root;

  private static String shard(String name, String value) {
    return "CREATE TABLE "
        + name
        + " (id INT PRIMARY KEY, name VARCHAR(9), u DATETIME, KEY (u)); INSERT INTO "
        + name
        + " VALUES (1, '"
        + value
        + "', '2024-02-01');";
  }

  @Test
  void tablesThatShareAnIdAreRowsApart() throws Exception {
    Nightly table =
        Nightly.of(root, shard("t_0", "a") + shard("t_1", "b") + shard("t_old", "no"))
            .loaded(PATTERN, Nightly.KEEP);
    table
        .execute("UPDATE t_1 SET name = 'B', u = '2024-03-01 10:00'")
        .sync(FIRST, PATTERN)
        .succeeded();
    assertThat(Duck.rows(table.snapshot(FIRST), QUERY)).containsExactly("t_0|1|a", "t_1|1|B");
    assertThat(Duck.rows(table.increment(FIRST), QUERY)).containsExactly("t_1|1|B");

    assertThat(table.execute(shard("t_2", "c")).sync(SECOND, PATTERN).succeeded().err())
        .contains("t_2");
    assertThat(Duck.rows(table.snapshot(SECOND), QUERY))
        .containsExactly("t_0|1|a", "t_1|1|B", "t_2|1|c");
    assertThat(table.execute("DROP TABLE t_0").sync(THIRD, PATTERN).succeeded().err())
        .contains("t_0 is gone");
    assertThat(table.names(THIRD)).hasSize(3);
  }

  @Test
  void severalDatabasesByPatternOrByUrlAreTheSameShards() throws Exception {
    Nightly table = Nightly.of(root, shard("t", "a"));
    TestDatabase other = TestDatabase.create().execute(shard("t", "b"));
    table.loaded("--connect", other.url(), "--shard-column", "origin");
    Nightly byPattern =
        new Nightly(table.db(), root.resolve("other"))
            .loaded(
                "--shard-databases",
                table.db().name() + "|" + other.name(),
                "--shard-column",
                "origin");

    assertThat(Duck.rows(table.snapshot(EVE), "SELECT origin, name FROM t ORDER BY name"))
        .containsExactly(table.db().name() + ".t|a", other.name() + ".t|b");
    assertThat(Duck.rows(byPattern.snapshot(EVE))).isEqualTo(Duck.rows(table.snapshot(EVE)));
  }

  @Test
  void aShardThatFailsFailsTheTable() throws Exception {
    Nightly table = Nightly.of(root, shard("t_0", "a") + shard("t_1", "b"));
    table
        .execute("UPDATE t_1 SET name = 'x,y'")
        .sync(EVE, PATTERN, "--as-textfile")
        .refused("t_1 failed", "x,y");
    table
        .sync(EVE, PATTERN, "--connect", "jdbc:mysql://127.0.0.1:" + Programs.freePort() + "/x")
        .refused("Cannot reach");
    assertThat(table.files()).isEmpty();
  }

  @Test
  void verifyMatchesColumnsByNameWhereShardsOrderThemDifferently() throws Exception {
    Nightly table =
        Nightly.of(
                root,
                shard("t_0", "a")
                    + shard("t_1", "b")
                    + "ALTER TABLE t_0 ADD city VARCHAR(9) DEFAULT 'Oslo'; ALTER TABLE t_1 ADD city"
                    + " VARCHAR(9) DEFAULT 'Rome' AFTER id")
            .loaded(PATTERN);
    table.execute("UPDATE t_1 SET name = 'quiet'");
    assertThat(verify(table, "--repair").succeeded().out()).contains("id=1 in name\n");
    assertThat(Duck.rows(table.snapshot(EVE), "SELECT name, city FROM t ORDER BY ALL"))
        .containsExactly("a|Oslo", "quiet|Rome");
  }

  @Test
  void aRepairTakesNoRowsFromShardsThatTheSnapshotNeverHad() throws Exception {
    Nightly table = Nightly.of(root, shard("t_0", "a")).loaded(PATTERN);
    Nightly elsewhere = Nightly.of(root, shard("t_0", "foreign"));
    verify(elsewhere).refused("copy of shards such as " + table.db().name() + ".t_0");
    table.execute(shard("t_1", "b"));
    assertThat(verify(table).exited(3).out()).contains("1 missing");
    verify(table, "--repair").refused("t_1 is no part of", "run sync first");
    assertThat(table.names(EVE)).containsExactly("1|a");
  }

  @Test
  void serversInDifferentZonesNeedOneNamedAndShowTimesInIt() throws Exception {
    String stamp =
        "SET time_zone = '+00:00'; ALTER TABLE t ADD at TIMESTAMP DEFAULT '2024-02-01 12:00';";
    Nightly table = Nightly.of(root, shard("t", "a") + stamp);
    String tokyo =
        TestDatabase.create().execute(shard("t", "b") + stamp).url()
            + "?sessionVariables=time_zone='%2B09:00'";
    table.sync(EVE, "--connect", tokyo).refused("different time zones", "+09:00", "--time-zone");
    table.loaded("--connect", tokyo, "--time-zone", "UTC", "--timestamps", "string", "--verify");
    assertThat(Duck.rows(table.snapshot(EVE), "SELECT DISTINCT \"at\" FROM t"))
        .containsExactly("2024-02-01 12:00:00");
  }

  @Test
  void shardsMayDifferInDisplayWidthAndCollation() throws Exception {
    Nightly table =
        Nightly.of(
                root,
                shard("t_0", "a")
                    + shard("t_1", "bob")
                    + """
                    ALTER TABLE t_0 MODIFY id TINYINT(1), MODIFY name VARCHAR(9) COLLATE utf8mb4_0900_bin, DROP PRIMARY KEY, ADD PRIMARY KEY (name);
                    ALTER TABLE t_1 MODIFY id TINYINT, DROP PRIMARY KEY, ADD PRIMARY KEY (name)
                    """)
            .loaded(PATTERN);
    table
        .execute("UPDATE t_1 SET name = 'Bob', u = '2024-03-01 10:00'")
        .sync(FIRST, PATTERN)
        .succeeded();
    assertThat(Duck.rows(table.snapshot(FIRST), QUERY)).containsExactly("t_0|1|a", "t_1|1|Bob");
  }

  private Ladle.Run verify(Nightly table, String... options) {
    return Ladle.run(
        "verify", table.db().login(), "--table", "t", "--warehouse-dir", root, List.of(options));
  }

  @Test
  void aNewShardReadsOnlyItselfAndADroppedOneFollowsDeletes() throws Exception {
    Nightly table =
        Nightly.of(root, shard("t_0", "a") + shard("t_1", "b"))
            .loaded(PATTERN, "--deletes", "drop");
    table
        .execute(shard("t_2", "c") + "DROP TABLE t_0")
        .sync(FIRST, PATTERN, "--deletes", "drop", "--verify")
        .succeeded();
    assertThat(Duck.rows(table.increment(FIRST), QUERY)).containsExactly("t_2|1|c");
    assertThat(
            Nightly.manifest(table.snapshot(FIRST))
                .getAsJsonObject("counts")
                .get("read")
                .getAsInt())
        .isOne();
    assertThat(Duck.rows(table.snapshot(FIRST), QUERY)).containsExactly("t_1|1|b", "t_2|1|c");
  }

  @Test
  void anAlterThatHasReachedSomeShardsDoesNotFailTheNight() throws Exception {
    Nightly table = Nightly.of(root, shard("t_0", "a") + shard("t_1", "b")).loaded(PATTERN);
    String alter = " ADD extra INT DEFAULT 7, MODIFY id BIGINT";
    String extras = "SELECT name, extra FROM t ORDER BY name";
    assertThat(
            table
                .execute("ALTER TABLE t_1" + alter)
                .sync(FIRST, PATTERN, "--verify")
                .succeeded()
                .err())
        .contains("[shards]");
    assertThat(Duck.rows(table.snapshot(FIRST), extras)).containsExactly("a|NULL", "b|7");
    table.execute("ALTER TABLE t_0" + alter).sync(SECOND, PATTERN, "--verify").succeeded();
    assertThat(Duck.rows(table.snapshot(SECOND), extras)).containsExactly("a|7", "b|7");
  }
}
