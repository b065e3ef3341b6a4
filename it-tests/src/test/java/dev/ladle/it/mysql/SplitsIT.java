package dev.ladle.it.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.common.run.Reporter;
import dev.ladle.extractor.jdbc.connection.JdbcPool;
import dev.ladle.extractor.mysql.connection.MySqlDialect;
import dev.ladle.extractor.mysql.connection.MySqlLogin;
import dev.ladle.extractor.mysql.metadata.MySqlMetadata;
import dev.ladle.extractor.mysql.read.MySqlSplitter;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.split.SplitSizes;
import dev.ladle.testkit.Duck;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.TestDatabase;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Every row is read once, and the work is shared evenly, whatever the split column holds. */
class SplitsIT {
  private static final int ROWS = 2000;

  /** A type, and a skewed value of it for each {@code n}. */
  private static final List<List<String>> KEYS =
      List.of(
          List.of("BIGINT", "IF(n = 1, 9223372036854775807, n - 1000)"),
          List.of("BIGINT UNSIGNED", "18446744073709551615 - n"),
          List.of("INT(9) ZEROFILL", "n * n"),
          List.of(
              "DECIMAL(65,30)",
              "10000000000000000000000000 + n * 0.000000000000000000000000000001"),
          List.of("FLOAT", "1234567 + n / 8"),
          List.of("DOUBLE", "IF(n % 2, 1 + n * 2.3e-16, -1e300 / n)"),
          List.of(
              "DATE",
              "CASE n % 50 WHEN 0 THEN '0000-00-00' WHEN 1 THEN '2024-02-31' WHEN 2 THEN"
                  + " '2024-05-00' ELSE '2022-01-01' + INTERVAL n DAY END"),
          List.of("DATETIME(6)", "'2024-05-01' + INTERVAL n MICROSECOND"),
          List.of("TIMESTAMP(3) NULL", "FROM_UNIXTIME(1730613600 + (n - 1000) * 600.001)"),
          List.of("TIME(2)", "SEC_TO_TIME((n - 1000) * 999.99)"),
          List.of("YEAR", "IF(n % 256 = 0, 0, 1900 + n % 256)"),
          List.of("BIT(64)", "n << 53"),
          List.of("ENUM('z','y','9','8','10','b','a','1','0','m','B2','')", "1 + n % 12"),
          List.of("SET('z','a','2','1','m')", "n % 32"),
          List.of(
              "VARCHAR(40) COLLATE utf8mb4_general_ci",
              "CONCAT(ELT(1 + n % 6, 'a', 'A', 'á', 'Z', '勺', '😀'), n % 500, REPEAT(' ', n % 2))"),
          List.of(
              "VARCHAR(40) COLLATE utf8mb4_unicode_ci",
              "CONCAT('/p?q=', ELT(1 + n % 4, 'ß', 'ss', '\\'', '\\\\'), LEFT(SHA2(n, 256), 32))"),
          List.of(
              "VARCHAR(40) COLLATE utf8mb4_bin",
              "CONCAT(n % 300, ELT(1 + n % 7, '', ' ', '\\t', '\\0', 'a', 'A', '%'))"),
          List.of("CHAR(9) CHARACTER SET latin1", "CONCAT(ELT(1 + n % 4, 'å', 'Ä', 'z', '€'), n)"),
          List.of(
              "VARCHAR(9) CHARACTER SET sjis",
              "CAST(UNHEX(CONCAT(HEX(0x81 + n % 30), HEX(0x80 + n % 97))) AS CHAR CHARACTER SET"
                  + " sjis)"),
          List.of("VARBINARY(16)", "UNHEX(LEFT(LEFT(SHA2(n, 256), 32), 2 + 2 * (n % 9)))"));

  private static TestDatabase keys;
  @TempDir Path root;

