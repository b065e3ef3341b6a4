package dev.ladle.it.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import dev.ladle.it.postgres.Warehouse;
import dev.ladle.testkit.Duck;
import dev.ladle.testkit.JdbcDatabase;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.Servers;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The commands on databases that Ladle knows only through their drivers. */
class PlainJdbcIT {
  private enum Engine {
    DERBY,
    FIREBIRD,
    H2_AS_ORACLE,
    H2_AS_SQL_SERVER
  }

  @TempDir Path root;

  private static JdbcDatabase create(Engine engine) throws IOException {
    return switch (engine) {
      case DERBY -> Servers.newDerbyDatabase();
      case FIREBIRD -> Servers.newFirebirdDatabase();
      case H2_AS_ORACLE -> Servers.newH2Database("Oracle");
      case H2_AS_SQL_SERVER -> Servers.newH2Database("MSSQLServer");
    };
  }

  private static List<String> dialect(Engine engine) {
    return switch (engine) {
      case DERBY, FIREBIRD -> List.of();
      case H2_AS_ORACLE ->
          List.of("--connection-manager", "org.apache.sqoop.manager.OracleManager");
      case H2_AS_SQL_SERVER ->
          List.of("--connection-manager", "org.apache.sqoop.manager.SQLServerManager");
    };
  }

  @ParameterizedTest
  @EnumSource(Engine.class)
  void syncsDropsVerifiesAndSaysOnceWhatItLacks(Engine engine) throws Exception {
    JdbcDatabase database =
        create(engine)
            .execute(
                "CREATE TABLE t (id INTEGER NOT NULL PRIMARY KEY, name VARCHAR(20), u TIMESTAMP)"
                    .replace(
                        "TIMESTAMP",
                        engine == Engine.H2_AS_SQL_SERVER ? "DATETIME2" : "TIMESTAMP"));
    database.execute(
        IntStream.range(0, 40)
            .mapToObj(
                id -> "INSERT INTO t VALUES (%d, '勺%<d', '2024-02-01 00:00:00')".formatted(id))
            .toArray(String[]::new));
    Warehouse table = new Warehouse(database, root);
    String said = table.sync(1, dialect(engine)).succeeded().err();
    assertThat(said).containsOnlyOnce("through plain JDBC").doesNotContain("MySQL");
    assertThat(said.contains("not tested on a real server")).isEqualTo(!dialect(engine).isEmpty());
    database.execute(
        "UPDATE t SET name = 'late', u = '2024-03-01 23:59:00' WHERE id = 1",
        "UPDATE t SET name = NULL, u = '2024-03-02 12:00:00' WHERE id = 2",
        "DELETE FROM t WHERE id = 3");
    table.sync(2, dialect(engine), "--deletes", "drop", "--verify").succeeded();
    table.assertEqual(2, "SELECT id, name FROM t");
    database.execute("UPDATE t SET name = 'unstamped' WHERE id = 4");
    JsonObject found = table.verify(3, dialect(engine));
    assertThat(found.get("different").getAsLong()).isOne();
    assertThat(found.get("fetched").getAsLong()).isEqualTo(39);
  }

  @ParameterizedTest
  @EnumSource(Engine.class)
  void importsEachTypeExactlyAndUpsertsItBack(Engine engine) throws Exception {
    String columns =
        " (id BIGINT NOT NULL PRIMARY KEY, s SMALLINT, amount DECIMAL(18,4), x DOUBLE PRECISION, ok BOOLEAN, d DATE, ts %s, name VARCHAR(20))"
            .formatted(engine == Engine.H2_AS_SQL_SERVER ? "DATETIME2" : "TIMESTAMP");
    JdbcDatabase database =
        create(engine)
            .execute(
                "CREATE TABLE t" + columns,
                "CREATE TABLE back" + columns,
                "INSERT INTO t VALUES (9223372036854775807, -32768, -99999999999999.9999, 0.1e0,"
                    + " TRUE, '1600-01-01', '2024-03-10 02:30:00.123', 'a''勺')",
                "INSERT INTO t (id) VALUES (1)",
                "INSERT INTO back (id, name) VALUES (1, 'old')");
    Ladle.run(
            "import",
            database.login(),
            dialect(engine),
            "--table",
            "t",
            "--as-parquetfile",
            "--target-dir",
            root.resolve("t"))
        .succeeded();
    assertThat(Duck.rows(root.resolve("t")))
        .containsExactly(
            "1|NULL|NULL|NULL|NULL|NULL|NULL|NULL",
            "9223372036854775807|-32768|-99999999999999.9999|0.1|true|1600-01-01%s|2024-03-10 02:30:00.123|a'勺"
                .formatted(engine == Engine.H2_AS_ORACLE ? " 00:00:00" : ""));
    Ladle.run(
            "export",
            database.login(),
            dialect(engine),
            "--table",
            "back",
            "--export-dir",
            root.resolve("t"),
            "--update-key",
            "id",
            "--update-mode",
            "allowinsert")
        .succeeded();
    assertThat(database.rows("SELECT * FROM back ORDER BY id"))
        .isEqualTo(database.rows("SELECT * FROM t ORDER BY id"));
  }

  @Test
  void anUnknownTypeIsRefusedByColumnWithItsRemedy() throws Exception {
    JdbcDatabase database =
        Servers.newH2Database("Regular")
            .execute(
                "CREATE TABLE t (id INT PRIMARY KEY, tags INT ARRAY)",
                "INSERT INTO t VALUES (1, ARRAY[7])");
    List<Object> command =
        List.of("import", database.login(), "--table", "t", "--target-dir", root.resolve("t"));
    Ladle.run(command).refused("TAGS", "--map-column-java TAGS=String");
    Ladle.run(command, "--map-column-java", "TAGS=String").succeeded();
    assertThat(root.resolve("t/part-m-00000")).hasContent("1,[7]");
  }

  @Test
  void aValueOfAnotherTypeThanSqliteDeclaresStopsTheRun() throws Exception {
    JdbcDatabase database =
        new JdbcDatabase("jdbc:sqlite:" + root.resolve("shop.db"), "any", "")
            .execute(
                "CREATE TABLE t (id INTEGER PRIMARY KEY, n INT)", "INSERT INTO t VALUES (1, 2)");
    List<Object> command =
        List.of(
            "import",
            database.login(),
            "--table",
            "t",
            "--target-dir",
            root.resolve("t"),
            "--delete-target-dir");
    Ladle.run(command).succeeded();
    database.execute("INSERT INTO t VALUES (2, 2.5)");
    Ladle.run(command).refused("Column n");
    assertThat(root.resolve("t/part-m-00000")).hasContent("1,2");
  }

  @Test
  void aMissingDriverIsNamedAndLibjarsSuppliesIt() throws Exception {
    JdbcDatabase database = Servers.newFirebirdDatabase().execute("CREATE TABLE t (id INTEGER)");
    Path jar =
        Path.of(
            Class.forName("org.firebirdsql.jdbc.FBDriver")
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
    Ladle.start(Map.of(), "list-tables", database.login())
        .finish()
        .refused("jaybird.jar", "/lib", "-libjars");
    assertThat(
            Ladle.start(Map.of(), "list-tables", "-libjars", jar, database.login())
                .finish()
                .succeeded()
                .out())
        .isEqualTo("T\n");
  }
}
