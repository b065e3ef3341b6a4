package dev.ladle.it.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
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
    return new SqlSession(sparkJvm(version), "SparkSql", zone);
  }

  /** Spark SQL on a metastore of Hive 2 or 3: its built-in client cannot talk to Hive 4.0.1. */
  public static SqlSession spark(SparkVersion version, Metastore metastore, ZoneId zone)
      throws IOException {
    ServerJvm jvm = sparkJvm(version);
    jvm.property("spark.sql.catalogImplementation", "hive");
    new SiteDirectory(jvm.directory()).write("hive-site.xml", clientOf(metastore, jvm));
    return new SqlSession(jvm, "SparkSql", zone);
  }

  private static ServerJvm sparkJvm(SparkVersion version) throws IOException {
    ServerJvm jvm = new ServerJvm(version.profile(), false);
    jvm.property("spark.master", "local[1]");
    jvm.property("spark.ui.enabled", false);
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
