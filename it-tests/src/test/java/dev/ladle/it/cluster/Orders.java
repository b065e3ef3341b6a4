package dev.ladle.it.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.ladle.testkit.Duck;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.TestDatabase;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.apache.hadoop.fs.FileSystem;

/** A MySQL table that is large enough to be read in several tasks. */
record Orders(TestDatabase database) {
  static final int ROWS = 60_000;
  static final String FIRST_DAY = "2024-03-01";
  static final String SECOND_DAY = "2024-03-02";

  static Orders create() throws IOException, SQLException {
    return new Orders(
        TestDatabase.create()
            .execute(
                """
                CREATE TABLE orders (id INT PRIMARY KEY, note VARCHAR(40), price DECIMAL(9,2),
                  changed DATETIME NOT NULL, KEY (changed));
                SET cte_max_recursion_depth = 100000;
                INSERT INTO orders WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 60000)
                  SELECT i, IF(i % 7 = 0, NULL, CONCAT('订单 ', i)), i / 100, '2024-03-01 12:00:00' FROM n;
                ANALYZE TABLE orders\
                """));
  }

  void changeOnSecondDay() throws SQLException {
    database.execute(
        """
        UPDATE orders SET note = 'changed', changed = '2024-03-02 12:00:00' WHERE id % 1000 = 0;
        INSERT INTO orders VALUES (70000, 'new', 1, '2024-03-02 13:00:00')\
        """);
  }

  /** The command, but for its login. */
  static List<String> sync(Object warehouse, String day) {
    return List.of(
        "sync",
        "--table",
        "orders",
        "--check-column",
        "changed",
        "--time-zone",
        "UTC",
        "--warehouse-dir",
        warehouse.toString(),
        "--dt",
        day);
  }

  /** Makes a full load last that long. */
  static List<String> lasting(int seconds) {
    return List.of("--max-rows-per-second", Integer.toString(ROWS / seconds));
  }

  void assertCopiedTo(Path partition) throws SQLException {
    assertThat(Duck.rows(partition, "SELECT id, note, price FROM t ORDER BY id"))
        .isEqualTo(database.rows("SELECT id, note, price FROM orders ORDER BY id"));
  }

  void assertCopiedTo(FileSystem hdfs, String partition, Path scratch)
      throws IOException, SQLException {
    assertCopiedTo(download(hdfs, partition, scratch));
  }

  static Path download(FileSystem hdfs, String partition, Path scratch) throws IOException {
    Path copy = Files.createTempDirectory(scratch, "copy").resolve("partition");
    hdfs.copyToLocalFile(
        /* delSrc= */ false,
        new org.apache.hadoop.fs.Path(partition),
        new org.apache.hadoop.fs.Path(copy.toUri()),
        /* useRawLocalFileSystem= */ true);
    return copy;
  }

  /** Waits until a reader has begun its file somewhere below the directory. */
  static void awaitReading(Ladle.Started run, FileSystem hdfs, String directory) {
    org.apache.hadoop.fs.Path root = new org.apache.hadoop.fs.Path(directory);
    await()
        .atMost(Duration.ofMinutes(4))
        .ignoreException(FileNotFoundException.class)
        .until(
            () -> {
              for (var files = hdfs.listFiles(root, true); files.hasNext(); ) {
                if (files.next().getPath().getName().startsWith(".read-")) {
                  return true;
                }
              }
              return !run.process().isAlive();
            });
  }
}
