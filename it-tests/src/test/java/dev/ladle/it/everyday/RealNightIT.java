package dev.ladle.it.everyday;

import static dev.ladle.testkit.Nightly.EVE;
import static dev.ladle.testkit.Nightly.FIRST;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.testkit.JdbcDatabase;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.Nightly;
import dev.ladle.testkit.Servers;
import dev.ladle.testkit.TestDatabase;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * One real night on each database. The other tests on real servers belong to the profile {@code
 * all}.
 */
class RealNightIT {
  @TempDir Path root;

  @ParameterizedTest
  @ValueSource(strings = {"MySQL", "PostgreSQL", "Firebird", "Derby"})
  void aNightWithNoOptionsCopiesEachKindOfChange(String product) throws Exception {
    JdbcDatabase db =
        switch (product) {
          case "MySQL" -> new JdbcDatabase(TestDatabase.create().url(), "root", "");
          case "PostgreSQL" -> Servers.newPostgresDatabase();
          case "Firebird" -> Servers.newFirebirdDatabase();
          default -> Servers.newDerbyDatabase();
        };
    db.execute("CREATE TABLE t (id INTEGER NOT NULL PRIMARY KEY, name VARCHAR(9), u TIMESTAMP)");
    for (int id = 1; id <= 3; id++) {
      db.execute("INSERT INTO t VALUES (" + id + ", 'old', '2024-02-01 00:00:00')");
    }
    List<Object> table = List.of(db.login(), "--table", "t", "--warehouse-dir", root);
    Ladle.run("sync", table, "--check-column", "u", "--dt", EVE).succeeded();
    db.execute(
        "UPDATE t SET name = 'new', u = '2024-03-01 10:00:00' WHERE id = 1",
        "DELETE FROM t WHERE id = 2",
        "INSERT INTO t VALUES (4, 'new', '2024-03-01 11:00:00')");

    Ladle.run("sync", table, "--dt", FIRST).succeeded();

    assertThat(Nightly.names(root.resolve("ods_t/dt=" + FIRST))).containsExactly("1|new", "4|new");
    assertThat(Nightly.names(root.resolve("dwd_t/dt=" + FIRST)))
        .containsExactly("1|new", "3|old", "4|new");
    Ladle.run("verify", table).succeeded();
  }
}
