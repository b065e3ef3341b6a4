package dev.ladle.it.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.ladle.common.storage.Location;
import dev.ladle.tables.hive.HiveTable;
import dev.ladle.testkit.Servers;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Real Hive or Spark SQL in a JVM that stays up, so that only the first statement is slow. */
public final class SqlSession implements AutoCloseable {
  /** The engine refused a statement, or failed while running it. */
  public static final class StatementException extends RuntimeException {
    StatementException(String message) {
      super(message);
    }
  }

  private final ServerJvm jvm;
  private final DataOutputStream statements;
  private final DataInputStream answers;

  private SqlSession(ServerJvm jvm, String mainClass, ZoneId zone) throws IOException {
    this.jvm = jvm;
    jvm.property("user.timezone", zone.getId());
    try {
      jvm.start(mainClass);
    } catch (IOException e) {
      jvm.close();
      throw e;
    }
    statements = new DataOutputStream(jvm.process().getOutputStream());
    answers = new DataInputStream(jvm.process().getInputStream());
  }

  /** Hive of the metastore's own version, without Kerberos. It runs only DDL and plain selects. */
  public static SqlSession hive(Metastore metastore, ZoneId zone) throws IOException {
    ServerJvm jvm = metastore.version().newJvm();
    Map<String, String> settings = clientOf(metastore, jvm);
    settings.put("hive.execution.engine", "mr");
    settings.put("mapreduce.framework.name", "local");
    settings.put("hive.fetch.task.conversion", "more");
    settings.put("hive.cbo.enable", "false");
    settings.put("hive.metastore.client.cache.v2.enabled", "false");
    new SiteDirectory(jvm.directory()).write("hive-site.xml", settings);
    return new SqlSession(jvm, "HiveSql", zone);
  }

  /** Spark SQL on files alone, as in {@code select * from parquet.`/path`}. */
  public static SqlSession spark(SparkVersion version, ZoneId zone) throws IOException {
    return new SqlSession(sparkJvm(version.profile()), "SparkSql", zone);
  }

  /** Spark SQL on a metastore of Hive 2 or 3: its built-in client cannot talk to Hive 4.0.1. */
  public static SqlSession spark(SparkVersion version, Metastore metastore, ZoneId zone)
      throws IOException {
    ServerJvm jvm = sparkJvm(version.profile());
    jvm.property("spark.sql.catalogImplementation", "hive");
    new SiteDirectory(jvm.directory()).write("hive-site.xml", clientOf(metastore, jvm));
    return new SqlSession(jvm, "SparkSql", zone);
  }

  /** Spark 3.5 with Iceberg, which can reach the tests' S3. */
  public static SqlSession sparkOnLake() throws IOException {
    return new SqlSession(lakeJvm(), "SparkSql", ZoneOffset.UTC);
  }

  public static SqlSession sparkOnLake(Metastore metastore) throws IOException {
    ServerJvm jvm = lakeJvm();
    jvm.property("spark.sql.catalogImplementation", "hive");
    new SiteDirectory(jvm.directory()).write("hive-site.xml", clientOf(metastore, jvm));
    return new SqlSession(jvm, "SparkSql", ZoneOffset.UTC);
  }

  private static ServerJvm lakeJvm() throws IOException {
    ServerJvm jvm = sparkJvm("spark-lake");
    jvm.property(
        "spark.sql.extensions",
        "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions");
    jvm.variable("AWS_EC2_METADATA_DISABLED", true);
    jvm.property("spark.hadoop.fs.s3.impl", "org.apache.hadoop.fs.s3a.S3AFileSystem");
    Servers.s3()
        .hadoopSettings()
        .forEach((name, value) -> jvm.property("spark.hadoop." + name, value));
    return jvm;
  }

  /** Returns the name of a new catalog for the Iceberg tables in a directory. */
  public String addIcebergCatalog(Location warehouse) throws IOException {
    return addIcebergCatalog(Map.of("type", "hadoop", "warehouse", HiveTable.address(warehouse)));
  }

  public String addIcebergCatalog(Map<String, String> settings) throws IOException {
    String name = "c" + UUID.randomUUID().toString().replace("-", "");
    run("SET spark.sql.catalog." + name + "=org.apache.iceberg.spark.SparkCatalog");
    run("SET `spark.sql.catalog." + name + ".cache-enabled`=false");
    for (Map.Entry<String, String> setting : settings.entrySet()) {
      run("SET `spark.sql.catalog." + name + "." + setting.getKey() + "`=" + setting.getValue());
    }
    return name;
  }

  /** Each row's values with {@code |} between them. */
  public List<String> lines(String sql) throws IOException {
    return run(sql).stream()
        .map(
            row ->
                row.stream().map(value -> requireNonNullElse(value, "NULL")).collect(joining("|")))
        .toList();
  }

  private static ServerJvm sparkJvm(String profile) throws IOException {
    ServerJvm jvm = new ServerJvm(profile, false);
    jvm.property("spark.master", "local[1]");
    jvm.property("spark.ui.enabled", false);
    // In local mode, a task that waits for a better place may never be offered another.
    jvm.property("spark.locality.wait", 0);
    jvm.property("spark.sql.shuffle.partitions", 1);
    return jvm;
  }

  private static Map<String, String> clientOf(Metastore metastore, ServerJvm jvm)
      throws IOException {
    metastore.site().copyHadoopFilesTo(jvm.directory());
    return new HashMap<>(
        Map.of(
            "hive.metastore.uris",
            metastore.uri(),
            "hive.metastore.warehouse.dir",
            metastore.warehouse() + "/managed",
            "hive.exec.scratchdir",
            "file:" + jvm.directory().resolve("scratch"),
            "hadoop.tmp.dir",
            jvm.directory().toString()));
  }

  /** Each row's values as text: null for NULL, and upper-case hex for binary. */
  public List<List<String>> run(String sql) throws IOException {
    // An engine that hangs is ended, so that the test fails instead of waiting for ever.
    CompletableFuture<Void> watchdog =
        CompletableFuture.runAsync(
            () -> jvm.process().destroyForcibly(),
            CompletableFuture.delayedExecutor(3, TimeUnit.MINUTES));
    try {
      statements.writeUTF(sql);
      statements.flush();
      return readRows(sql);
    } catch (IOException e) {
      throw jvm.failure("stopped or hung in: " + sql);
    } finally {
      watchdog.cancel(false);
    }
  }

  private List<List<String>> readRows(String sql) throws IOException {
    int count = answers.readInt();
    if (count < 0) {
      throw new StatementException(readValue() + "\nin: " + sql);
    }
    List<List<String>> rows = new ArrayList<>();
    while (rows.size() < count) {
      String[] row = new String[answers.readInt()];
      for (int i = 0; i < row.length; i++) {
        row[i] = readValue();
      }
      rows.add(Arrays.asList(row));
    }
    return rows;
  }

  private String readValue() throws IOException {
    int length = answers.readInt();
    return length < 0 ? null : new String(answers.readNBytes(length), UTF_8);
  }

  @Override
  public void close() throws IOException {
    jvm.close();
  }
}
