package dev.ladle.it.mysql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.common.run.Words;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ExportIT {
  private static final String PEOPLE =
      "CREATE TABLE t (id INT PRIMARY KEY, name VARCHAR(9), score DECIMAL(5,2), born DATE);";
  @TempDir Path root;

  private Path file(String text) throws IOException {
    return Files.writeString(Files.createTempDirectory(root, "in").resolve("part-m-00000"), text)
        .getParent();
  }

  private static Ladle.Run export(TestDatabase database, Path files, Object... options) {
    return Ladle.run(
        "export", database.login(), "--table", "t", "--export-dir", files, List.of(options));
  }

  private static TestDatabase people(String more) throws Exception {
    return TestDatabase.create().execute(PEOPLE + more);
  }

  private static List<String> rows(TestDatabase database) throws SQLException {
    return database.rows("SELECT * FROM t ORDER BY 1");
  }

  private static String lines(int rows) {
    return IntStream.rangeClosed(1, rows).mapToObj(id -> id + ",a,1,null\n").collect(joining());
  }

  private static void assertSameCells(TestDatabase database, String a, String b)
      throws SQLException {
    String differing =
        database
            .rows(
                "SELECT column_name FROM information_schema.columns WHERE table_schema = DATABASE()"
                    + " AND table_name = '"
                    + a
                    + "'")
            .stream()
            .map(
                name ->
                    "IF(a.`"
                        + name
                        + "` <=> b.`"
                        + name
                        + "` AND CAST(a.`"
                        + name
                        + "` AS BINARY) <=> CAST(b.`"
                        + name
                        + "` AS BINARY), NULL, '"
                        + name
                        + "')")
            .collect(joining(", "));
    assertThat(
            database.rows(
                "SELECT CONCAT_WS(' ', "
                    + differing
                    + ") FROM "
                    + a
                    + " a LEFT JOIN "
                    + b
                    + " b USING (id)"))
        .containsOnly("");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "--as-parquetfile",
        "--as-parquetfile --timestamps int96 --time-zone +09:00",
        "--as-parquetfile --timestamps string --time-zone -03:00",
        "--escaped-by \\\\ --null-string \\\\N",
        "--mysql-delimiters --null-string \\\\N --null-non-string \\\\N --compress"
      })
  void everyTypeSurvivesImportThenExport(String format) throws Exception {
    TestDatabase database = Tables.everyType().execute("CREATE TABLE t LIKE every_type");
    List<String> options = List.of(format.split(" "));
    Path files = root.resolve("files");
    Ladle.run("import", database.login(), "--table", "every_type", "--target-dir", files, options)
        .succeeded();
    assertThat(export(database, files, "--validate").succeeded().err()).doesNotContain("Warning");
    assertSameCells(database, "every_type", "t");

    if (!format.contains("--time-zone")) {
      // As if another tool had written them, and row by row as for a table with no transactions.
      Files.delete(files.resolve("_ladle.json"));
      database.execute("DELETE FROM t; ALTER TABLE t ENGINE = MyISAM");
      export(
              database,
              files,
              options.stream()
                  .filter(option -> !option.matches("--as-parquetfile|--compress"))
                  .toList())
          .succeeded();
      assertSameCells(database, "every_type", "t");
    }
  }

  @Test
  void instantsSurviveTheRepeatedHourAndDefaultsKeepTheServersClock() throws Exception {
    TestDatabase database =
        TestDatabase.create()
            .execute(
                """
                SET time_zone = '+00:00', sql_mode = 'NO_AUTO_VALUE_ON_ZERO';
                CREATE TABLE origin (id INT AUTO_INCREMENT PRIMARY KEY, u TIMESTAMP NULL,
                  twice INT AS (LENGTH(u) * 2));
                INSERT INTO origin (id, u) VALUES (0, '2024-11-03 05:30:00'), (1, '2024-11-03 06:30:00');
                CREATE TABLE t LIKE origin;
                ALTER TABLE t ADD loaded DATETIME DEFAULT CURRENT_TIMESTAMP;
                """);
    Path files = Copier.IMPORT.copy(root, database.login(), "--table", "origin").partition();
    Ladle.run("export", Tables.loginInToronto(database), "--table", "t", "--export-dir", files)
        .succeeded();
    assertSameCells(database, "origin", "t");
    assertThat(
            database.rows(
                "SELECT ROUND(TIMESTAMPDIFF(MINUTE, loaded, UTC_TIMESTAMP()) / 60) FROM t"))
        .containsExactly("5", "5");
  }

  @Test
  void parquetFromAnotherWriterGoesByName() throws Exception {
    TestDatabase database = people("");
    try (Connection duck = DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = duck.createStatement()) {
      // Sqoop writes a date as milliseconds.
      statement.execute(
          "COPY (SELECT 1709164800000 AS born, 7 AS ID, 1.5::DOUBLE AS score, 'x' AS other) TO '"
              + root.resolve("a.parquet")
              + "'");
    }
    export(database, root).refused("other", "--columns");
    export(database, root, "--columns", "id,score,born").succeeded();
    assertThat(rows(database)).containsExactly("7|NULL|1.50|2024-02-29");
  }

  @Test
  void hiveTextIsTypedByTheTable() throws Exception {
    TestDatabase database = people("");
    Ladle.Run run =
        export(
                database,
                file("2024-02-29\0011\001null\00112.345\n\\N\0012.0\001\\N\001\n"),
                "--columns",
                "born, id, name, score",
                "--input-fields-terminated-by",
                "\\001",
                "--input-null-string",
                "\\\\N",
                "--input-null-non-string",
                "\\\\N",
                "--batch",
                "--json")
            .succeeded();
    assertThat(rows(database)).containsExactly("1|null|12.35|2024-02-29", "2|NULL|NULL|NULL");
    assertThat(run.err()).contains("score", "1 value lost digits", "Not needed");
    assertThat(run.json().get("rounded").getAsInt()).isEqualTo(1);
  }

  @Test
  void aFileThatWentThroughAnEditorGivesTheSameRows() throws Exception {
    TestDatabase database = people("");
    export(database, file("\uFEFF1,é,1,null\r\n\r\n2,\\N, 2 ,2024-01-02")).succeeded();
    export(database, file("3\n\n4\n \n"), "--columns", "id").succeeded();
    assertThat(rows(database))
        .containsExactly(
            "1|é|1.00|NULL", "2|\\N|2.00|2024-01-02", "3|NULL|NULL|NULL", "4|NULL|NULL|NULL");
  }

  @Test
  void namesAndValuesStayText() throws Exception {
    TestDatabase database =
        TestDatabase.create()
            .execute(
                "CREATE TABLE t (`a``?` VARCHAR(40) PRIMARY KEY, `values` TEXT, `on duplicate key"
                    + " update` TEXT)");
    Path files = file("');DROP TABLE t;--,?,\\'\nb,{d 'x'},/*\nc,c,c\nd,d,d\ne,e,e\n");
    for (String mode : List.of("allowinsert", "allowinsert", "updateonly")) {
      Ladle.run(
              "export",
              "--connect",
              database.url() + "?sessionVariables=sql_mode='NO_BACKSLASH_ESCAPES,ANSI_QUOTES'",
              "--username",
              "root",
              "--table",
              "t",
              "--export-dir",
              files,
              "--update-key",
              "a`?",
              "--update-mode",
              mode)
          .succeeded();
      assertThat(rows(database))
          .containsExactly("');DROP TABLE t;--|?|\\'", "b|{d 'x'}|/*", "c|c|c", "d|d|d", "e|e|e");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "x,a,1,null | column id: 'x' is not a number",
        "1.5,a,1,null | a whole number",
        "3,a,1e999999999,null | within the range",
        "3,a,1,2024-02-30 | a real time",
        "3,a,1,2024-02-03 04:05:06 | no time of day",
        "3,a,1 | has 3 fields",
        "1,a,1,null | Duplicate entry",
        "3,abcdefghijk,1,null | too long",
        "3,a,1000,null | Out of range",
        "null,a,1,null | cannot be null"
      })
  void aBadRowIsNamedByFileAndLine(String line, String problem) throws Exception {
    TestDatabase database = people("");
    Path files = file("1,\"a\nb\",1,null\n\n" + line + "\n9,a,1,null\n");
    Ladle.run(
            "export",
            "--connect",
            database.url() + "?jdbcCompliantTruncation=false&sessionVariables=sql_mode=''",
            "--username",
            "root",
            "--table",
            "t",
            "--export-dir",
            files,
            "--input-optionally-enclosed-by",
            "\"")
        .refused("part-m-00000, line 4", problem, "Rows committed to t: 0.");
    assertThat(rows(database)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"InnoDB", "MyISAM"})
  void aFailureSaysHowManyRowsStay(String engine) throws Exception {
    TestDatabase database = people("ALTER TABLE t ENGINE = " + engine);
    Path files = file(lines(20));
    Files.writeString(files.resolve("part-m-00001"), "21,a,1,null\n21,a,1,null\n");
    Ladle.Run run = export(database, files);
    long kept = Long.parseLong(database.rows("SELECT COUNT(*) FROM t").get(0));
    assertThat(kept).isPositive();
    run.refused("part-m-00001, line 2", "Rows committed to t: " + Words.number(kept) + ".");
  }

  @ParameterizedTest
  @CsvSource({"512, ''", "513, ''", "514, ''", "1026, ''", "1500, ?maxAllowedPacket=4096"})
  void everyRowArrivesWhereverTheStatementsEnd(int count, String settings) throws Exception {
    TestDatabase database = people("");
    Ladle.run(
            "export",
            "--connect",
            database.url() + settings,
            "--username",
            "root",
            "--table",
            "t",
            "--export-dir",
            file(lines(count)))
        .succeeded();
    assertThat(database.rows("SELECT COUNT(*), MIN(id), MAX(id) FROM t"))
        .containsExactly(count + "|1|" + count);
  }

  @Test
  void theReplacementCharacterIsTextAndABadByteIsNot() throws Exception {
    TestDatabase database =
        TestDatabase.create()
            .execute(
                "CREATE TABLE raw (id INT PRIMARY KEY, name VARBINARY(9)); INSERT INTO raw VALUES"
                    + " (1, X'EFBFBD'), (2, X'EFBFBDFF');CREATE TABLE t (id INT PRIMARY KEY, name"
                    + " VARCHAR(9)) CHARSET utf8mb4");
    for (String id : List.of("1", "2")) {
      Ladle.run(
              "import",
              database.login(),
              "--table",
              "raw",
              "--where",
              "id = " + id,
              "--as-parquetfile",
              "--target-dir",
              root.resolve(id))
          .succeeded();
    }
    export(database, root.resolve("1")).succeeded();
    export(database, root.resolve("2")).refused("is not UTF-8 text");
    assertThat(database.rows("SELECT HEX(name) FROM t")).containsExactly("EFBFBD");
  }

  @Test
  void aStagingTableMakesItAllOrNothing() throws Exception {
    TestDatabase database = people("CREATE TABLE stage LIKE t; INSERT INTO t (id) VALUES (0)");
    List<String> staged = List.of("--staging-table", "stage", "--clear-staging-table");
    export(database, file(lines(9000) + "x,a,1,null\n"), staged)
        .refused("line 9001", "t is untouched");
    export(database, file(lines(3)), "--staging-table", "stage")
        .refused("not empty", "--clear-staging-table");
    export(database, file(lines(3) + "0,a,1,null\n"), staged)
        .refused("Duplicate entry", "t is untouched");
    export(database, file(lines(3)), "--staging-table", "t", "--clear-staging-table")
        .misused("the target itself");
    assertThat(rows(database)).hasSize(1);
    export(database, file(lines(9000)), staged, "--validate").succeeded();
    assertThat(database.rows("SELECT COUNT(*), MAX(id), (SELECT COUNT(*) FROM stage) FROM t"))
        .containsExactly("9001|9000|0");
  }

  @Test
  void anUpdateKeyChangesRowsAndAllowInsertAddsTheRest() throws Exception {
    TestDatabase database =
        people("INSERT INTO t VALUES (1, 'a', 1, NULL), (2, 'old', 0, NULL), (9, 'kept', 9, NULL)");
    Path files = file(lines(5));
    Ladle.Run updated = export(database, files, "--update-key", "id").succeeded();
    assertThat(updated.out()).contains("2 rows");
    assertThat(updated.err()).contains("Left out 3 rows");
    assertThat(rows(database))
        .containsExactly("1|a|1.00|NULL", "2|a|1.00|NULL", "9|kept|9.00|NULL");
    export(database, files, "--update-key", "id", "--validate").refused("--validate failed");
    export(
            database,
            file("1,new\n3,new\n"),
            "--columns",
            "id,name",
            "--update-key",
            "id",
            "--update-mode",
            "allowinsert")
        .succeeded();
    assertThat(rows(database))
        .containsExactly("1|new|1.00|NULL", "2|a|1.00|NULL", "3|new|NULL|NULL", "9|kept|9.00|NULL");
    database.execute("ALTER TABLE t DROP PRIMARY KEY");
    export(database, files, "--update-key", "id", "--update-mode", "allowinsert")
        .refused("unique index");
  }

  @Test
  void writersThatDeadlockStillWriteEveryRow() throws Exception {
    TestDatabase database = people("");
    Path files = file(lines(3000));
    Files.writeString(
        files.resolve("part-m-00001"),
        IntStream.range(0, 3000).mapToObj(i -> (3000 - i) + ",a,1,null\n").collect(joining()));
    export(database, files, "--update-key", "id", "--update-mode", "allowinsert").succeeded();
    assertThat(database.rows("SELECT COUNT(*) FROM t")).containsExactly("3000");
  }

  @ParameterizedTest
  @CsvSource({"INTO, 0, 3", "COMMIT, 1, 0"})
  void aLostConnectionIsRetriedUnlessTheCommitIsInDoubt(String lostAt, int exitCode, int rows)
      throws Exception {
    TestDatabase database = people("");
    AtomicBoolean lost = new AtomicBoolean();
    try (Relay relay = new Relay(database)) {
      List<String> login =
          relay.watchedBy(
              message -> {
                if (message.contains(lostAt) && !lost.getAndSet(true)) {
                  throw new IOException("cut");
                }
              });
      Ladle.Run run =
          Ladle.run("export", login, "--table", "t", "--export-dir", file(lines(3)))
              .exited(exitCode);
      assertThat(run.err()).contains(exitCode == 0 ? "Trying again" : "0, and perhaps 3 more");
      assertThat(rows(database)).hasSize(rows);
    }
  }

  @Test
  void aProcedureIsCalledForEachRow() throws Exception {
    TestDatabase database =
        people(
            "CREATE PROCEDURE put(n INT, day DATE) INSERT INTO t (id, born) VALUES (n * 10, day)");
    Ladle.run(
            "export",
            database.login(),
            "--call",
            "put",
            "--export-dir",
            file("1,2024-01-02\n2,null\n"))
        .succeeded();
    assertThat(rows(database)).containsExactly("10|NULL|NULL|2024-01-02", "20|NULL|NULL|NULL");
    Ladle.run("export", database.login(), "--call", "absent", "--export-dir", root)
        .refused("no procedure 'absent'");
  }

  @Test
  void aPatternChoosesFilesOrOneDirectory() throws Exception {
    TestDatabase database = people("");
    Path files = file(lines(1));
    Files.writeString(files.resolve("part-m-00001"), "2,b,1,null\n");
    Files.writeString(files.resolve("other"), "3,c,1,null\n");

    export(database, files.resolve("part-*")).succeeded();
    assertThat(database.rows("SELECT id FROM t ORDER BY id")).containsExactly("1", "2");
    export(database, root.resolve("in*"), "--update-key", "id", "--update-mode", "allowinsert")
        .succeeded();
    assertThat(rows(database)).hasSize(3);

    file(lines(1));
    export(database, root.resolve("in*")).refused("one directory at a time");
    export(database, files.resolve("none*")).refused("matches nothing");
    export(database, files.resolve("part-[")).misused("brackets");
  }

  @Test
  void wrongRequestsWriteNothing() throws Exception {
    TestDatabase database = people("");
    Path files = file(lines(1));
    export(database, root.resolve("absent")).refused("--export-dir", "does not exist");
    export(database, file("id,name,score,born\n" + lines(1))).refused("header");
    export(database, files, "--columns", "id,nome").refused("'nome'", "Choose from");
    export(database, files, "--update-mode", "allowinsert").misused("--update-key");
    export(database, files, "--update-key", "id", "--staging-table", "s")
        .misused("can only add rows");
    export(database, files, "--hcatalog-table", "h").misused("--hcatalog-table");
    assertThat(rows(database)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"InnoDB", "MyISAM"})
  void anIdOfZeroInForeignParquetIsNotRenumbered(String engine) throws Exception {
    TestDatabase database =
        TestDatabase.create()
            .execute(
                "SET sql_mode = 'NO_AUTO_VALUE_ON_ZERO'; CREATE TABLE t (id INT AUTO_INCREMENT"
                    + " PRIMARY KEY, name TEXT) ENGINE = "
                    + engine
                    + "; INSERT INTO t VALUES (0, 'unknown'), (1, 'a')");
    Path files = Copier.IMPORT.copy(root, database.login(), "--table", "t").partition();
    Files.delete(files.resolve("_ladle.json"));
    database.execute("DELETE FROM t");

    for (int run = 0; run < 2; run++) {
      export(database, files, "--update-key", "id", "--update-mode", "allowinsert").succeeded();
    }

    assertThat(rows(database)).containsExactly("0|unknown", "1|a");
  }

  @ParameterizedTest
  @ValueSource(strings = {"--as-parquetfile", "--as-textfile"})
  void theEmptyEnumValueThatImportWroteGoesBack(String format) throws Exception {
    TestDatabase database =
        TestDatabase.create()
            .execute(
                "SET sql_mode = ''; CREATE TABLE t (id INT PRIMARY KEY, e ENUM('a'), name"
                    + " VARCHAR(3)); INSERT INTO t VALUES (1, 'invalid', 'x'), (2, 'a', 'y')");
    Ladle.run(
            "import", database.login(), "--table", "t", "--target-dir", root.resolve("out"), format)
        .succeeded();

    export(database.execute("DELETE FROM t"), root.resolve("out")).succeeded();

    assertThat(database.rows("SELECT id, CAST(e AS UNSIGNED) FROM t ORDER BY id"))
        .containsExactly("1|0", "2|1");
    // Another tool's empty field may be a mistake, so it does not become that value.
    export(database, file("3,,x\n")).refused("'e'");
    assertThat(rows(database)).hasSize(2);
    database.execute("DELETE FROM t; ALTER TABLE t MODIFY name VARCHAR(0)");
    export(database, root.resolve("out")).refused("'name'");
    assertThat(rows(database)).isEmpty();
  }

  @Test
  void aTriggerFiresOnceAndZeroKeepsItsSign() throws Exception {
    TestDatabase database =
        TestDatabase.create()
            .execute(
                "CREATE TABLE t (id INT PRIMARY KEY, s VARCHAR(3), d DOUBLE, f FLOAT); CREATE TABLE"
                    + " seen (id INT) ENGINE = MyISAM; CREATE TRIGGER note AFTER INSERT ON t FOR"
                    + " EACH ROW INSERT INTO seen VALUES (NEW.id)");
    export(database, file("1,a,-0.0,-0.0\n2,c     ,0,0\n")).succeeded();
    assertThat(database.rows("SELECT id FROM seen")).containsExactly("1", "2");
    assertThat(database.rows("SELECT CONCAT(d, ' ', f) FROM t ORDER BY id"))
        .containsExactly("-0 -0", "0 0");
  }

  @Test
  void zeroIsNoLabelUnlessTheEnumListsIt() throws Exception {
    TestDatabase database =
        TestDatabase.create().execute("CREATE TABLE t (a ENUM('x', '0'), b ENUM('x', 'y'))");
    export(database, file("0,0\n")).refused("column b", "not a label");
    export(database, file("0,y\n")).succeeded();
    assertThat(rows(database)).containsExactly("0|y");
  }
}
