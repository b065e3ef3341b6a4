package dev.ladle.it.sync;

import static dev.ladle.testkit.Nightly.EVE;
import static dev.ladle.testkit.Nightly.FIRST;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.testkit.Duck;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.Nightly;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Parquet that real Sqoop, Hive and Spark wrote. */
class OtherWritersIT {
  private static final Path FIXTURES = Ladle.HOME.resolve("it-tests/src/test/resources/writers");
  private static final String ZONE = "Asia/Shanghai";

  @TempDir Path root;

  private Nightly snapshotBy(String writer) throws Exception {
    Nightly table = Nightly.of(root, Files.readString(FIXTURES.resolve("table.sql")));
    PathUtils.copyDirectory(FIXTURES.resolve(writer), Files.createDirectories(table.snapshot(EVE)));
    return table.execute(
        "INSERT INTO t (id, name, price, u) VALUES (4, 'd', 1, '2024-03-01 10:00')");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"sqoop-1.4.7", "hive-2.3", "hive-3.1", "hive-4.0", "spark-3.5", "spark-4"})
  void syncGoesOnFromIt(String writer) throws Exception {
    Nightly table = snapshotBy(writer);
    assertThat(table.sync(FIRST, "--time-zone", ZONE, "--verify").succeeded().err())
        .contains("Going on from");
    assertThat(Duck.rows(table.snapshot(FIRST), "SELECT id, name, price FROM t ORDER BY id"))
        .containsExactly("1||999999.99", "2|NULL|NULL", "3|中文😀|-0.05", "4|d|1.00");
  }

  @ParameterizedTest
  @ValueSource(strings = {"sqoop-1.4.7", "hive-2.3", "spark-4"})
  void verifyShowsAWrongZone(String writer) throws Exception {
    snapshotBy(writer).sync(FIRST, "--time-zone", "UTC", "--verify", "--audit=off").exited(3);
  }

  @Test
  void mergeGivesSqoopsColumnsTheirRealTypes() throws Exception {
    Path target = root.resolve("typed");
    Ladle.run(
            "merge",
            "--new-data",
            FIXTURES.resolve("sqoop-1.4.7"),
            "--target-dir",
            target,
            "--merge-key",
            "id",
            "--schema",
            "wide decimal(30,4), born date, u timestamp",
            "--sqoop-zone",
            ZONE)
        .succeeded();
    assertThat(Duck.rows(target, "SELECT wide * 2, born, u::VARCHAR FROM t ORDER BY id"))
        .containsExactly(
            "-2.0000|2024-02-29|2024-02-01 23:59:59",
            "NULL|NULL|NULL",
            "24691357802469135780246913.5782|1969-12-31|2024-02-03 00:00:00.125");
  }
}
