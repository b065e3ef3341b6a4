package dev.ladle.it.verify;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.common.storage.Location;
import dev.ladle.it.cluster.SqlSession;
import dev.ladle.testkit.Disk;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.PyIceberg;
import java.io.IOException;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The simulation on an Iceberg table. At its end, Spark and PyIceberg must still find each day as
 * the source had it.
 */
class SparkIcebergSimulationIT extends Simulation {
  private record Expected(String query, List<String> rows) {}

  private static SqlSession spark;
  private final Map<LocalDate, Expected> model = new TreeMap<>();
  private String catalog;
  private int nights;
  @TempDir Path temporary;

  @BeforeAll
  static void start() throws IOException {
    spark = SqlSession.sparkOnLake();
  }

  @AfterAll
  static void stop() throws IOException {
    spark.close();
  }

  @ParameterizedTest
  @CsvSource({"LOCAL, PostgreSQL, true, mark", "HDFS, MySQL, false, drop", "S3, MySQL, true, mark"})
  void everyTaggedDayEqualsTheSource(Disk disk, String product, boolean textKey, String policy)
      throws Exception {
    Location root = disk.newDirectory(temporary);
    catalog = spark.addIcebergCatalog(root);
    run(root, product, textKey, policy);
    assertThat(model).hasSizeGreaterThan(10);
    for (Map.Entry<LocalDate, Expected> each : model.entrySet()) {
      String tag = each.getKey().toString();
      String query = each.getValue().query;
      assertThat(PyIceberg.rows(table(), tag, query).stream().sorted().toList())
          .as("PyIceberg on " + tag)
          .isEqualTo(each.getValue().rows);
      assertThat(
              spark
                  .lines(
                      query.replace(
                          " FROM t", " FROM " + catalog + ".dwd_t VERSION AS OF '" + tag + "'"))
                  .stream()
                  .sorted()
                  .toList())
          .as("Spark on " + tag)
          .isEqualTo(each.getValue().rows);
    }
    assertThat(Disk.names(table().child("data")))
        .as("what killed runs left")
        .filteredOn(name -> name.startsWith("ladle-"))
        .isSubsetOf(
            spark.lines(
                "SELECT substring_index(file_path, '/', -1) FROM " + catalog + ".dwd_t.all_files"));
    assertThat(Disk.names(table())).containsExactly(".ladle-notes", "data", "metadata");
  }

  @Override
  List<String> format() {
    return List.of("--table-format", "iceberg");
  }

  @Override
  List<String> rows(String query, List<String> expected) throws Exception {
    model.put(day, new Expected(query, expected.stream().sorted().toList()));
    return PyIceberg.rows(table(), day.toString(), query);
  }

  @Override
  void removeSnapshot() throws IOException {
    spark.run("ALTER TABLE " + catalog + ".dwd_t DROP TAG `" + day + "`");
  }

  @Override
  void leaveRubbish() throws IOException {
    compact();
  }

  /** Spark maintains the table before some nights, and during others. */
  @Override
  void night(List<Object> command) throws Exception {
    int turn = nights++ % 4;
    if (turn == 1) {
      compact();
      call("rewrite_manifests", "");
      expire();
      removeOrphans();
    }
    // Two writers need a catalog that can rename, or a real one.
    if (turn != 3 || !table().renamesAtomically()) {
      super.night(command);
      return;
    }
    CompletableFuture<Ladle.Run> running = CompletableFuture.supplyAsync(() -> Ladle.run(command));
    try {
      maintainBesideAWriter();
    } catch (SqlSession.StatementException lostTheRace) {
      // The night may commit first, or delete an expired file that Spark is about to read. Alone,
      // the same work fails only if the table is damaged.
      running.get();
      maintainBesideAWriter();
    }
    if (running.get().exitCode() != 0) {
      running.get().refused("again");
      super.night(command);
    }
  }

  private void maintainBesideAWriter() throws IOException {
    compact();
    expire();
    call("remove_orphan_files", "");
  }

  private void compact() throws IOException {
    call("rewrite_data_files", ", options => map('rewrite-all', 'true')");
  }

  private void expire() throws IOException {
    call("expire_snapshots", ", older_than => TIMESTAMP '2999-01-01'");
  }

  /** Spark spares what is younger than a day, unless it is told that it is being tested. */
  private void removeOrphans() throws IOException {
    spark.run("SET spark.sql.legacy.setCommandRejectsSparkCoreConfs=false");
    spark.run("SET spark.testing=true");
    call(
        "remove_orphan_files",
        ", older_than => TIMESTAMP '2999-01-01', equal_schemes => map('s3a', 's3')");
  }

  private void call(String procedure, String arguments) throws IOException {
    spark.run(
        "CALL "
            + catalog
            + ".system."
            + procedure
            + "(table => '"
            + catalog
            + ".dwd_t'"
            + arguments
            + ")");
  }

  @Override
  void assertWholeAfterAKill() throws Exception {
    assertThat(
            PyIceberg.rows(
                table(), "", "SELECT count(*) > 0 AND count(*) = count(DISTINCT id) FROM t"))
        .containsExactly("true");
  }
}
