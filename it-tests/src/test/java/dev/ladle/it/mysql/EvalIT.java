package dev.ladle.it.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.TestDatabase;
import java.util.List;
import org.junit.jupiter.api.Test;

class EvalIT {
  @Test
  void aResultIsPrintedInABox() throws Exception {
    TestDatabase database =
        TestDatabase.create()
            .execute(
                "SET sql_mode = ''; CREATE TABLE t (id INT, name VARCHAR(6), d DATE, b BIT(4), v"
                    + " VARBINARY(5));INSERT INTO t VALUES (1, 'é?', '0000-00-00', 5, X'00ff'), (2,"
                    + " NULL, '2024-02-29', 0, '')");
    assertThat(
            Ladle.run(
                    "eval",
                    database.login(),
                    "-e",
                    "SELECT name, d, b, v FROM t WHERE name <> '?' OR id = 2;")
                .succeeded()
                .out()
                .lines())
        .containsExactly(
            "--------------------------------------",
            "| name   | d          | b    | v     | ",
            "--------------------------------------",
            "| é?     | 0000-00-00 | 5    | 00 ff | ",
            "| (null) | 2024-02-29 | 0    |       | ",
            "--------------------------------------");
  }

  @Test
  void aChangeIsCommittedAndCounted() throws Exception {
    TestDatabase database = Tables.numbered(5);
    assertThat(
            Ladle.run("eval", database.login(), "--query", "DELETE FROM t WHERE id > 2")
                .succeeded()
                .err())
        .contains("3 rows updated");
    assertThat(database.rows("SELECT id FROM t ORDER BY id")).containsExactly("1", "2");
    assertThat(
            Ladle.run(
                    "eval",
                    "--connect",
                    database.url() + "?allowMultiQueries=true",
                    "--username",
                    "root",
                    "-e",
                    "SELECT 'first'; DELETE FROM t; SELECT 'last'")
                .succeeded()
                .out())
        .contains("first", "last");
    assertThat(database.rows("SELECT id FROM t")).isEmpty();
    Ladle.run("eval", database.login(), "-e", "SELEC 1").refused("SQL syntax", "--query");
  }

  @Test
  void tablesViewsAndDatabasesAreListedOneOnEachLine() throws Exception {
    TestDatabase database = Tables.numbered(2).execute("CREATE VIEW `v 勺` AS SELECT * FROM t");
    assertThat(Ladle.run("list-tables", database.login()).succeeded().out().lines())
        .containsExactly("t", "v 勺");
    List<String> server = List.of("--connect", database.server().url(""), "--username", "root");
    assertThat(
            Ladle.run("list-databases", server, "--driver", "com.mysql.jdbc.Driver")
                .succeeded()
                .out()
                .lines())
        .contains("information_schema", database.name());
    Ladle.run("list-tables", server).misused("names no database");
  }
}
