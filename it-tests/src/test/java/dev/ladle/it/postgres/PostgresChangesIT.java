package dev.ladle.it.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.testkit.Duck;
import dev.ladle.testkit.JdbcDatabase;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.Servers;
import dev.ladle.testkit.servers.LocalPgBouncer;
import dev.ladle.testkit.servers.LocalPostgres;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Changes that move no stamp, and that PostgreSQL's catalog shows. */
class PostgresChangesIT {
  private static final String TABLE = "CREATE TABLE t (id int PRIMARY KEY, name text, u timestamp)";
  private static final String CELLS = "SELECT id, name FROM t";
  @TempDir Path root;

  private Warehouse loaded(String script, Object... options) throws Exception {
    Warehouse table = new Warehouse(Servers.newPostgresDatabase().execute(script), root);
    table.sync(1, options).succeeded();
    return table;
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "TRUNCATE c; INSERT INTO c VALUES (2, 'refilled', '2024-01-01')",
        "CREATE TABLE n (LIKE t); INSERT INTO n VALUES (3, 'attached', '2024-01-01'); ALTER TABLE n"
            + " INHERIT c",
        "ALTER TABLE c NO INHERIT t; UPDATE c SET name = 'away'; ALTER TABLE c INHERIT t"
      })
  void aChildThatIsRefilledOrAttachedIsRead(String change) throws Exception {
    Warehouse table =
        loaded(
            TABLE
                + "; CREATE TABLE c () INHERITS (t); INSERT INTO t VALUES (1, 'a', '2024-01-01');"
                + " INSERT INTO c VALUES (2, 'b', '2024-01-01')",
            "--deletes",
            "keep");
    table.database().execute(change);
    table.sync(2).succeeded();
    table.assertEqual(2, CELLS);
    assertThat(table.sync(3).succeeded().out()).doesNotContain("whole table");
  }

  @Test
  void aPartitionThatIsMadeFilledAndAttachedAtOnceIsRead() throws Exception {
    Warehouse table = loaded(TABLE + " PARTITION BY RANGE (id)", "--deletes", "keep");
    table
        .database()
        .execute(
            "BEGIN; CREATE TABLE p (LIKE t); INSERT INTO p VALUES (1, 'a', '2024-01-01'); ALTER"
                + " TABLE t ATTACH PARTITION p DEFAULT; COMMIT");
    table.sync(2).succeeded();
    table.assertEqual(2, CELLS);
  }

  @Test
  void aChildThatRepeatsAKeyStopsTheRunAndInitListsOnlyItsParent() throws Exception {
    Warehouse table =
        loaded(
            "CREATE SCHEMA billing; CREATE TABLE billing.t (id int PRIMARY KEY); CREATE TABLE"
                + " billing.c () INHERITS (billing.t); "
                + TABLE
                + "; CREATE TABLE c () INHERITS (t); INSERT INTO t VALUES (1, 'a', '2024-01-01')");
    table.database().execute("INSERT INTO c VALUES (1, 'other', '2024-03-02 10:00')");
    table.sync(2).refused("share a key");
    Path file = root.resolve("nightly.yaml");
    Ladle.run(
            "init",
            table.database().login(),
            "--source-schema",
            "billing",
            "--warehouse-dir",
            root.resolve("w"),
            "--output",
            file)
        .succeeded();
    assertThat(Ladle.run("sync", "--config", file).succeeded().out())
        .contains("1 table: 1 succeeded");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '"',
      value = {
        "outer_type # ROW(ARRAY[ROW('old', 1)::inner_type]) # ALTER TYPE mood RENAME VALUE 'old' TO"
            + " 'new'",
        "moods # '[old,old]' # ALTER TYPE mood RENAME VALUE 'old' TO 'new'",
        "inner_type # ROW('old', 1) # ALTER TYPE inner_type DROP ATTRIBUTE n"
      })
  void aTypeIsFollowedToAnyDepth(String type, String value, String change) throws Exception {
    Warehouse table =
        loaded(
            "CREATE TYPE mood AS ENUM ('old'); CREATE DOMAIN sure AS mood; CREATE TYPE inner_type"
                + " AS (m sure, n int); CREATE TYPE outer_type AS (parts inner_type[]); CREATE TYPE"
                + " moods AS RANGE (subtype = mood); "
                + TABLE.replace("text", type)
                + "; INSERT INTO t VALUES (1, "
                + value
                + ", '2024-01-01')");
    table.database().execute(change);
    table.sync(2).succeeded();
    table.assertEqual(2, CELLS);
  }

  @ParameterizedTest
  @CsvSource({
    "numeric, 1.0, 1.00, keep",
    "numeric, 1.0, 1.00, drop",
    "interval, 1 day, 24:00:00, mark",
    "jsonb, [1.0], [1.00], keep"
  })
  void aKeyThatIsSpelledAnewStaysOneRow(String type, String before, String after, String deletes)
      throws Exception {
    Warehouse table =
        loaded(
            TABLE.replace("int", type)
                + "; INSERT INTO t VALUES ('"
                + before
                + "', 'a', '2024-01-01')",
            "--deletes",
            deletes);
    table.database().execute("UPDATE t SET id = '" + after + "', u = '2024-03-02 10:00'");
    table.sync(2, "--verify").succeeded();
    table.assertEqual(2, CELLS);
  }

  @Test
  void aColumnWhoseNotNullIsNotValidIsSplitWithItsNulls() throws Exception {
    JdbcDatabase database =
        Servers.newPostgresDatabase()
            .execute(
                "CREATE TABLE t AS SELECT CASE WHEN i % 10 > 0 THEN i END AS n FROM"
                    + " generate_series(1, 1000) i; ALTER TABLE t ADD NOT NULL n NOT VALID; ANALYZE"
                    + " t");
    Ladle.run(
            "import",
            database.login(),
            "--table",
            "t",
            "--split-by",
            "n",
            "-m",
            4,
            "--as-parquetfile",
            "--target-dir",
            root.resolve("t"))
        .succeeded();
    assertThat(Duck.rows(root.resolve("t"), "SELECT COUNT(*) FROM t")).containsExactly("1000");
  }

  @ParameterizedTest
  @ValueSource(strings = {"merge", "append"})
  void infinityThatAnEarlierReleaseStoredAsNullIsCorrected(String mode) throws Exception {
    Warehouse table =
        loaded(
            "CREATE TABLE t (id int "
                + (mode.equals("merge") ? "PRIMARY KEY" : "")
                + ", d date, w timestamp, z timestamptz, u timestamp); INSERT INTO t (id, u) VALUES"
                + " (1, '2024-02-28')",
            "--mode",
            mode);
    try (Stream<Path> files = Files.walk(root)) {
      for (Path manifest : files.filter(file -> file.endsWith("_ladle.json")).toList()) {
        Files.writeString(
            manifest, Files.readString(manifest).replaceAll(",\\s*\"keepsInfinity\": true", ""));
      }
    }
    table.database().execute("UPDATE t SET d = 'infinity', w = '-infinity', z = 'infinity'");
    table.sync(2, "--mode", mode).succeeded();
    assertThat(
            Duck.rows(
                mode.equals("merge") ? table.snapshot(2) : root.resolve("ods_t/dt=2024-02-28"),
                "SELECT d::VARCHAR, w::VARCHAR, z::VARCHAR FROM t"))
        .containsExactly("9999-12-31|0001-01-01 00:00:00|9999-12-31 23:59:59.999999+00");
    assertThat(table.verify(0, "--mode", mode).get("fetched").getAsInt())
        .isEqualTo(mode.equals("merge") ? 0 : 1);
    assertThat(table.sync(3, "--mode", mode).succeeded().out())
        .doesNotContain("whole table", "02-28");
  }

  @Test
  void anUpsertIntoADeferrableKeyWorks() throws Exception {
    JdbcDatabase database =
        Servers.newPostgresDatabase()
            .execute(
                "CREATE TABLE t (id int PRIMARY KEY DEFERRABLE, name text); INSERT INTO t VALUES"
                    + " (1, 'a')");
    Ladle.run(
            "export",
            database.login(),
            "--table",
            "t",
            "--export-dir",
            Files.writeString(root.resolve("rows"), "1,x\n2,y\n"),
            "--update-key",
            "id",
            "--update-mode",
            "allowinsert")
        .succeeded();
    assertThat(database.rows(CELLS)).containsExactlyInAnyOrder("1|x", "2|y");
  }

  @Test
  void noSettingReachesAPoolersOtherClients() throws Exception {
    try (LocalPostgres server = LocalPostgres.start();
        LocalPgBouncer pooler = new LocalPgBouncer(server)) {
      server
          .create("shop")
          .execute(
              TABLE
                  + "; INSERT INTO t VALUES (1, 'a', '2024-01-01'); ALTER DATABASE shop SET"
                  + " statement_timeout = '1h'; ALTER DATABASE shop SET timezone = 'Asia/Tokyo'");
      JdbcDatabase pooled = pooler.database("shop");
      String settings =
          "SELECT name, setting FROM pg_settings UNION ALL SELECT name, '' FROM"
              + " pg_prepared_statements";
      List<String> before = pooled.rows(settings);
      Warehouse table = new Warehouse(pooled, root);
      table.sync(1, "-m", 1).succeeded();
      table.sync(2, "-m", 1, "--verify").succeeded();
      Ladle.run("eval", pooled.login(), "-e", "DELETE FROM t").succeeded();
      Ladle.run("export", pooled.login(), "--table", "t", "--export-dir", table.snapshot(2))
          .succeeded();
      Ladle.run(
              "import",
              pooled.login(),
              "--connection-manager",
              "GenericJdbcManager",
              "--table",
              "t",
              "--target-dir",
              root.resolve("plain"))
          .succeeded();
      table.assertEqual(2, CELLS);
      assertThat(pooled.rows(settings)).containsExactlyInAnyOrderElementsOf(before);
    }
  }
}
