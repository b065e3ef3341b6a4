package dev.ladle.spark;

import dev.ladle.common.run.Cluster;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Words;
import dev.ladle.common.storage.Keytab;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The spark-submit command. It holds no secret: those reach the driver over its socket. */
record Submission(Cluster.Request request) {
  /** The one setting under which Spark would start a second read beside one that still runs. */
  static final String SPECULATES_ON_SINGLE_TASKS = "spark.speculation.task.duration.threshold";

  /** How long to wait for the application to start, and for an executor while a job has none. */
  static final String WAIT_SETTING = "spark.ladle.maxWait";

  static final String WAIT_REMEDY =
      "Check that the cluster's queue has room, and that its workers can give the memory and cores"
          + " asked for. To wait longer, give --conf "
          + WAIT_SETTING
          + "=1h.";

  /** The driver's exit code when it has waited in vain. */
  static final int NEVER_STARTED = 75;

  Submission {
    request.settings().forEach(Submission::check);
    program(request.environment());
  }

  private static void check(String key, String value) {
    if (!key.startsWith("spark.")) {
      throw new UsageException(
          "--conf takes Spark's settings, and "
              + Words.quoted(key)
              + " does not start with spark. Give a Hadoop setting with -D.");
    }
    if (key.equals(SPECULATES_ON_SINGLE_TASKS)) {
      throw new UsageException(
          "--conf "
              + key
              + " would let Spark open more connections to the database than -m allows. Leave it"
              + " out.");
    }
    if ((key.equals("spark.submit.deployMode") && !value.equals("client"))
        || key.equals("spark.remote")) {
      throw new UsageException(
          "--conf "
              + key
              + " would move Spark's driver away from Ladle, which hands it the tasks. Leave it"
              + " out.");
    }
  }

  private static Path program(Map<String, String> environment) {
    String home = environment.getOrDefault("SPARK_HOME", "");
    Stream<Path> directories =
        home.isEmpty()
            ? Stream.of(environment.getOrDefault("PATH", "").split(File.pathSeparator, -1))
                .filter(directory -> !directory.isEmpty())
                .map(Path::of)
            : Stream.of(Path.of(home, "bin"));
    return directories
        .map(directory -> directory.resolve("spark-submit"))
        .filter(Files::isExecutable)
        .findFirst()
        .orElseThrow(
            () ->
                new LadleException(
                    "--engine spark found no spark-submit "
                        + (home.isEmpty() ? "on the PATH" : "in " + home + "/bin")
                        + ". Set SPARK_HOME to the site's Spark 3.5 or 4."));
  }

  @Nullable String master() {
    return request.master() != null ? request.master() : request.settings().get("spark.master");
  }

  ProcessBuilder command(Path socket) {
    List<String> words =
        new ArrayList<>(
            List.of(
                program(request.environment()).toString(),
                "--deploy-mode",
                "client",
                "--class",
                Driver.class.getName()));
    if (!request.settings().containsKey("spark.app.name")) {
      words.addAll(List.of("--name", "Ladle"));
    }
    if (request.master() != null) {
      words.addAll(List.of("--master", request.master()));
    }
    Keytab.inUse()
        .ifPresent(
            keytab ->
                words.addAll(
                    List.of(
                        "--principal", keytab.principal(), "--keytab", keytab.file().toString())));
    request.settings().forEach((key, value) -> words.addAll(List.of("--conf", key + "=" + value)));
    words.addAll(List.of(request.jar().toString(), socket.toString()));

    ProcessBuilder command = new ProcessBuilder(words).redirectErrorStream(true);
    Map<String, String> environment = command.environment();
    environment.putAll(request.environment());
    environment.remove("LADLE_PASSWORD");
    environment.putIfAbsent("JAVA_HOME", System.getProperty("java.home"));
    Optional.ofNullable(System.getProperty("java.security.krb5.conf"))
        .ifPresent(
            file ->
                environment.merge(
                    "SPARK_SUBMIT_OPTS",
                    "-Djava.security.krb5.conf=" + file,
                    (theirs, ours) -> ours + " " + theirs));
    return command;
  }
}
