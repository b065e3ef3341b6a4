package dev.ladle.it.warehouse;

import static dev.ladle.testkit.Nightly.EVE;
import static dev.ladle.testkit.Nightly.FIRST;
import static dev.ladle.testkit.Nightly.SECOND;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.it.mysql.Tables;
import dev.ladle.testkit.Duck;
import dev.ladle.testkit.JdbcDatabase;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.Servers;
import dev.ladle.testkit.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a run decides and says when it is told only the database and the directory. */
class WholeDatabaseIT {
  private static final String USERS =
      "CREATE TABLE users (id INT PRIMARY KEY, email VARCHAR(40), password_hash CHAR(8),"
          + " email_verified BOOL); INSERT INTO users VALUES (1, 'ann@example.com', 'hunter2', 1);";

  @TempDir Path root;
  private TestDatabase db;

  @BeforeEach
  void create() throws Exception {
    db = TestDatabase.create();
  }

  private Ladle.Run sync(String day, Object... more) {
    return Ladle.run(
        "sync", db.login(), "--warehouse-dir", root.resolve("w"), "--dt", day, List.of(more));
  }

  private Path config(String text) throws IOException {
    return Files.writeString(root.resolve("nightly.yaml"), text);
  }

  private List<String> account(String name) throws SQLException {
    db.execute("CREATE USER " + name + " IDENTIFIED BY 'pw'; GRANT SELECT ON * TO " + name);
    return List.of("--connect", db.url(), "--username", name, "--password", "pw");
  }

  @Test
  void aLargeTableGetsAWindowOnBothStampsAndTheGrantIsNamed() throws Exception {
    // InnoDB's usual sample of 20 pages can miss a fifth of the rows, and make the table small.
    db.execute(
        "CREATE TABLE orders (id INT PRIMARY KEY, paid BOOL, password_changed_at DATETIME,"
            + " created_at DATETIME, updated_at DATETIME) STATS_SAMPLE_PAGES = 65535;"
            + " INSERT INTO orders SELECT a.n * 1000 +"
            + " b.n, 0, NULL, '2024-01-01', '2024-01-01' FROM (SELECT n FROM "
            + Tables.numbers(1200)
            + ") a, (SELECT n FROM "
            + Tables.numbers(1000)
            + ") b; ANALYZE TABLE orders");
    List<Object> line = List.of(account("large_reader"), "--warehouse-dir", root);
    assertThat(Ladle.run("init", line).succeeded().out())
        .contains("check-column: [updated_at, created_at]");
    assertThat(Ladle.run("sync", line, "--dt", EVE).succeeded().err())
        .contains(
            "orders: Chose a window on updated_at and created_at",
            "GRANT REPLICATION SLAVE, REPLICATION CLIENT");

    db.execute(
        "INSERT INTO orders VALUES (1, 1, NULL, '2024-03-01 23:50', '2024-03-02 00:05'); UPDATE"
            + " orders SET paid = 1 WHERE id IN (5000, 1200000)");
    assertThat(Ladle.run("sync", line, "--dt", FIRST).succeeded().err()).doesNotContain("Chose");
    assertThat(Duck.rows(root.resolve("ods_orders/dt=" + FIRST), "SELECT id FROM t"))
        .containsExactly("1", "5000");
    Ladle.run("sync", line, "--dt", SECOND).succeeded();
    assertThat(
            Duck.rows(root.resolve("dwd_orders/dt=" + SECOND), "SELECT id FROM t WHERE paid = 1"))
        .containsExactly("1", "5000", "1200000");
  }

  @Test
  void explicitOptionsWinAndAnExistingTableKeepsItsSettings() throws Exception {
    db.execute(
        "CREATE TABLE a (id INT PRIMARY KEY, u DATETIME, KEY (u)); CREATE TABLE b LIKE a; CREATE"
            + " TABLE keyless (n INT); INSERT INTO b VALUES (1, NULL), (2, NULL)");
    assertThat(sync(EVE, "--table", "a", "--check-column", "u").succeeded().err())
        .doesNotContain("Chose");
    sync(EVE, "--table", "keyless", "--history").refused("no primary key");

    Ladle.Run all = sync(FIRST, "--deletes", "keep", "--json").succeeded();

    assertThat(all.json().getAsJsonArray("tables"))
        .map(table -> table.getAsJsonObject().get("settings").toString())
        .containsExactly(
            "{\"check-column\":[\"u\"],\"deletes\":[\"keep\"]}",
            "{\"changes\":[\"whole\"],\"deletes\":[\"keep\"]}",
            "{\"mode\":[\"replace\"]}");
    db.execute("UPDATE b SET u = '2024-01-01' WHERE id = 2");
    sync(SECOND, "--deletes", "keep").succeeded();
    assertThat(Duck.rows(root.resolve("w/ods_b/dt=" + SECOND), "SELECT id FROM t"))
        .containsExactly("2");
  }

