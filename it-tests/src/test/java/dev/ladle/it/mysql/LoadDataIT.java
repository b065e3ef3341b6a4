package dev.ladle.it.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.Servers;
import dev.ladle.testkit.TestDatabase;
import dev.ladle.testkit.servers.LocalMySql;
import dev.ladle.testkit.servers.MySqlInstallation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Every export again, on a server that allows LOAD DATA LOCAL, and the faults which that statement
 * only warns of.
 */
class LoadDataIT extends ExportIT {
  private static LocalMySql mariaDb;

  @BeforeAll
  static void allow() throws Exception {
    Servers.mysql().execute("", "SET GLOBAL local_infile = ON");
    mariaDb = new LocalMySql(MySqlInstallation.mariaDb(), "--local-infile");
  }

  @AfterAll
  static void forbid() throws Exception {
    Servers.mysql().execute("", "SET GLOBAL local_infile = OFF");
    mariaDb.close();
  }

  private static List<TestDatabase> databases(String script) throws Exception {
    return List.of(TestDatabase.create().execute(script), TestDatabase.on(mariaDb).execute(script));
  }

  private static long count(TestDatabase database, String status) throws SQLException {
    return Long.parseLong(
        database.rows("SHOW GLOBAL STATUS LIKE '" + status + "'").get(0).replace(status + "|", ""));
  }