  @BeforeAll
  static void createTables() throws Exception {
    keys = TestDatabase.create();
    StringBuilder script =
        new StringBuilder("SET sql_mode = 'ALLOW_INVALID_DATES', time_zone = '+00:00';");
    for (int key = 0; key < KEYS.size(); key++) {
      String type = KEYS.get(key).get(0);
      script
          .append(
              "CREATE TABLE k"
                  + key
                  + " (id INT PRIMARY KEY, s "
                  + type
                  + ", plain "
                  + type
                  + ", part INT, KEY (s, part));")
          .append(
              "INSERT INTO k"
                  + key
                  + " (id, s, part) SELECT n, "
                  + KEYS.get(key).get(1)
                  + ", NULLIF(n % 7, 0) FROM "
                  + Tables.numbers(ROWS)
                  + ";")
          .append(
              "UPDATE k"
                  + key
                  + " SET s = NULL WHERE id % 97 = 0; UPDATE k"
                  + key
                  + " SET plain = s; ANALYZE TABLE k"
                  + key
                  + ";");
    }
    keys.execute(script.toString());
  }

  static Stream<Arguments> keyTypes() {
    return IntStream.range(0, KEYS.size())
        .mapToObj(key -> Arguments.of(KEYS.get(key).get(0), "k" + key));
  }

  private List<List<String>> idsByTask(List<String> login, Object... options) throws IOException {
    return Copier.text(root, login, List.of(options), "--columns", "id").files();
  }

  private void assertWhole(Copier copier, int rows, Object... options) throws Exception {
    if (copier == Copier.SYNC) {
      copier.copy(root, options).holdsIdsUpTo(rows);
    } else {
      assertThat(Copier.text(root, List.of(options), "--columns", "id").lines())
          .containsExactlyInAnyOrderElementsOf(
              IntStream.rangeClosed(1, rows).mapToObj(Integer::toString).toList());
    }
  }

