package dev.ladle.bench;

import dev.ladle.testkit.servers.OpenedPackages;
import dev.ladle.testkit.servers.Programs;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;

/** Spark in local mode on two threads, as a peer. */
public final class Spark {
  private static final String JDBC_LOAD =
      """
      CREATE TEMPORARY VIEW orders USING jdbc OPTIONS (
        url '%s', user '%s', dbtable 'orders', preferTimestampNTZ 'true',
        partitionColumn 'id', lowerBound '1', upperBound '%d', numPartitions '2',
        fetchsize '%d')
      """;
  private static final String LATEST_ROWS =
      """
      SELECT %s FROM (
        SELECT *, row_number() OVER (PARTITION BY id ORDER BY lastmodify_time DESC) AS place
        FROM (SELECT * FROM %4$s.`%2$s` UNION ALL SELECT * FROM %4$s.`%3$s`))
      WHERE place = 1
      """;
  private static final List<String> SETTINGS =
      List.of(
          "-Xmx3g",
          "-XX:+UseParallelGC",
          "-Duser.timezone=UTC",
          "-Dspark.master=local[2]",
          "-Dspark.ui.enabled=false",
          "-Dspark.sql.shuffle.partitions=2",
          // Or Spark would check and pad every CHAR and VARCHAR value.
          "-Dspark.sql.legacy.charVarcharAsString=true");

  private static final String ANSWER = "Answer\t";

  /** What a statement returned, and how long it took without Spark's start-up. */
  record Answer(double seconds, String rows) {}

  private Spark() {}

  /** Runs each argument as Spark SQL. Reflection keeps Spark's jars out of the build. */
  public static void main(String[] statements) throws ReflectiveOperationException {
    Class<?> sessions = Class.forName("org.apache.spark.sql.SparkSession");
    Object builder = sessions.getMethod("builder").invoke(null);
    Object session = builder.getClass().getMethod("getOrCreate").invoke(builder);
    for (String statement : statements) {
      long start = System.nanoTime();
      Object result = sessions.getMethod("sql", String.class).invoke(session, statement);
      Object rows = result.getClass().getMethod("collectAsList").invoke(result);
      System.out.println(ANSWER + (System.nanoTime() - start) + "\t" + rows);
    }
    sessions.getMethod("stop").invoke(session);
  }

  static Contender load(Table table, Output output)
      throws IOException { // That fetch size asks Connector/J to stream the rows.
    return load(
        table.url() + "?useServerPrepStmts=true", "root", Integer.MIN_VALUE, table.size(), output);
  }

  static Contender load(String url, String user, int fetchSize, long rows, Output output)
      throws IOException {
    return contender(
        "Spark JDBC",
        output,
        JDBC_LOAD.formatted(url, user, rows, fetchSize),
        writing(output, "SELECT * FROM orders"));
  }

  static Contender merge(Warehouse warehouse, LocalDate day, Output output) throws IOException {
    String latest =
        LATEST_ROWS.formatted(
            String.join(", ", output.expected().columns().keySet()),
            warehouse.snapshot(day.minusDays(1)).address(),
            warehouse.increment(day).address(),
            output.format());
    return contender("Spark row_number()", output, writing(output, latest));
  }

  static String writing(Output output, String query) {
    return "INSERT OVERWRITE DIRECTORY '%s' USING %s OPTIONS (compression 'snappy') %s"
        .formatted(output.directory().address(), output.format(), query);
  }

  /** Runs a {@link #command}, and returns an answer for each of its statements. */
  static List<Answer> answers(List<String> command) throws IOException {
    return Programs.run(command)
        .lines()
        .filter(line -> line.startsWith(ANSWER))
        .map(line -> line.split("\t", 3))
        .map(fields -> new Answer(Long.parseLong(fields[1]) / 1e9, fields[2]))
        .toList();
  }

  private static Contender contender(String name, Output output, String... statements)
      throws IOException {
    return new Contender(name, command(List.of("spark"), List.of(), List.of(statements)), output);
  }

  static List<String> command(List<String> peers, List<String> settings, List<String> statements)
      throws IOException {
    List<String> classPath = new ArrayList<>(List.of(PeerJars.holding(Spark.class)));
    for (String peer : peers) {
      classPath.add(PeerJars.resolve(peer));
    }

    List<String> command =
        new ArrayList<>(List.of("env", "SPARK_LOCAL_IP=127.0.0.1", PeerJars.JAVA));
    command.addAll(OpenedPackages.JAVA_OPTIONS);
    command.addAll(SETTINGS);
    command.addAll(settings);
    Path scratch = Files.createTempDirectory("spark");
    command.addAll(
        List.of(
            "-Djava.io.tmpdir=" + scratch,
            "-Dspark.sql.warehouse.dir=" + scratch,
            "-cp",
            String.join(File.pathSeparator, classPath),
            Spark.class.getName()));
    command.addAll(statements);
    return command;
  }
}
