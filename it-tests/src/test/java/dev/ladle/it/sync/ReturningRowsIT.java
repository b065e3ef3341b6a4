package dev.ladle.it.sync;

import static dev.ladle.testkit.Nightly.FIRST;
import static dev.ladle.testkit.Nightly.SECOND;
import static dev.ladle.testkit.Nightly.THIRD;
import static dev.ladle.testkit.Nightly.names;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.it.mysql.Tables;
import dev.ladle.testkit.Duck;
import dev.ladle.testkit.Nightly;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Rows that leave MySQL for a night and come back with their old stamps. */
class ReturningRowsIT {
  @TempDir Path root;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          drop | INT         | n                               | 3
          mark | INT         | n                               | 3
          drop | VARCHAR(20) | CONCAT('it''s é', n)            | 30
          mark | BINARY(16)  | UNHEX(MD5(n))                   | 30
          drop | DATETIME(3) | '2020-01-01' + INTERVAL n HOUR  | 30
          mark | INT         | n                               | 1500
          """)
  void theyAreBackTheNextNight(String deletes, String keyType, String key, int count)
      throws Exception {
    List<String> options = List.of("--deletes", deletes, "--max-deleted", "100%");
    Nightly table =
        Nightly.of(
                root,
                "CREATE TABLE t (id "
                    + keyType
                    + " PRIMARY KEY, n INT, u DATETIME, KEY (u)); INSERT INTO t SELECT "
                    + key
                    + ", n, '2024-01-01' FROM "
                    + Tables.numbers(2000))
            .loaded(options);
    String live =
        "SELECT count(*), sum(n) FROM t"
            + (deletes.equals("mark") ? " WHERE deleted_dt IS NULL" : "");
    table
        .execute(
            "CREATE TABLE away SELECT * FROM t WHERE n <= "
                + count
                + "; DELETE FROM t WHERE n <= "
                + count)
        .sync(FIRST, options)
        .succeeded();
    assertThat(Duck.rows(table.snapshot(FIRST), live).get(0)).startsWith((2000 - count) + "|");

    table.execute("INSERT INTO t SELECT * FROM away").sync(SECOND, options, "--verify").succeeded();

    assertThat(Duck.rows(table.snapshot(SECOND), live)).containsExactly("2000|2001000");
    assertThat(table.sync(THIRD, options).succeeded().err()).isEmpty();
  }

  @Test
  void rowsThatAFilterLeavesOutStayOut() throws Exception {
    List<String> options =
        List.of("--deletes", "drop", "--where", "id <> 1", "--delete-when", "name = 'b'");
    Nightly table = Nightly.ofThreeRows(root).loaded(options);

    assertThat(table.sync(FIRST, options).succeeded().err()).isEmpty();

    assertThat(table.names(FIRST)).containsExactly("3|c");
    assertThat(names(table.increment(FIRST))).isEmpty();
  }
}
