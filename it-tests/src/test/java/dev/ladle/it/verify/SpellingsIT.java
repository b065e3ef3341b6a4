package dev.ladle.it.verify;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A key that MySQL takes for the same one stays one row. */
class SpellingsIT {
  @TempDir Path warehouse;

  private Copy copy(String type, String deletes) throws Exception {
    return Copy.of(
            warehouse,
            "CREATE TABLE t (k "
                + type
                + " PRIMARY KEY, "
                + Copy.OLD
                + "); INSERT INTO t (k) VALUES ('bob'), ('Straße'), ('o''x?'), ('zed')",
            "--check-column",
            "u",
            "--deletes",
            deletes)
        .synced(1);
  }

  private static String respell(String from, String to, String stamp) {
    return "UPDATE t SET k = '" + to + "', u = '2024-" + stamp + "' WHERE k = '" + from + "';";
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "VARCHAR(9) COLLATE utf8mb4_0900_ai_ci | bob | Bób | 4",
        "VARCHAR(9) COLLATE utf8mb4_0900_ai_ci | Straße | STRASSE | 4",
        "VARCHAR(9) COLLATE utf8mb4_0900_ai_ci | o''x? | O''X? | 4",
        "VARCHAR(9) COLLATE utf8mb4_0900_ai_ci | bob | \"bob \" | 5",
        "VARCHAR(9) COLLATE utf8mb4_general_ci | Straße | STRASSE | 5",
        "VARCHAR(9) COLLATE utf8mb4_bin | bob | \"bob \" | 4",
        "VARCHAR(9) COLLATE utf8mb4_bin | bob | Bob | 5",
        "CHAR(9) COLLATE latin1_german2_ci | Straße | strasse | 4"
      })
  void followsTheColumnsOwnCollation(String type, String from, String to, int rows)
      throws Exception {
    Copy copy = copy(type, "keep").execute(respell(from, to, "03-02 10:00")).synced(2, "--verify");
    assertThat(copy.rows(2, "SELECT k FROM t")).hasSize(rows).contains(to.replace("''", "'"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"keep", "drop", "mark"})
  void staysOneRowWhenTheNewSpellingComesAfterTheWindow(String deletes) throws Exception {
    Copy copy =
        copy("VARCHAR(9)", deletes)
            .execute(
                respell("bob", "Bob", "03-03 00:30")
                    + respell("zed", "ZED", "03-02 10:00")
                    + respell("Straße", "STRAßE", "03-02 10:00"));
    assertThat(copy.synced(2, "--verify").rows(2, "SELECT k FROM t"))
        .containsExactlyInAnyOrder("bob", "STRAßE", "o'x?", "ZED");
    copy.synced(3, "--verify").assertEqual(3, "SELECT k FROM t");
  }

  @ParameterizedTest
  @ValueSource(strings = {"keep", "mark"})
  void aDeletedKeyThatReturnsInAnotherSpellingIsOneRow(String deletes) throws Exception {
    copy("VARCHAR(9)", deletes)
        .execute("DELETE FROM t WHERE k = 'bob'")
        .synced(2)
        .execute("INSERT INTO t VALUES ('BOB', '2024-03-03 10:00')")
        .synced(3)
        .assertEqual(3, "SELECT k FROM t");
  }

  @ParameterizedTest
  @ValueSource(strings = {"keep", "drop", "mark"})
  void repairReplacesKeysThatWereRespelledWithoutAStamp(String deletes) throws Exception {
    Copy copy = copy("VARCHAR(9)", deletes).execute("UPDATE t SET k = UPPER(k)");
    copy.verify("--repair").succeeded();
    copy.assertEqual(1, "SELECT k FROM t");
  }

  @Test
  void theOtherPartsOfAKeyMustBeTheSame() throws Exception {
    Copy copy =
        Copy.of(
                warehouse,
                "CREATE TABLE t (a TIMESTAMP(3) DEFAULT NOW(3), d DATE, b BINARY(1), n INT, f"
                    + " FLOAT, k VARCHAR(9), "
                    + Copy.OLD
                    + ", PRIMARY KEY (a, d, b, n, f, k));"
                    + Copy.insert(
                        "t (a, d, b, n, f, k)",
                        "'2024-01-01' + INTERVAL n % 2 HOUR, '2024-01-01', X'ff', n DIV 4, n % 4"
                            + " DIV 2, 'bob'",
                        900),
                "--check-column",
                "u",
                "--timestamps",
                "int96",
                "--time-zone",
                "+09:00",
                "--deletes=keep")
            .synced(1);
    copy.execute(
            "DELETE FROM t WHERE n = 5 AND (f = 1 OR a = '2024-01-01'); UPDATE t SET k = 'Bob', u ="
                + " '2024-03-02 10:00' WHERE n < 200")
        .synced(2, "--verify");
    assertThat(copy.rows(2, "SELECT k, count(*) FROM t GROUP BY k ORDER BY k"))
        .containsExactly("Bob|796", "bob|104");
  }

  @Test
  void eachShardHasItsOwnSpellings() throws Exception {
    Copy copy =
        Copy.of(
                warehouse,
                "CREATE TABLE t_0 (k VARCHAR(9) PRIMARY KEY, "
                    + Copy.OLD
                    + "); CREATE TABLE t_1 LIKE t_0;"
                    + "INSERT INTO t_0 (k) VALUES ('bob'); INSERT INTO t_1 (k) VALUES ('bob')",
                "--check-column",
                "u",
                "--shard-tables",
                "t_\\d",
                "--history")
            .synced(1);
    copy.execute("DELETE FROM t_0; UPDATE t_1 SET k = 'Bob', u = '2024-03-02 10:00'")
        .synced(2, "--verify");
    assertThat(copy.rows(2, "SELECT right(shard, 1), k, valid_to FROM t ORDER BY ALL"))
        .containsExactly("0|bob|2024-03-01", "1|Bob|9999-12-31", "1|bob|2024-03-01");
  }
}
