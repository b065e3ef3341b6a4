package dev.ladle.cluster;

import static dev.ladle.cluster.Partitions.row;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.hive.HiveCatalog;
import dev.ladle.hive.MetastoreSite;
import dev.ladle.hive.TableName;
import dev.ladle.hive.WantedColumns;
import dev.ladle.hive.WantedTable;
import dev.ladle.hive.WantedTable.Growth;
import dev.ladle.hive.WantedTable.Ownership;
import dev.ladle.partition.FileFormat;
import dev.ladle.partition.Published;
import dev.ladle.rows.Schema;
import dev.ladle.servers.Programs;
import dev.ladle.storage.Location;
import dev.ladle.storage.Storage;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Each Spark reads a table that the catalog made, and runs a job in executor processes. */
class SparkServersIT {
  @TempDir Path files;

  @ParameterizedTest
  @EnumSource(SparkVersion.class)
  void sparkSqlSelectsARegisteredPartition(SparkVersion version) throws IOException {
    Schema schema = Schema.parse("id int, at timestamp_int96, note string");
    FileFormat format = FileFormat.PARQUET.withInt96Zone("Asia/Shanghai");
    TableName name = new TableName("shop", "orders");
    Location table = new Storage(Map.of()).resolve(files.toString());
    try (Metastore metastore = Metastore.start(HiveVersion.HIVE_2_3);
        SqlSession spark = SqlSession.spark(version, metastore, ZoneId.of("Asia/Shanghai"));
        HiveCatalog catalog = HiveCatalog.connect(MetastoreSite.find(Map.of(), metastore.uri()))) {
      catalog.prepare(
          new WantedTable(
              name,
              "",
              WantedColumns.of(schema),
              format,
              table,
              "dt",
              Ownership.EXTERNAL,
              Growth.FOLLOW_SOURCE));
      Published data =
          Partitions.publish(
              table.child("dt=a"),
              format,
              schema,
              List.of(row("1", "2024-02-29 04:00:00.5", "中\n文")));
      catalog.register(name, "a", data);
      catalog.pointLatest(name, data);

      assertThat(spark.run("select * from shop.orders"))
          .containsExactly(row("1", "2024-02-29 12:00:00.5", "中\n文", "a"));
      assertThat(spark.run("select count(*) from shop.orders_latest")).containsExactly(row("1"));
    }
  }

  @ParameterizedTest
  @EnumSource(SparkVersion.class)
  void sparkSubmitStartsExecutorProcesses(SparkVersion version) throws IOException {
    try (SparkHome home = new SparkHome(version)) {
      Path source =
          Files.writeString(files.resolve("SparkSum.java"), ServerJars.resource("SparkSum.java"));
      String jars =
          ServerJars.of(version.profile()).stream()
              .map(Path::toString)
              .collect(joining(File.pathSeparator));
      Path jar = files.resolve("job.jar");
      ToolProvider.findFirst("javac")
          .orElseThrow()
          .run(System.out, System.err, "-proc:none", "-cp", jars, source.toString());
      ToolProvider.findFirst("jar")
          .orElseThrow()
          .run(
              System.out,
              System.err,
              "cf",
              jar.toString(),
              "-C",
              files.toString(),
              "SparkSum.class");

      assertThat(
              Programs.run(
                  List.of(
                      home.sparkSubmit().toString(),
                      "--master",
                      SparkHome.TWO_EXECUTORS,
                      "--class",
                      "SparkSum",
                      jar.toString())))
          .contains("sum=10");
      assertThat(home.path().resolve("work")).isNotEmptyDirectory();
    }
  }
}