  @Test
  void anOptionOfOneTableStillNeedsItsTable() throws Exception {
    db.execute(USERS);
    sync(EVE, "--where", "id = 1").misused("--table is missing");
    sync(EVE, "--table", "").misused("--table is missing");
    assertThat(root.resolve("w")).doesNotExist();
  }

  @Test
  void aFirstNightNamesThePersonalColumns() throws Exception {
    db.execute(USERS);
    assertThat(sync(EVE, "--exclude-columns", "password_hash").succeeded().err())
        .contains("in clear: email (an e-mail address). ", "[personal-data]");
    assertThat(sync(FIRST).succeeded().err()).doesNotContain("personal");
  }

  @Test
  void aNewTableDoesNotShowWhatAnotherHides() throws Exception {
    db.execute(USERS);
    String users =
        """
        tables:
          - table: users
            mask: {email: last4}
            exclude-columns: pass*
          - table-pattern: '*'
        """;
    sync(EVE, "--config", config(users)).succeeded();
    db.execute(
        "CREATE TABLE users_bak_20261223 AS SELECT * FROM users; CREATE TABLE shops (email"
            + " VARCHAR(40))");

    sync(FIRST, "--config", config(users))
        .refused(
            "users_bak_20261223: The table is not copied",
            "email, which users hides",
            "password_hash");
    // The stored settings count too, where the line says nothing.
    sync(FIRST, "--only", "users_bak_20261223").refused("which users hides");

    sync(FIRST, "--table", "users_bak_20261223")
        .refused("--mask email=clear --mask password_hash=clear");
    assertThat(root.resolve("w/dwd_users/dt=" + FIRST)).exists();
    assertThat(root.resolve("w/dwd_users_bak_20261223/dt=" + FIRST)).doesNotExist();
    sync(
            FIRST,
            "--config",
            config(
                users
                    + "    exclude-tables: '*_bak_*'\n"
                    + "  - table: shops\n"
                    + "    mask: {email: clear}\n"))
        .succeeded();
    assertThat(root.resolve("w/dwd_shops/dt=" + FIRST)).exists();
  }

  @Test
  void oneFileServesSeveralDatabases() throws Exception {
    db.execute(
        "CREATE TABLE t (id INT PRIMARY KEY); CREATE TABLE other LIKE t; INSERT INTO t VALUES (1)");
    JdbcDatabase crm =
        Servers.newPostgresDatabase()
            .execute("CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (2)");
    String text =
        """
        changes: binlog
        sources:
          shop: {connect: '%s', username: root}
          crm: {connect: '%s', username: %s, password: '%s'}
        targets:
          lake: {as-orcfile: true}
        groups:
          - source: shop
            target: lake
            warehouse-dir: %5$s/shop
            tables: [t, other]
          - source: crm
            target: lake
            warehouse-dir: %5$s/crm
            tables:
              - table-pattern: '*'
        """
            .formatted(db.url(), crm.url(), crm.user(), crm.password(), root);

    Ladle.Run night = Ladle.run("sync", "--config", config(text)).succeeded();

    assertThat(night.out())
        .contains("shop/t ", "crm/t ", "3 tables: 3 succeeded")
        .containsOnlyOnce("3 checked");
    assertThat(night.err())
        .contains("crm/t: Chose a whole read", "give --changes wal")
        .containsPattern("\\dZ shop/t: started")
        .containsPattern("\\dZ shop/t: done after");
    assertThat(
            Ladle.run(
                    "cat",
                    "--table",
                    "t",
                    "--warehouse-dir",
                    root.resolve("crm"),
                    "--format",
                    "csv")
                .out()
                .lines())
        .containsExactly("id", "2");
    assertThat(Ladle.run("verify", "--config", config(text), "--only", "crm/t").succeeded().out())
        .contains("1 table: 1 succeeded");
    assertThat(
            Ladle.run("status", "--config", config(text.replace("[t, other]", "[t]")))
                .succeeded()
                .out())
        .contains("not among the file's tables: shop/other.");
    Ladle.run("sync", "--config", config(text.replace("- source: crm", "- source: crn")))
        .misused("line 12", "The nearest is crm");
    Ladle.run("sync", "--config", config(text.replace("- source: crm", "- source: shop")))
        .misused("another group is called");
    Ladle.run("sync", "--config", config(text.replace("    tables: [t, other]\n", "")))
        .misused("must be listed under");
  }