  private static void assertExactAndEven(List<List<String>> tasks, int rows) {
    assertThat(tasks.stream().flatMap(List::stream).map(Integer::valueOf).sorted().toList())
        .isEqualTo(IntStream.rangeClosed(1, rows).boxed().toList());
    assertThat(tasks.stream().map(List::size)).hasSize(4).allMatch(size -> size < rows * 0.42);
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("keyTypes")
  void everyKindOfKeyIsExactAndEven(String type, String table) throws Exception {
    List<String> login = type.startsWith("TIMESTAMP") ? Tables.loginInToronto(keys) : keys.login();
    for (String splitBy : List.of("s", "plain", "s,part")) {
      assertExactAndEven(idsByTask(login, "--table", table, "--split-by", splitBy), ROWS);
    }
  }

  /** A large table is cut by walking its index. A slow pace makes a small one count as large. */
  @ParameterizedTest(name = "{0}")
  @MethodSource("keyTypes")
  void aWalkAlongTheIndexIsExactToo(String type, String table) throws Exception {
    List<String> login = type.startsWith("TIMESTAMP") ? Tables.loginInToronto(keys) : keys.login();
    try (JdbcPool database =
        MySqlDialect.connect(
            new MySqlLogin(login.get(1), "root", null, Map.of()), 1, Reporter.NONE)) {
      Relation relation = new MySqlMetadata(database).table(table);
      Selection all = new Selection(relation, Sql.TRUE);
      List<Integer> ids = new ArrayList<>();
      List<Sql> ranges =
          new MySqlSplitter(database, new MySqlMetadata(database), new SplitSizes(1, 50))
              .ranges(all, relation.require(List.of("s", "part"), "--split-by"));
      for (Sql range : ranges) {
        ids.addAll(database.list(all.and(range).select("id"), row -> row.getInt(1)));
      }
      // Only a column that is compared as it stands can use its index.
      assertThat(ranges.size())
          .isBetween(type.matches("(FLOAT|DOUBLE|TIME\\(|YEAR|BIT|ENUM|SET).*") ? 1 : 10, 40);
      assertThat(ids.stream().sorted().toList())
          .isEqualTo(IntStream.rangeClosed(1, ROWS).boxed().toList());
    }
  }

  @Test
  void aCompositeKeyWhoseFirstColumnNeverVariesIsEven() throws Exception {
    TestDatabase database =
        TestDatabase.create()
            .execute(
                "CREATE TABLE t (shop CHAR(1), id INT, PRIMARY KEY (shop, id)); INSERT INTO t"
                    + " SELECT 'a', n FROM "
                    + Tables.numbers(ROWS));
    assertExactAndEven(idsByTask(database.login(), "--table", "t"), ROWS);
  }

  @Test
  void oneHugeIdLeavesThePlanSmallAndEven() throws Exception {
    TestDatabase database =
        TestDatabase.create()
            .execute(
                "CREATE TABLE t (k BIGINT PRIMARY KEY, id INT); INSERT INTO t SELECT IF(n = 1, 1 <<"
                    + " 62, n), n FROM "
                    + Tables.numbers(ROWS));
    assertExactAndEven(idsByTask(database.login(), "--table", "t"), ROWS);
    Copier.SYNC.copy(root, database.login(), "--table", "t").holdsIdsUpTo(ROWS);
  }

  @ParameterizedTest
  @EnumSource
  void aNullSplitValueIsRead(Copier copier) throws Exception {
    TestDatabase database =
        TestDatabase.create()
            .execute(
                "CREATE TABLE t (id INT PRIMARY KEY, s INT); INSERT INTO t VALUES (1, 1), (2, 9),"
                    + " (3, NULL)");
    assertWhole(copier, 3, database.login(), "--table", "t", "--split-by", "s");
  }

  @ParameterizedTest
  @EnumSource
  void smallTablesAreWholeAtAnyNumberOfTasks(Copier copier) throws Exception {
    TestDatabase database =
        Tables.numbered(10)
            .execute(
                """
                CREATE TABLE words (s VARCHAR(9) COLLATE utf8mb4_general_ci PRIMARY KEY, id INT);
                INSERT INTO words VALUES ('0', 1), ('a', 2), ('b', 3), ('c', 4), ('f', 5);
                CREATE TABLE one LIKE t; INSERT INTO one SELECT * FROM t WHERE id = 1;
                CREATE TABLE nothing LIKE t;
                """);
    for (int tasks : List.of(1, 2, 3, 16)) {
      assertWhole(copier, 10, database.login(), "--table", "t", "-m", tasks);
      assertWhole(copier, 5, database.login(), "--table", "words", "-m", tasks);
    }
    assertWhole(copier, 1, database.login(), "--table", "one");
    assertWhole(copier, 0, database.login(), "--table", "nothing");
  }

  @Test
  void aTableWithNoKeyKeepsItsRepeatedRows() throws Exception {
    TestDatabase database =
        TestDatabase.create()
            .execute("CREATE TABLE t (s INT); INSERT INTO t VALUES (1), (1), (NULL), (2)");
    assertThat(
            Copier.IMPORT
                .copy(root, database.login(), "--table", "t")
                .rows("SELECT s FROM t ORDER BY s"))
        .containsExactly("1", "1", "2", "NULL");
  }

  @Test
  void aTextKeyWhoseOrderIsNotThatOfItsBytesIsSyncedWhole() throws Exception {
    TestDatabase database =
        TestDatabase.create()
            .execute(
                "CREATE TABLE t (k VARCHAR(9) COLLATE utf8mb4_general_ci PRIMARY KEY, id"
                    + " INT);INSERT INTO t SELECT CONCAT(ELT(1 + n % 4, 'a', 'B', 'é', 'Z'), n), n"
                    + " FROM "
                    + Tables.numbers(30_000)
                    + "; ANALYZE TABLE t");
    Copier.SYNC.copy(root, database.login(), "--table", "t").holdsIdsUpTo(30_000);
  }

  @Test
  void aSmallIncrementIsOneFile() throws Exception {
    TestDatabase database =
        Tables.numbered(1000)
            .execute("ALTER TABLE t ADD u DATETIME DEFAULT '2024-05-01 08:00:00', ADD KEY (u)");
    List<Object> sync =
        List.of(
            "sync",
            database.login(),
            "--table",
            "t",
            "--check-column",
            "u",
            "--warehouse-dir",
            root,
            "-m",
            16);
    Ladle.run(sync, "--dt", "2024-05-01").succeeded();
    database.execute("UPDATE t SET u = '2024-05-02 08:00:00' WHERE id % 10 = 0");
    Ladle.run(sync, "--dt", "2024-05-02").succeeded();
    Path increment = root.resolve("ods_t/dt=2024-05-02");
    assertThat(Duck.rows(increment, "SELECT count(*) FROM t")).containsExactly("100");
    assertThat(increment.toFile().list((directory, name) -> name.startsWith("part-"))).hasSize(1);
  }
}