  private Ladle.Run copy(TestDatabase database, String mode) throws IOException {
    Path files = Files.createTempDirectory(root, "copy").resolve("files");
    Ladle.run(
            "import",
            database.login(),
            "--table",
            "origin",
            "--as-parquetfile",
            "-m",
            1,
            "--target-dir",
            files)
        .succeeded();
    return Ladle.run(
        "export",
        "--connect",
        database.url()
            + "?jdbcCompliantTruncation=false&sessionVariables=max_error_count=0,sql_mode='"
            + mode
            + "'",
        "--username",
        "root",
        "--table",
        "t",
        "--export-dir",
        files);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "NO_BACKSLASH_ESCAPES", "ANSI"})
  void awkwardValuesArriveByOneLoad(String mode) throws Exception {
    for (TestDatabase database :
        databases(
            """
            CREATE TABLE origin (id INT AUTO_INCREMENT PRIMARY KEY, s TEXT, b BLOB, y YEAR, bits BIT(64), at TIMESTAMP(6) NULL,
              f FLOAT, d DOUBLE, e ENUM('2', '1'), big BIGINT UNSIGNED, j JSON, p POINT, `a``?` VARCHAR(9) CHARSET latin1);
            INSERT INTO origin VALUES
              (1, 'a\\tb\\nc\\r\\\\', X'005C4EFF0A', 0, ~0, '2038-01-01 01:02:03.999999', 1.17549e-38, 1e308, '1', ~0, '{"a": "\\\\n"}', POINT(1, 2), 'é'),
              (2, '\\\\N', '', 2000, 48, '1970-01-02', 0.1, 5e-324, '2', 0, 'null', NULL, 'NULL'),
              (3, CONCAT('😀', CHAR(0), CHAR(26)), NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '');
            CREATE TABLE t LIKE origin\
            """)) {
      long loads = count(database, "Com_load");
      long inserts = count(database, "Com_insert");
      copy(database, mode).succeeded();

      assertThat(count(database, "Com_load")).isEqualTo(loads + 1);
      assertThat(count(database, "Com_insert")).isEqualTo(inserts);

      String cells =
          "SELECT id, HEX(s), HEX(b), y, HEX(bits), at, f + 0e0, d, e, big, j, HEX(p), HEX(`a``?`)"
              + " FROM %s ORDER BY id";
      assertThat(database.rows(cells.formatted("t")))
          .hasSize(3)
          .isEqualTo(database.rows(cells.formatted("origin")));
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "ALTER TABLE t MODIFY s CHAR(2) | too long",
        "ALTER TABLE t MODIFY s CHAR(9) CHARSET latin1 | row 2: MySQL refused",
        "ALTER TABLE t MODIFY n TINYINT | Out of range",
        "ALTER TABLE t ADD UNIQUE (n) | Duplicate entry",
        "ALTER TABLE t ADD CONSTRAINT small CHECK (id < 2) | small",
        "ALTER TABLE t ADD needed INT NOT NULL | default value",
        "ALTER TABLE t MODIFY d DATE NOT NULL | cannot be null",
        "CREATE TABLE p (id INT PRIMARY KEY); ALTER TABLE t ADD FOREIGN KEY (n) REFERENCES p (id) |"
            + " foreign key",
        "ALTER TABLE t PARTITION BY RANGE (id) (PARTITION p VALUES LESS THAN (2)) | no partition",
        "CREATE TABLE seen (n INT PRIMARY KEY); CREATE TRIGGER note AFTER INSERT ON t FOR EACH ROW"
            + " INSERT INTO seen VALUES (NEW.n) | Duplicate entry"
      })
  void whatItWouldOnlyWarnOfStopsTheExport(String obstacle, String problem) throws Exception {
    for (TestDatabase database :
        databases(
            "CREATE TABLE origin (id INT PRIMARY KEY, s CHAR(9), n INT, d DATE); INSERT INTO origin"
                + " VALUES (1, 'a', 300, NULL), (2, 'ab勺', 300, NULL); CREATE TABLE t LIKE origin;"
                + obstacle)) {
      copy(database, "").refused(problem, "Rows committed to t: 0");
      assertThat(database.rows("SELECT id FROM t")).isEmpty();
    }
  }

  @Test
  void theServerCannotHaveAFile() throws Exception {
    Path secret = Files.writeString(root.resolve("secret"), "1\n");
    TestDatabase database = TestDatabase.create().execute("CREATE TABLE t (id INT)");
    for (String settings :
        List.of("", "?allowLoadLocalInfile=true", "?allowLoadLocalInfileInPath=" + root)) {
      for (Path name : List.of(secret, Path.of("pom.xml"))) {
        Ladle.run(
                "eval",
                "--connect",
                database.url() + settings,
                "--username",
                "root",
                "-e",
                "LOAD DATA LOCAL INFILE '" + name + "' INTO TABLE t")
            .exited(1);
      }
    }
    assertThat(database.rows("SELECT id FROM t")).isEmpty();
  }

  @Test
  void aServerThatAsksForAFileAfterTheRowsGetsNone() throws Exception {
    Path secret = Files.writeString(root.resolve("secret"), "not for the server");
    Path rows = Files.writeString(root.resolve("rows"), "1\n");
    TestDatabase database = TestDatabase.create().execute("CREATE TABLE t (id INT)");
    List<String> sent = new CopyOnWriteArrayList<>();
    AtomicBoolean asked = new AtomicBoolean();
    try (Relay relay = new Relay(database)) {
      relay.editAnswers(
          answer ->
              answer.contains("Records: 1") && !asked.getAndSet(true)
                  ? followedByARequestFor(secret, answer)
                  : answer);
      Ladle.run("export", relay.watchedBy(sent::add), "--table", "t", "--export-dir", rows)
          .succeeded();
    }
    assertThat(asked).isTrue();
    assertThat(String.join("", sent)).contains("LOAD DATA").doesNotContain("not for the server");
    assertThat(database.rows("SELECT id FROM t")).containsExactly("1");
  }

  private static String followedByARequestFor(Path file, String okPacket) {
    int sequenceAt = 3;
    int statusAt = 7;
    int moreResults = 8;
    String request = (char) 0xFB + file.toString();
    StringBuilder answer = new StringBuilder(okPacket);
    answer.setCharAt(statusAt, (char) (okPacket.charAt(statusAt) | moreResults));
    return answer
        .append((char) (request.length() % 256))
        .append((char) (request.length() / 256))
        .append((char) 0)
        .append((char) (okPacket.charAt(sequenceAt) + 1))
        .append(request)
        .toString();
  }
}