  @Test
  void aWrongPasswordIsTriedOnce() throws Exception {
    db.execute(
        IntStream.range(0, 12)
            .mapToObj(n -> "CREATE TABLE t" + n + " (id INT PRIMARY KEY);")
            .collect(joining()));
    List<String> login = account("locked_soon");
    db.execute("ALTER USER locked_soon FAILED_LOGIN_ATTEMPTS 2 PASSWORD_LOCK_TIME 1");
    Ladle.run("sync", login, "--warehouse-dir", root, "--dt", EVE).succeeded();

    assertThat(
            Ladle.run("sync", login.subList(0, 5), "wrong", "--warehouse-dir", root, "--dt", FIRST)
                .exited(1)
                .out())
        .contains("12 failed");

    Ladle.run("sync", login, "--warehouse-dir", root, "--dt", FIRST).succeeded();
  }

  @Test
  void tablesShareTwelveConnectionsAndOneReadingOfTheCatalog() throws Exception {
    db.execute(
        IntStream.range(0, 30)
            .mapToObj(n -> "CREATE TABLE t" + n + " (id INT PRIMARY KEY, n INT, KEY (n));")
            .collect(joining()));
    List<String> login = account("few_connections");
    db.execute("ALTER USER few_connections WITH MAX_USER_CONNECTIONS 12");
    Ladle.run("sync", login, "--warehouse-dir", root, "--dt", EVE).succeeded();
    String indexReads =
        "SELECT COALESCE(SUM(count_star), 0) FROM"
            + " performance_schema.events_statements_summary_by_user_by_event_name WHERE user ="
            + " 'few_connections' AND event_name = 'statement/sql/show_keys'";

    Ladle.run("sync", login, "--warehouse-dir", root, "--dt", FIRST).succeeded();

    assertThat(db.rows(indexReads)).containsExactly("0");
  }

  @Test
  void aRemedyNamesItsTable() throws Exception {
    db.execute(
        "CREATE TABLE a (id INT PRIMARY KEY); CREATE TABLE b LIKE a; INSERT INTO a VALUES (1), (2),"
            + " (3)");
    sync(EVE).succeeded();
    db.execute("DELETE FROM a WHERE id > 1");
    assertThat(sync(FIRST).refused("with --only a --max-deleted 2.").out())
        .contains("0 exact, 1 checked, 0 mended, 1 failed");
    sync(FIRST, "--only", "a", "--max-deleted", 2).succeeded();
  }

  @Test
  void aNewColumnDoesNotShowWhatAnotherTableHides() throws Exception {
    db.execute(USERS + "CREATE TABLE stage (id INT PRIMARY KEY)");
    sync(EVE, "--table", "users", "--mask", "email=last4").succeeded();
    sync(EVE).succeeded();
    db.execute(
        "DROP TABLE stage; CREATE TABLE stage LIKE users; INSERT INTO stage SELECT * FROM users");

    sync(FIRST).refused("stage: The table is not copied", "email, which users hides");

    assertThat(root.resolve("w/dwd_stage/dt=" + FIRST)).doesNotExist();
    assertThat(sync(FIRST, "--table", "stage", "--mask", "email=clear").succeeded().err())
        .contains("in clear: password_hash");
    sync(SECOND).succeeded();
  }

  @Test
  void aNameThatCannotNameACopyFailsAlone() throws Exception {
    db.execute("CREATE TABLE `a/b` (id INT PRIMARY KEY); CREATE TABLE t LIKE `a/b`");

    assertThat(sync(EVE).refused("a/b: The table's name", "--exclude-tables").out())
        .contains("1 succeeded, 1 failed (a/b)");

    assertThat(root.resolve("w/dwd_t/dt=" + EVE)).exists();
    sync(FIRST, "--exclude-tables", "a/b").succeeded();
  }

  @Test
  void twoTablesOfOneNameAreRefused() throws Exception {
    JdbcDatabase crm =
        Servers.newPostgresDatabase()
            .execute("CREATE SCHEMA s; CREATE TABLE s.t (id INT); CREATE TABLE \"s.t\" (id INT)");

    Ladle.run(
            "sync",
            "--connect",
            crm.url(),
            "--username",
            crm.user(),
            "--password",
            crm.password(),
            "--warehouse-dir",
            root)
        .refused("s.t: Two tables go by this name");
  }

  @Test
  void aGroupThatCannotBeListedFailsAlone() throws Exception {
    db.execute("CREATE TABLE t (id INT PRIMARY KEY)");
    Path file =
        config(
            """
            sources:
              shop: {connect: '%1$s', username: root}
              crm: {connect: '%1$s', username: nobody, password: wrong}
            groups:
              - {source: shop, warehouse-dir: %2$s/shop, tables: [t]}
              - {source: crm, warehouse-dir: %2$s/crm, tables: [{table-pattern: '*'}]}
            """
                .formatted(db.url(), root));

    assertThat(Ladle.run("sync", "--config", file).refused("crm/*: ").out())
        .contains("1 succeeded, 1 failed (crm/*)");

    Ladle.run("verify", "--config", file, "--only", "shop/").succeeded();
    Ladle.run("sync", "--config", file, "--only", "crm/t").refused("crm/*: ");
    assertThat(root.resolve("crm")).doesNotExist();
  }
}
