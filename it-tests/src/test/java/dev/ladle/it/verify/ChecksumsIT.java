package dev.ladle.it.verify;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import dev.ladle.it.mysql.Tables;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.StringJoiner;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** MySQL and Ladle must hash equal values alike, and unequal ones not. */
class ChecksumsIT {
  private static final String BAD_DATES =
      """
      SET sql_mode = 'ALLOW_INVALID_DATES';
      INSERT INTO t (id, d, dt, dt6, ts) VALUES
        (5, '0000-00-00', '2024-02-31 01:00:00', '2024-05-00', 0), (6, '2023-02-29', '0000-01-01', 0, 0);
      """;

  @TempDir Path warehouse;

  private Copy everyType(String... options) throws Exception {
    String script =
        new String(getClass().getResourceAsStream("/types/every-type.sql").readAllBytes(), UTF_8);
    return Copy.of(warehouse, script + "RENAME TABLE every_type TO t;" + BAD_DATES, options)
        .synced(1);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "--timestamps int64",
        "--timestamps int96 --time-zone Asia/Tokyo",
        "--timestamps string",
        "--timestamps string --time-zone +05:30",
        "--as-textfile --escaped-by \\\\",
        "--as-textfile --escaped-by \\\\ --time-zone +08:00"
      })
  void fetchesNothingFromAnEqualTableOfEveryType(String options) throws Exception {
    Copy copy =
        everyType((options + (options.contains("text") ? " --null-string nil" : "")).split(" "));
    JsonObject found = copy.found(0);
    assertThat(found.get("rows").getAsInt()).isEqualTo(6);
    assertThat(Copy.fetched(found)).isZero();

    copy.execute(
        "UPDATE t SET dt = dt + INTERVAL 8 HOUR, ts6 = ts6 + INTERVAL 1 MICROSECOND WHERE id = 3");
    assertThat(
            copy.found(3, "--max-rows-per-second", 1000)
                .getAsJsonObject("differentColumns")
                .keySet())
        .containsExactly("dt", "ts6");
    copy.verify("--repair").succeeded();
  }

  @Test
  void noticesAChangeInAnySingleColumn() throws Exception {
    Copy copy = everyType().execute("CREATE TABLE was AS SELECT * FROM t WHERE id < 5");
    List<String> columns =
        copy.database().rows("SHOW COLUMNS FROM t").stream()
            .skip(1)
            .map(row -> row.split("\\|", -1)[0])
            .toList();
    for (String column : columns) {
      String setFrom =
          "UPDATE t, was SET t." + column + " = was." + column + " WHERE t.id = 1 AND was.id = ";
      copy.execute(setFrom + (columns.indexOf(column) % 2 == 0 ? 2 : 4));
      assertThat(copy.found(3).getAsJsonObject("differentColumns").keySet())
          .containsExactly(column);
      copy.execute(setFrom + 1);
    }
    assertThat(columns).hasSizeGreaterThan(40);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "a VARCHAR(9), b VARCHAR(9) | 'x,1', 'y' | a = 'x', b = '1,y'",
        "a VARCHAR(9), b VARCHAR(9) | '', NULL | a = NULL, b = ''",
        "a VARCHAR(9), b INT | 'x', 1 | a = 'x '",
        "a VARCHAR(9), b INT | 'e', 1 | a = 'É'",
        "a VARBINARY(9), b VARBINARY(9) | X'78FE31', 'y' | a = 'x', b = X'31FE79'",
        "a VARBINARY(9), b INT | NULL, 1 | a = X'FD'",
        "a CHAR(2) CHARSET latin1, b CHAR(2) CHARSET latin1 | 'aþ', '' | a = 'a', b = 'þ'",
        "a CHAR(2) CHARSET latin1, b CHAR(2) COLLATE utf8mb4_bin | NULL, 'b' | a = 'ý'",
        "a VARCHAR(9), b INT | NULL, 1 | a = ''; ALTER TABLE t MODIFY a VARCHAR(9) NOT NULL",
        "a DATETIME(6), b INT | '2024-03-02 00:00:00.25', 1 | b = 1; ALTER TABLE t MODIFY a"
            + " DATETIME",
        "a DATETIME, b INT | '2024-03-02 01:00:00', 1 | b = 1; ALTER TABLE t MODIFY a DATE",
        "a INT, b INT | 1, 2 | a = 2, b = 1",
        "a INT, b INT | 1, 23 | a = 12, b = 3",
        "a DOUBLE, b INT | 0, 1 | a = -0e0",
        "a DOUBLE, b INT | 7.999999999999999, 1 | a = 8",
        "a DOUBLE, b INT | 4.9e-324, 1 | a = 1e-323",
        "a FLOAT, b INT | 1234567, 1 | a = 1234568",
        "a FLOAT(7,2), b DOUBLE(20,10) | 1.1, -0.0000000001 | a = 1.11",
        "a DATE, b INT | '2024-03-02', 1 | a = '2024-02-31'",
        "a LONGBLOB, b MEDIUMTEXT | REPEAT('x', 3000000), 'é' | a = CONCAT(REPEAT('x', 2999999),"
            + " 'y')"
      })
  void tellsApartValuesThatLookAlike(String columns, String values, String change)
      throws Exception {
    Copy copy =
        Copy.of(
                warehouse,
                "CREATE TABLE t (id INT PRIMARY KEY, "
                    + columns
                    + "); INSERT INTO t VALUES (1, "
                    + values
                    + ")")
            .synced(1);
    assertThat(Copy.fetched(copy.found(0))).isZero();
    copy.execute("SET sql_mode = 'ALLOW_INVALID_DATES'; UPDATE t SET " + change);
    assertThat(Copy.counts(copy.found(3))).isEqualTo("different=1");
  }

  @Test
  void noticesKeysReplacedByOthersWithTheSameSumsOfPowersAndOfCrcs() throws Exception {
    String keys =
        "SELECT CONCAT(1, LPAD(BIN(n - 1), 8, '0')) + 0 AS id FROM "
            + Tables.numbers(256)
            + " WHERE BIT_COUNT(n - 1) % 2 = ";
    Copy copy =
        Copy.of(
                warehouse,
                "CREATE TABLE t (id INT PRIMARY KEY, "
                    + Copy.OLD
                    + "); INSERT INTO t (id) "
                    + keys
                    + 0,
                "--check-column",
                "u",
                "--deletes",
                "drop")
            .synced(1);
    String sums = "SELECT COUNT(*), SUM(id), SUM(id * id), SUM(CRC32(id)) FROM t";
    List<String> before = copy.database().rows(sums);
    copy.execute("DELETE FROM t; INSERT INTO t (id) " + keys + 1);
    assertThat(copy.database().rows(sums)).isEqualTo(before);

    copy.synced(2, "--max-deleted", 128).assertEqual(2, "SELECT id FROM t");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "a BIGINT, b BIGINT | (-9223372036854775808, 9223372036854775807), (0, NULL), (7, -1)",
        "a BIGINT UNSIGNED, b INT(5) ZEROFILL | (18446744073709551615, 42), (0, 0)",
        "a INT, b TINYINT(1) | (1, 1), (2, 0)"
      })
  void hashesIntegersAlike(String columns, String rows) throws Exception {
    Copy copy =
        Copy.of(
                warehouse,
                "CREATE TABLE t (" + columns + ", PRIMARY KEY (a)); INSERT INTO t VALUES " + rows)
            .synced(1);
    assertThat(Copy.fetched(copy.found(0))).isZero();
    copy.execute("UPDATE t SET b = IF(b <=> 1, 0, 1) ORDER BY a LIMIT 1");
    assertThat(Copy.counts(copy.found(3))).isEqualTo("different=1");
  }

  @Test
  void hashesAViewWhoseColumnsNameTheirCollations() throws Exception {
    Copy copy =
        Copy.of(
                warehouse,
                """
                CREATE TABLE base (id INT PRIMARY KEY, a VARCHAR(9), b VARCHAR(9)) CHARSET utf8mb4;
                INSERT INTO base VALUES (1, 'é', NULL), (2, NULL, '北');
                CREATE VIEW t AS SELECT id, a COLLATE utf8mb4_bin AS a,
                  b COLLATE utf8mb4_unicode_ci AS b FROM base
                """,
                "--merge-key",
                "id")
            .synced(1);
    assertThat(Copy.fetched(copy.found(0))).isZero();
  }

  @Test
  void hashesRandomFloatsAlike() throws Exception {
    Random random = new Random(4);
    StringJoiner rows = new StringJoiner(",");
    for (int id = 0; id < 6000; id++) {
      double anyBits =
          Double.longBitsToDouble(
              random.nextLong() % Double.doubleToLongBits(Double.MAX_VALUE) & Long.MAX_VALUE);
      double besidePower =
          Math.nextAfter(
              Math.scalb(1.0, random.nextInt(2000) - 1000),
              random.nextBoolean() ? 0 : Double.MAX_VALUE);
      double single = Float.intBitsToFloat(random.nextInt(Float.floatToIntBits(Float.MAX_VALUE)));
      rows.add(
          String.format(
              Locale.ROOT,
              "(%d, %.17e, %.17e, %.17e)",
              id,
              Double.isFinite(anyBits) ? -anyBits : 0,
              besidePower,
              single));
    }
    Copy copy =
        Copy.of(
                warehouse,
                "CREATE TABLE t (id INT PRIMARY KEY, a DOUBLE, b DOUBLE, c FLOAT); INSERT INTO t"
                    + " VALUES "
                    + rows)
            .synced(1);
    assertThat(Copy.fetched(copy.found(0))).isZero();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "a BIGINT UNSIGNED, b INT, PRIMARY KEY (a) | 18446744073709551615 - n * n, 0 | a",
        "a INT, b INT, PRIMARY KEY (a, b) | n % 2 - 1, n | a,b",
        "a INT, b INT, PRIMARY KEY (a, b) | n % 2, n | b,a",
        "a INT, b INT, KEY (a) | NULLIF(n, 7), 0 | a",
        "a INT, b VARCHAR(9), PRIMARY KEY (a, b) | n % 100, CONCAT('é', n) | a,b",
        "a VARCHAR(40), b INT, PRIMARY KEY (a) | IF(n % 2, LEFT(SHA2(n, 256), 40),"
            + " UPPER(LEFT(SHA2(n, 256), 40))), 0 | a",
        "a BINARY(20), b INT, PRIMARY KEY (a) | UNHEX(LEFT(SHA2(n, 256), 40)), 0 | a",
        "a DATETIME(3), b DECIMAL(30,2), PRIMARY KEY (a, b) | '2020-01-01' + INTERVAL n HOUR, -n /"
            + " 4 | a,b"
      })
  void fetchesOnlyTheBucketsThatDifferUnderAnyKey(String columns, String values, String key)
      throws Exception {
    Copy copy =
        Copy.of(
                warehouse,
                "CREATE TABLE t (v INT, "
                    + Copy.OLD
                    + ", "
                    + columns
                    + ");"
                    + Copy.insert("t (v, a, b)", "n, " + values, 12_000)
                    + "CREATE TABLE later AS SELECT * FROM t WHERE v = 9000; DELETE FROM t WHERE v"
                    + " = 9000",
                "--merge-key",
                key,
                "--check-column",
                "u",
                "--deletes",
                "drop")
            .synced(1);
    assertThat(Copy.fetched(copy.found(0))).isZero();

    copy.execute(
        "UPDATE t SET v = -v WHERE v = 7; DELETE FROM t WHERE v = 5001; INSERT INTO t SELECT * FROM"
            + " later");
    JsonObject found = copy.found(3);
    assertThat(Copy.counts(found)).isEqualTo("missing=1 extra=1 different=1");
    assertThat(Copy.fetched(found)).isBetween(2L, 3500L);

    assertThat(
            Copy.counts(
                copy.synced(2, "--audit=off")
                    .found(0, "--repair", "--max-deleted", 0, "--lookback", "0s", "-m", 1)))
        .isEqualTo("different=1");
    copy.assertEqual(2, "SELECT v FROM t");
  }

  @Test
  void hashesKeysOfOneIntegerAlike() throws Exception {
    Copy copy =
        Copy.of(
                warehouse,
                "CREATE TABLE t (id BIGINT PRIMARY KEY); INSERT INTO t VALUES"
                    + " (-9223372036854775808), (-2147483649), (-7), (0), (2147483648),"
                    + " (9223372036854775807)")
            .synced(1);
    assertThat(Copy.fetched(copy.found(0))).isZero();
    assertThat(
            Copy.counts(
                copy.execute(
                        "UPDATE t SET id = id + 1 WHERE id = -7; UPDATE t SET id = -1 WHERE id = 0")
                    .found(3)))
        .isEqualTo("missing=2 extra=2");
  }
}
