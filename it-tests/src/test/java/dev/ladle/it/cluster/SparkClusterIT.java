package dev.ladle.it.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.Servers;
import dev.ladle.testkit.servers.Hdfs;
import dev.ladle.testkit.servers.Programs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Spark's cluster managers, with the data on HDFS. */
class SparkClusterIT {
  @TempDir Path files;

  @Test
  void speculativeAttemptsOnAStandaloneClusterDoubleNoRow() throws Exception {
    Hdfs hdfs = Servers.hdfs();
    int rows = 1_500_000;
    // One file is so much larger that its task seems to be straggling.
    Files.createDirectory(files.resolve("new"));
    Files.write(
        files.resolve("new/part-0"),
        () ->
            LongStream.range(3, rows)
                .map(i -> 3 + i * 7919 % (rows - 3))
                .<CharSequence>mapToObj(id -> id + ",row " + id)
                .iterator());
    for (int id = 0; id < 3; id++) {
      Files.writeString(files.resolve("new/part-small-" + id), id + ",row " + id + "\n");
    }
    hdfs.fileSystem()
        .copyFromLocalFile(
            new org.apache.hadoop.fs.Path(files.resolve("new").toUri()),
            new org.apache.hadoop.fs.Path("/new"));
    EventLog events = new EventLog(files.resolve("events"));
    int port = Programs.freePort();

    try (SparkHome spark = new SparkHome(SparkVersion.SPARK_4);
        ServerJvm cluster = spark.standalone(port)) {
      cluster.awaitReady(() -> Metastore.listens(port));
      Ladle.start(
              spark.environment(),
              "merge",
              "--new-data",
              hdfs.uri("/new"),
              "--schema",
              "id int, note string",
              "--merge-key",
              "id",
              "--target-dir",
              hdfs.uri("/merged"),
              "--engine",
              "spark",
              "--master",
              "spark://127.0.0.1:" + port,
              events.options(),
              SparkHome.conf(
                  "spark.cores.max=2",
                  "spark.scheduler.minRegisteredResourcesRatio=1",
                  "spark.scheduler.maxRegisteredResourcesWaitingTime=3m",
                  "spark.speculation=true",
                  "spark.speculation.quantile=0.25",
                  "spark.speculation.multiplier=0.1",
                  "spark.speculation.efficiency.enabled=false"))
          .finish()
          .succeeded();
      Sockets.assertLoopbackOnly();
    }

    assertThat(events.text()).contains("\"Speculative\":true");
    List<String> merged = new ArrayList<>();
    try (Stream<Path> parts = Files.list(Orders.download(hdfs.fileSystem(), "/merged", files))) {
      for (Path part :
          parts
              .filter(file -> file.getFileName().toString().matches("[^_.].*"))
              .sorted()
              .toList()) {
        merged.addAll(Files.readAllLines(part));
      }
    }
    assertThat(merged.size()).isEqualTo(rows);
    assertThat(
            IntStream.range(0, rows)
                .filter(id -> !merged.get(id).equals(id + ",row " + id))
                .limit(5))
        .isEmpty();
  }

  @Test
  void aJobThatGetsNoExecutorIsGivenUp() throws Exception {
    Path text = Files.createDirectory(files.resolve("new"));
    Files.writeString(text.resolve("part-0"), "2\n1\n");
    Hdfs hdfs = Servers.hdfs();
    hdfs.fileSystem()
        .copyFromLocalFile(
            new org.apache.hadoop.fs.Path(text.toUri()),
            new org.apache.hadoop.fs.Path("/unsorted"));
    int port = Programs.freePort();
    try (SparkHome spark = new SparkHome(SparkVersion.SPARK_4);
        ServerJvm cluster = spark.standalone(port)) {
      cluster.awaitReady(() -> Metastore.listens(port));

      Ladle.start(
              spark.environment(),
              "merge",
              "--new-data",
              hdfs.uri("/unsorted"),
              "--schema",
              "id int",
              "--merge-key",
              "id",
              "--target-dir",
              hdfs.uri("/given-up"),
              "--engine",
              "spark",
              "--master",
              "spark://127.0.0.1:" + port,
              SparkHome.conf("spark.executor.memory=900g", "spark.ladle.maxWait=20s"))
          .finish()
          .refused("no executor for 20 seconds", "spark.ladle.maxWait");
    }
    assertThat(hdfs.fileSystem().exists(new org.apache.hadoop.fs.Path("/given-up"))).isFalse();
  }

  @Test
  void syncRunsOnYarn() throws Exception {
    Hdfs hdfs = Servers.hdfs();
    Orders orders = Orders.create();
    SiteDirectory site = new SiteDirectory(Files.createDirectory(files.resolve("conf")));
    site.write("core-site.xml", Map.of("fs.defaultFS", hdfs.uri("")));
    EventLog events = new EventLog(files.resolve("events"));

    try (SparkHome spark = new SparkHome(SparkVersion.SPARK_3_5);
        ServerJvm yarn = new ServerJvm("yarn", false)) {
      yarn.start("Yarn", site.path().toString());
      yarn.awaitReady(() -> Files.exists(site.path().resolve("yarn-site.xml")));
      Map<String, String> environment = new HashMap<>(spark.environment());
      environment.putAll(site.environment());
      Ladle.Started load =
          Ladle.start(
              environment,
              Orders.sync("/yarn", Orders.FIRST_DAY),
              orders.database().login(),
              "--engine",
              "spark",
              "--master",
              "yarn",
              events.options(),
              Orders.lasting(3),
              SparkHome.conf(
                  "spark.yarn.jars=local:" + spark.path() + "/jars/*",
                  "spark.executor.instances=1",
                  "spark.yarn.am.extraJavaOptions=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
                  "spark.yarn.appMasterEnv.SPARK_LOCAL_IP=127.0.0.1",
                  "spark.executorEnv.SPARK_LOCAL_IP=127.0.0.1"));
      Orders.awaitReading(load, hdfs.fileSystem(), "/");
      Sockets.assertLoopbackOnly();
      assertThat(load.finish().succeeded().err())
          .contains("Running as Spark application application_");
    }
    assertThat(events.executors()).isNotEmpty().doesNotContain("driver");
    orders.assertCopiedTo(hdfs.fileSystem(), "/yarn/dwd_orders/dt=" + Orders.FIRST_DAY, files);
  }
}
