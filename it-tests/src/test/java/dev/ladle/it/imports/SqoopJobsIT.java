package dev.ladle.it.imports;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Takes over a metastore that Sqoop 1.4.7 wrote. */
class SqoopJobsIT {
  @TempDir Path directory;
  private Path metastore;

  @BeforeEach
  void copyMetastore() throws IOException {
    metastore = Files.createDirectory(directory.resolve("sqoop"));
    Files.copy(
        Ladle.HOME.resolve("it-tests/src/test/resources/sqoop-metastore/metastore.db.script"),
        metastore.resolve("metastore.db.script"));
  }

  private Ladle.Run job(Object... arguments) {
    return Ladle.runWith(
        Map.of("LADLE_JOBS_DIR", directory.resolve("jobs").toString(), "LADLE_PASSWORD", ""),
        "job",
        List.of(arguments));
  }

  @Test
  void aJobGoesOnFromSqoopsLastValue() throws Exception {
    job("--import-sqoop", metastore)
        .refused("orders: The password is not saved", "to-hbase", "HBase");
    assertThat(job("--list").out().lines()).containsExactly("orders", "report", "to-hive");
    assertThat(job("--show", "report").out())
        .contains("--update-mode allowinsert", "--input-fields-terminated-by \\0x1");
    assertThat(job("--show", "to-hive").out())
        .contains("--map-column-hive id=bigint", "--hive-table ods.t");
    TestDatabase database =
        TestDatabase.create()
            .execute(
                "CREATE TABLE t (id INT PRIMARY KEY, name VARCHAR(20)); INSERT INTO t VALUES (2,"
                    + " 'old'), (3, 'a,b'), (4, 'O''Neil 订')");
    job("--exec", "orders", "--", database.login(), "--target-dir", directory.resolve("out"))
        .succeeded();
    assertThat(Output.lines(directory.resolve("out"))).containsExactly("3\ta,b");
    assertThat(job("--import-sqoop", metastore).out()).contains("orders: exists already");
    assertThat(job("--show", "orders").out()).contains("incremental.last.value = 3");
  }

  @Test
  void committedChangesInTheLogCount() throws Exception {
    String update =
        "DELETE FROM SQOOP_SESSIONS WHERE JOB_NAME='orders' AND PROPNAME='incremental.last.value'"
            + " AND PROPVAL='%s' AND PROPCLASS='SqoopOptions'\n"
            + "INSERT INTO SQOOP_SESSIONS"
            + " VALUES('orders','incremental.last.value','%s','SqoopOptions')\n";
    Files.writeString(
        metastore.resolve("metastore.db.log"),
        "/*C2*/SET SCHEMA PUBLIC\nSET AUTOCOMMIT FALSE\n"
            + update.formatted(2, 7)
            + "COMMIT\n"
            + update.formatted(7, 9));
    assertThat(job("--import-sqoop", metastore).out()).contains("last value 7");
  }

  @Test
  void aDamagedMetastoreIsNamed() throws Exception {
    Files.writeString(
        metastore.resolve("metastore.db.log"),
        "INSERT INTO SQOOP_SESSIONS VALUES('orders','incremental.la");
    job("--import-sqoop", metastore).refused("line 1 is cut short");

    job("--import-sqoop", directory).refused("0 files");
  }

  @Test
  void aPasswordInTheUrlIsAcceptedAndNotKept() throws Exception {
    assertThat(
            job(
                    "--create",
                    "j",
                    "--",
                    "import",
                    "--connect",
                    "jdbc:mysql://localhost/shop?user=etl&password=hunter2",
                    "--table",
                    "t")
                .succeeded()
                .err())
        .contains("LADLE_PASSWORD");
    assertThat(directory.resolve("jobs/j.json"))
        .content()
        .contains("user=etl")
        .doesNotContain("hunter2");
  }
}
