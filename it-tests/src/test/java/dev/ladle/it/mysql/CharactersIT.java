package dev.ladle.it.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.Nightly;
import dev.ladle.testkit.TestDatabase;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Text that does not convert cleanly, and sessions that are set up to change it. */
class CharactersIT {
  @TempDir Path root;

  private static TestDatabase holding(String charset, String... hex) throws Exception {
    TestDatabase database =
        TestDatabase.create()
            .execute(
                "CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, v VARCHAR(9) CHARACTER SET "
                    + charset
                    + ")");
    for (String value : hex) {
      database.execute("INSERT INTO t (v) VALUES (_" + charset + " x'" + value + "')");
    }
    return database;
  }

  @ParameterizedTest
  @CsvSource({
    "gbk, C1F5FE9F, 3F, SYNC",
    "gbk, C1F5FE9F, 3F, IMPORT",
    "sjis, 8740, 3F, SYNC",
    "tis620, DB, 3F, SYNC",
    "cp1250, 81, 3F, IMPORT",
    "ucs2, D83D, 003F, SYNC"
  })
  void aLostCharacterIsCountedAndARealQuestionMarkIsNot(
      String charset, String unmapped, String questionMark, Copier copier) throws Exception {
    Copier.Copy copy =
        copier.copy(
            root, holding(charset, unmapped, questionMark, unmapped).login(), "--table", "t");

    assertThat(copy.rows("SELECT v FROM t WHERE id = 2")).containsExactly("?");
    assertThat(copy.rows("SELECT v FROM t WHERE id = 1").get(0)).matches("刘?[?\uFFFD]");
    assertThat(copy.run().err()).contains("Column v has 2 values", "character set");
  }

  @Test
  void aPairOfSurrogatesBecomesItsCharacter() throws Exception {
    TestDatabase database = holding("ucs2", "0061D83DDE00");

    Copier.Copy copy = Copier.SYNC.copy(root, database.login(), "--table", "t", "--verify");

    assertThat(copy.rows("SELECT v FROM t")).containsExactly("a😀");
    assertThat(Copier.text(root, database.login(), "--table", "t").lines())
        .containsExactly("1,a😀");
    assertThat(
            Copier.text(
                    root, database.login(), "--query", "SELECT v FROM t WHERE $CONDITIONS", "-m", 1)
                .lines())
        .containsExactly("a😀");
  }

  @Test
  void verifyWarnsOfLostCharactersToo() throws Exception {
    Nightly table =
        new Nightly(
                holding("gbk", "C1F5FE9F")
                    .execute("ALTER TABLE t ADD u DATETIME DEFAULT '2024-01-01'"),
                root)
            .loaded();

    assertThat(
            Ladle.run("verify", table.db().login(), "--table", "t", "--warehouse-dir", root)
                .succeeded()
                .err())
        .contains("Column v has 1 value");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          DATE                         | '2024-05-00' | '2024-06-00' | d=2024-05-00 | d=2024-06-00
          VARCHAR(9) CHARACTER SET gbk | _gbk x'FE9F' | _gbk x'FEA0' | d=0xFE9F     | d=0xFEA0
          """)
  void keysThatWouldBeStoredAsOneAreNamedAsMySqlHasThem(
      String type, String one, String other, String first, String second) throws Exception {
    TestDatabase database =
        TestDatabase.create()
            .execute(
                "SET sql_mode = ''; CREATE TABLE t (d "
                    + type
                    + " PRIMARY KEY); INSERT INTO t VALUES ("
                    + one
                    + "), ("
                    + other
                    + ")");

    Copier.SYNC
        .copy(root, database.login(), "--table", "t")
        .run()
        .refused(first, second, "--merge-key");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "connectionCollation=latin1_swedish_ci",
        "characterEncoding=latin1",
        "characterSetResults=latin1",
        "sessionVariables=sql_mode='PAD_CHAR_TO_FULL_LENGTH'",
        "sessionVariables=sql_mode='ANSI,NO_BACKSLASH_ESCAPES'",
        "sessionVariables=max_execution_time=1",
        "sessionVariables=max_join_size=2",
        "sessionVariables=sql_select_limit=1",
        "maxRows=1",
        "sessionVariables=autocommit=0",
        "sessionVariables=sql_safe_updates=1"
      })
  void noSettingOfTheUrlChangesAResult(String setting) throws Exception {
    TestDatabase database =
        TestDatabase.create()
            .execute(
                "CREATE TABLE t (id INT PRIMARY KEY, v CHAR(9)); CREATE TABLE back LIKE t; INSERT"
                    + " INTO t VALUES (1, '勺'), (2, '勺'), (3, '勺'), (4, '?')");
    List<String> login = List.of("--connect", database.url() + "?" + setting, "--username", "root");
    List<String> rows = List.of("1|勺", "2|勺", "3|勺");

    for (Copier copier : Copier.values()) {
      Copier.Copy copy =
          copier.copy(
              root,
              login,
              "--table",
              "t",
              "--where",
              "v = '勺' AND SLEEP(0.005) = 0",
              copier == Copier.SYNC ? List.of("--verify") : List.of());
      assertThat(copy.rows("FROM t ORDER BY id")).isEqualTo(rows);

      Ladle.run(
              "export",
              login,
              "--table",
              "back",
              "--export-dir",
              copy.partition(),
              "--update-key",
              "id",
              "--update-mode",
              "allowinsert")
          .succeeded();
      assertThat(database.rows("SELECT * FROM back ORDER BY id")).isEqualTo(rows);
    }
  }
}
