package dev.ladle.it.sync;

import static dev.ladle.testkit.Nightly.EVE;
import static dev.ladle.testkit.Nightly.FIRST;
import static dev.ladle.testkit.Nightly.SECOND;
import static dev.ladle.testkit.Nightly.THIRD;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.testkit.Duck;
import dev.ladle.testkit.Nightly;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Sync goes on from snapshots that it did not write. Row 1 differs from MySQL, to show no reload
 * where no audit mends it.
 */
class AdoptionIT {
  private static final String CHANGE =
      "UPDATE t SET name = 'B', u = '2024-03-01 10:00' WHERE id = 2";

  @TempDir Path root;

  @Test
  void fromSqoopsText() throws Exception {
    Nightly table = Nightly.ofThreeRows(root).execute(CHANGE);
    Files.writeString(
        Files.createDirectories(table.snapshot(EVE)).resolve("000000_0"),
"""
3\tc\t2024-02-03 00:00:00.0
1\ttheirs\t2024-02-01 00:00:00.0
2\t\\N\t2024-02-02 00:00:00.0
""");
    table.sync(FIRST).refused("--schema");
    List<String> layout =
        List.of(
            "--schema",
            "id bigint, name string, u string",
            "--fields-terminated-by",
            "\\t",
            "--null-string",
            "\\\\N");
    assertThat(table.sync(FIRST, layout, "--audit=off").succeeded().err())
        .contains("Going on from");
    table.sync(SECOND, "--audit=off").succeeded();

    assertThat(
            Files.readAllLines(
                table.snapshot(SECOND).resolve(table.list("dwd_t/dt=" + SECOND).get(2))))
        .containsExactly(
            "1\ttheirs\t2024-02-01 00:00:00.0",
            "2\tB\t2024-03-01 10:00:00.0",
            "3\tc\t2024-02-03 00:00:00.0");
  }

  @Test
  void fromTextIntoParquet() throws Exception {
    Nightly table = Nightly.ofThreeRows(root).execute(CHANGE);
    Files.writeString(
        Files.createDirectories(table.snapshot(EVE)).resolve("part-m-00000"),
        "2,b,2024-02-02 00:00:00.0\n1,theirs,2024-02-01 00:00:00.0\n");
    table
        .sync(
            SECOND,
            "--schema",
            "id int, name string, u timestamp",
            "--as-parquetfile",
            "--audit=off")
        .succeeded();
    assertThat(Duck.rows(table.snapshot(SECOND)))
        .containsExactly(
            "1|theirs|2024-02-01 00:00:00", "2|B|2024-03-01 10:00:00", "3|c|2024-02-03 00:00:00");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {"TIMESTAMP '2024-02-01'|2024-03-01 10:00:00", "1706745600000|1709287200000"})
  void fromParquetInAnotherOrderAndCase(String oldStamp, String newStamp) throws Exception {
    Nightly table = Nightly.ofThreeRows(root).execute(CHANGE);
    Path file = Files.createDirectories(table.snapshot(EVE)).resolve("data.parquet");
    try (Connection duck = DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = duck.createStatement()) {
      statement.execute(
          "COPY (SELECT NAME, "
              + oldStamp
              + " AS U, ID::BIGINT AS ID FROM (VALUES ('b', 2), ('theirs', 1)) v(NAME, ID)) TO '"
              + file
              + "'");
    }
    table.sync(SECOND, "--audit=off").succeeded();
    assertThat(table.names(SECOND)).containsExactly("1|theirs", "2|B", "3|c");
    assertThat(Duck.rows(table.snapshot(SECOND), "SELECT u::VARCHAR FROM t WHERE id = 2"))
        .containsExactly(newStamp);
  }

  @Test
  void fromASnapshotWithNoRowsByReadingThemAll() throws Exception {
    Nightly table = Nightly.ofThreeRows(root);
    Files.createFile(Files.createDirectories(table.snapshot(EVE)).resolve("_SUCCESS"));
    assertThat(
            table
                .sync(FIRST, "--schema", "id int, name string, u timestamp", "--as-parquetfile")
                .succeeded()
                .err())
        .contains("has no rows");
    assertThat(table.names(FIRST)).hasSize(3);
  }

  @Test
  void rowsThatWereMarkedKeepTheirDay() throws Exception {
    Nightly table = Nightly.ofThreeRows(root).execute("DELETE FROM t WHERE id < 3");
    Files.writeString(
        Files.createDirectories(table.snapshot(EVE)).resolve("part-m-00000"),
        "1,a,null,2024-02-10\n2,b,null,null\n3,c,null,null\n");
    table
        .sync(
            FIRST,
            "--deletes",
            "mark",
            "--schema",
            "id int, name string, u timestamp, deleted_dt string",
            "--as-parquetfile")
        .succeeded();
    table.sync(SECOND, "--deletes", "mark").succeeded();
    table.sync(THIRD, "--deletes", "mark").succeeded();
    assertThat(Duck.rows(table.snapshot(THIRD), "SELECT deleted_dt FROM t ORDER BY id"))
        .containsExactly("2024-02-10", FIRST, "NULL");
  }
}
