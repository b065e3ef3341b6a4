package dev.ladle.it.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.testkit.Duck;
import dev.ladle.testkit.JdbcDatabase;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.Servers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Sqoop's tools on PostgreSQL. */
class PostgresToolsIT {
  @TempDir Path root;
  private JdbcDatabase database;

  @BeforeEach
  void create() throws Exception {
    database = Servers.newPostgresDatabase();
  }

  private Ladle.Run run(String command, Object... more) {
    return Ladle.run(command, database.login(), List.of(more));
  }

  private Path text(String lines) throws IOException {
    Path directory = Files.createTempDirectory(root, "rows");
    Files.writeString(directory.resolve("part-0"), lines);
    return directory;
  }

  /** A writer moves rows between pages and partitions, and keeps their number and their sum. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "CREATE TABLE t (id int, n int)",
        "CREATE TABLE t (id int PRIMARY KEY, n int)",
        "CREATE TABLE t (id int, n int) PARTITION BY LIST (n); CREATE TABLE a PARTITION OF t FOR"
            + " VALUES IN (1); CREATE TABLE b PARTITION OF t DEFAULT"
      })
  void readersShareOneMoment(String table) throws Exception {
    database.execute(
        table, "INSERT INTO t SELECT id, id % 2 FROM generate_series(1, 40000) AS id", "ANALYZE t");
    AtomicBoolean writing = new AtomicBoolean(true);
    CompletableFuture<Void> writer =
        CompletableFuture.runAsync(
            () -> {
              try {
                for (int id = 1; writing.get(); id += 2) {
                  database.execute(
                      "UPDATE t SET n = 1 - n WHERE id IN (%d, %d)".formatted(id, 40_001 - id));
                }
              } catch (SQLException e) {
                throw new AssertionError(e);
              }
            });
    Ladle.Run run =
        run(
            "import",
            "--table",
            "t",
            "--target-dir",
            root.resolve("t"),
            "-m",
            4,
            "--max-rows-per-second",
            40_000);
    writing.set(false);
    writer.join();
    run.succeeded();
    assertThat(
            Duck.query(
                "SELECT count(*), count(DISTINCT id), sum(n) FROM read_csv('"
                    + root
                    + "/t/part-*', header = false) AS t (id, n)"))
        .containsExactly("40000|40000|20000");
    assertThat(root.resolve("t").toFile().list((directory, name) -> name.startsWith("part-")))
        .hasSizeGreaterThan(1);
  }

  @Test
  void takesSchemasAndNamesAsTheyAreTyped() throws Exception {
    database.execute(
        "CREATE SCHEMA \"Sales\"; CREATE TABLE \"Sales\".\"a\"\"b?\" (\"x'y\" text PRIMARY KEY, j"
            + " jsonb); INSERT INTO \"Sales\".\"a\"\"b?\" VALUES ('o''\\', '{\"k\": 1}'), ('p',"
            + " '{}'); CREATE TABLE plain (id int)");
    run(
            "import",
            "--table",
            "Sales.a\"b?",
            "--where",
            "j ? 'k'",
            "--target-dir",
            root.resolve("one"))
        .succeeded();
    run(
            "import",
            "--table",
            "a\"b?",
            "--where",
            "j ? 'k'",
            "--target-dir",
            root.resolve("two"),
            "--",
            "--schema",
            "Sales")
        .succeeded();
    assertThat(List.of(root.resolve("one/part-m-00000"), root.resolve("two/part-m-00000")))
        .allSatisfy(file -> assertThat(file).hasContent("o'\\,{\"k\": 1}"));
    assertThat(run("list-tables").succeeded().out().lines()).containsExactly("plain");
    assertThat(run("list-tables", "--", "--schema", "Sales").succeeded().out().lines())
        .containsExactly("a\"b?");
    assertThat(run("list-databases").succeeded().out().lines()).contains("postgres");
    assertThat(run("eval", "--query", "SELECT 6 * 7 AS answer").succeeded().out())
        .contains("answer", "42");
    run("import", "--table", "absent", "--target-dir", root.resolve("three"))
        .refused("PostgreSQL has no table", "absent");
  }

  @Test
  void exportsByInsertUpdateUpsertStagingAndCall() throws Exception {
    database.execute(
        "CREATE TABLE t (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, name varchar(5)); CREATE"
            + " TABLE stage (id int, name varchar(5)); CREATE PROCEDURE put(a int, b text) LANGUAGE"
            + " sql AS 'INSERT INTO t OVERRIDING SYSTEM VALUE VALUES (a, upper(b))'");
    run("export", "--table", "t", "--export-dir", text("1,a\"\n2,null\n")).succeeded();
    run("export", "--table", "t", "--export-dir", text("2,b\n9,x\n"), "--update-key", "id")
        .succeeded();
    run(
            "export",
            "--table",
            "t",
            "--export-dir",
            text("2,B\n3,c\n"),
            "--update-key",
            "id",
            "--update-mode",
            "allowinsert")
        .succeeded();
    run("export", "--table", "t", "--export-dir", text("4,d\n"), "--staging-table", "stage")
        .succeeded();
    run("export", "--call", "put", "--export-dir", text("5,e\n")).succeeded();
    run("export", "--table", "t", "--export-dir", text("6,f\n1,again\n"))
        .refused("line 2", "PostgreSQL refused", "duplicate key");
    run("export", "--table", "t", "--export-dir", text("7,too long\n")).refused("line 1");
    assertThat(database.rows("TABLE t ORDER BY id"))
        .containsExactly("1|a\"", "2|B", "3|c", "4|d", "5|E");
  }

  @Test
  void aSavedJobGoesOnInItsSchema() throws Exception {
    database.execute(
        "CREATE SCHEMA s; CREATE TABLE s.t (id int PRIMARY KEY); INSERT INTO s.t VALUES (1)");
    List<Object> job = List.of("job", "--meta-connect", root.resolve("jobs"));
    Ladle.run(
            job,
            "--create",
            "j",
            "--",
            "import",
            database.login(),
            "--table",
            "t",
            "--incremental",
            "append",
            "--check-column",
            "id",
            "--target-dir",
            root.resolve("t"),
            "--",
            "--schema",
            "s")
        .succeeded();
    Ladle.run(job, "--exec", "j").succeeded();
    database.execute("INSERT INTO s.t VALUES (2)");
    Ladle.run(job, "--exec", "j").succeeded();
    assertThat(root.resolve("t/part-m-00001")).hasContent("2");
  }

  @Test
  void aPasswordReachesNoMessageAndNoFile() throws Exception {
    database.execute(
        "CREATE ROLE guarded LOGIN SUPERUSER PASSWORD 'marker-Pw1'", PostgresSyncIT.TABLE);
    for (String password : List.of("marker-Pw1", "marker-wrong")) {
      Ladle.Run run =
          Ladle.run(
                  "sync",
                  "--connect",
                  database.url() + "?user=guarded&password=" + password,
                  "--table",
                  "t",
                  "--check-column",
                  "u",
                  "--warehouse-dir",
                  root,
                  "--verbose",
                  "--json")
              .exited(password.endsWith("1") ? 0 : 1);
      assertThat(run.out() + run.err()).doesNotContain("marker");
    }
    try (Stream<Path> files = Files.walk(root)) {
      assertThat(files.filter(file -> file.toString().endsWith(".json")))
          .isNotEmpty()
          .allSatisfy(file -> assertThat(file).content().doesNotContain("marker"));
    }
  }
}
