package dev.ladle.it.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.testkit.Duck;
import dev.ladle.testkit.JdbcDatabase;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.Servers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PostgresSyncIT {
  static final String TABLE =
      "CREATE TABLE t (id int PRIMARY KEY, name text, u timestamp); CREATE INDEX ON t (u); INSERT"
          + " INTO t SELECT n, 'n' || n, '2024-02-01' FROM generate_series(1, 3000) AS n;";
  private static final String CELLS = "SELECT id, name FROM t";

  @TempDir Path root;

  private Warehouse create(String script) throws Exception {
    return new Warehouse(Servers.newPostgresDatabase().execute(script), root);
  }

  @Test
  void mergesDropsDeletedRowsFollowsColumnsAndRepairs() throws Exception {
    Warehouse table = create(TABLE);
    table.sync(1).succeeded();
    table
        .database()
        .execute(
            "UPDATE t SET name = 'new', u = '2024-03-02' WHERE id < 5; DELETE FROM t WHERE id = 9;"
                + " INSERT INTO t VALUES (0, NULL, '2024-03-02 23:59:59.999999')");
    assertThat(table.sync(2, "--deletes", "drop").succeeded().err()).doesNotContain("MySQL");
    table.assertEqual(2, CELLS);
    table.database().execute("ALTER TABLE t ADD n int DEFAULT 7, ALTER id TYPE bigint");
    table.sync(3, "--deletes", "drop").succeeded();
    table.assertEqual(3, "SELECT id, name, n FROM t");
    table.database().execute("UPDATE t SET name = 'unstamped' WHERE id = 2000");
    assertThat(table.verify(3).get("different").getAsLong()).isOne();
    table.run("verify", "--repair").succeeded();
    table.assertEqual(3, CELLS);
  }

  @Test
  void appendsReplacesMasksAndKeepsHours() throws Exception {
    Warehouse table = create(TABLE + "UPDATE t SET u = '2024-03-01 13:30' WHERE id <= 2");
    table.sync(1, "--mode", "append", "--verify").succeeded();
    assertThat(Duck.rows(root.resolve("ods_t/dt=2024-03-01"), "SELECT id FROM t ORDER BY id"))
        .containsExactly("1", "2");
    Warehouse replaced = new Warehouse(table.database(), root.resolve("replaced"));
    replaced
        .run(
            "sync",
            "--mode",
            "replace",
            "--dt",
            "2024-03-01",
            "--mask",
            "name=last4",
            "--add-column",
            "twice=id * 2",
            "--verify")
        .succeeded();
    assertThat(Duck.rows(replaced.snapshot(1), "SELECT name, twice FROM t WHERE id = 1234"))
        .containsExactly("****1234|2468");
    Warehouse hourly = new Warehouse(table.database(), root.resolve("hourly"));
    hourly
        .run("sync", "--check-column", "u", "--period", "hour", "--dt", "2024-03-01T12")
        .succeeded();
    hourly
        .run("sync", "--check-column", "u", "--period", "hour", "--dt", "2024-03-01T13")
        .succeeded();
    assertThat(
            Duck.rows(
                hourly.root().resolve("ods_t/dt=2024-03-01/hr=13"), "SELECT id FROM t ORDER BY id"))
        .containsExactly("1", "2");
  }

  @Test
  void schemasServeAsShards() throws Exception {
    Warehouse table =
        create(
            "CREATE SCHEMA s1; CREATE SCHEMA s2; SET search_path = s1;"
                + TABLE
                + "SET search_path = s2;"
                + TABLE
                + "UPDATE t SET id = -id; CREATE VIEW public.t AS TABLE s1.t UNION ALL TABLE s2.t");
    table.sync(1, "--shard-databases", "s[0-9]").succeeded();
    table.database().execute("UPDATE s2.t SET name = 'new', u = '2024-03-02' WHERE id = -1");
    table.sync(2, "--shard-databases", "s[0-9]", "--verify").succeeded();
    table.assertEqual(2, CELLS);
  }

  @Test
  void aNewPartitionCostsNoReloadAndAnAttachedOneIsRead() throws Exception {
    Warehouse table =
        create(
            "CREATE TABLE t (id int PRIMARY KEY, name text, u timestamp) PARTITION BY RANGE (id);"
                + " CREATE TABLE a PARTITION OF t FOR VALUES FROM (0) TO (1000); INSERT INTO t"
                + " SELECT n, 'a', '2024-02-01' FROM generate_series(1, 900) AS n");
    table.sync(1).succeeded();
    table
        .database()
        .execute(
            "CREATE TABLE b PARTITION OF t FOR VALUES FROM (1000) TO (2000); INSERT INTO t VALUES"
                + " (1000, 'b', '2024-03-02')");
    table.sync(2).succeeded();
    assertThat(Duck.rows(root.resolve("ods_t/dt=2024-03-02"), CELLS)).containsExactly("1000|b");
    table
        .database()
        .execute(
            "CREATE TABLE c (LIKE t); INSERT INTO c VALUES (2000, 'c', '2020-01-01')",
            "ALTER TABLE t ATTACH PARTITION c FOR VALUES FROM (2000) TO (3000)");
    table.sync(3).succeeded();
    table.assertEqual(3, CELLS);
  }

  @Test
  void rowLevelSecurityNeverGivesAShortCopy() throws Exception {
    JdbcDatabase owner =
        create(
                TABLE
                    + "CREATE ROLE limited LOGIN; GRANT SELECT ON t TO limited; ALTER TABLE t"
                    + " ENABLE ROW LEVEL SECURITY; CREATE POLICY few ON t USING (id < 10); CREATE"
                    + " VIEW v WITH (security_invoker) AS TABLE t; GRANT SELECT ON v TO limited")
            .database();
    Warehouse table = new Warehouse(owner.as("limited"), root);
    table.sync(1).refused("row-level security", "BYPASSRLS");
    for (List<String> source :
        List.of(
            List.of("--table", "v"),
            List.of("--query", "SELECT * FROM t WHERE $CONDITIONS"),
            List.of("--table", "t", "--connection-manager", "GenericJdbcManager"))) {
      Ladle.run(
              "import",
              table.database().login(),
              source,
              "-m",
              1,
              "--target-dir",
              root.resolve("imported"))
          .refused("row-level security");
    }
    owner.execute("ALTER ROLE limited BYPASSRLS");
    table.sync(1).succeeded();
    table.assertEqual(1, CELLS);
  }

  @Test
  void keysThatIgnoreCaseKeepOneRow() throws Exception {
    Warehouse table =
        create(
            "CREATE EXTENSION citext; CREATE TABLE t (id citext PRIMARY KEY, name text, u"
                + " timestamp); INSERT INTO t VALUES ('ann', 'a', '2024-02-01'), ('Bob', 'b',"
                + " '2024-02-01')");
    table.sync(1).succeeded();
    table.database().execute("UPDATE t SET id = 'ANN', u = '2024-03-02' WHERE id = 'ann'");
    table.sync(2, "--deletes", "drop", "--max-deleted", "100%", "--verify").succeeded();
    table.assertEqual(2, CELLS);
  }

  @Test
  void inheritedRowsWithTheSameKeyStopTheRun() throws Exception {
    create(
            TABLE
                + "CREATE TABLE child () INHERITS (t); INSERT INTO child VALUES (1, 'again',"
                + " '2024-02-01')")
        .sync(1)
        .refused("Two rows");
  }

  @Test
  void initWritesAConfigThatRuns() throws Exception {
    JdbcDatabase database =
        create(
                TABLE
                    + "CREATE TABLE \"Small one\" (a text); INSERT INTO \"Small one\" VALUES ('x')")
            .database();
    Path config =
        Files.writeString(
            root.resolve("ladle.yaml"),
            Ladle.run("init", database.login(), "--warehouse-dir", root).succeeded().out());
    Ladle.run("sync", "--config", config, "--dt", "2024-03-01", "--verify").succeeded();
    assertThat(Ladle.run("status", "--config", config).out()).contains("Small one", "3,000");
  }
}
