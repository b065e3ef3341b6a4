package dev.ladle.it.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.ladle.testkit.servers.MySqlInstallation;
import dev.ladle.testkit.servers.OpenedPackages;
import dev.ladle.testkit.servers.Programs;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionTimeoutException;

/** A JVM with a class path of its own, whose main class is a source file in {@code cluster/}. */
final class ServerJvm implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private final Path directory = Files.createTempDirectory("ladle-server");
  private final String profile;
  private final boolean java8;
  private final List<String> options = new ArrayList<>();
  private final Map<String, String> variables = new HashMap<>();
  private Process process;

  ServerJvm(String profile, boolean java8) throws IOException {
    this.profile = profile;
    this.java8 = java8;
  }

  /** The working directory, which is also first on the class path. It is deleted on closing. */
  Path directory() {
    return directory;
  }

  void variable(String name, Object value) {
    variables.put(name, value.toString());
  }

  void property(String name, Object value) {
    options.add("-D" + name + "=" + value);
  }

  void start(String mainClass, String... arguments) throws IOException {
    String classPath =
        Stream.concat(Stream.of(directory), ServerJars.of(profile).stream())
            .map(Path::toString)
            .collect(joining(File.pathSeparator));
    compile(mainClass, classPath);
    List<String> command = new ArrayList<>();
    command.add(javaHome().resolve("bin/java").toString());
    // These JVMs live for seconds, so a quick start matters more than speed.
    command.addAll(
        List.of(
            "-Xmx1g",
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "-Dfile.encoding=UTF-8",
            "-Djava.io.tmpdir=" + directory));
    if (!java8) {
      command.addAll(OpenedPackages.JAVA_OPTIONS);
    }
    command.addAll(options);
    command.add(mainClass);
    command.addAll(List.of(arguments));
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(directory.toFile())
            .redirectError(directory.resolve("log").toFile());
    // A developer's own cluster must stay out of reach.
    builder
        .environment()
        .keySet()
        .removeIf(name -> name.matches("(HADOOP|HIVE|METASTORE|SPARK|YARN)_.*"));
    builder
        .environment()
        .putAll(Map.of("CLASSPATH", classPath, "SPARK_LOCAL_IP", "127.0.0.1", "LC_ALL", "C.UTF-8"));
    builder.environment().put("JAVA_HOME", javaHome().toString());
    builder.environment().putAll(variables);
    process = builder.start();
  }

  private Path javaHome() throws IOException {
    return java8
        ? MySqlInstallation.fromCondaForge("openjdk=8")
        : Path.of(System.getProperty("java.home"));
  }

  private void compile(String mainClass, String classPath) throws IOException {
    List<String> arguments =
        new ArrayList<>(
            List.of(
                "-proc:none",
                "-nowarn",
                "--release",
                java8 ? "8" : "17",
                "-cp",
                classPath,
                "-d",
                directory.toString()));
    for (String name : List.of(mainClass, "Lifeline", "SqlLoop")) {
      arguments.add(
          Files.writeString(directory.resolve(name + ".java"), ServerJars.resource(name + ".java"))
              .toString());
    }
    ByteArrayOutputStream messages = new ByteArrayOutputStream();
    if (ToolProvider.getSystemJavaCompiler()
            .run(null, messages, messages, arguments.toArray(String[]::new))
        != 0) {
      throw new IOException(
          mainClass + " does not compile against " + profile + ":\n" + messages.toString(UTF_8));
    }
    Files.writeString(
        directory.resolve("log4j2.properties"), ServerJars.resource("log4j2.properties"));
  }

  Process process() {
    return process;
  }

  /** Waits until the server is ready, or fails with the end of its log. */
  void awaitReady(Callable<Boolean> ready) throws IOException {
    try {
      Awaitility.await().atMost(PATIENCE).until(() -> !process.isAlive() || ready.call());
    } catch (ConditionTimeoutException e) {
      throw failure("did not start in time");
    }
    if (!process.isAlive()) {
      throw failure("stopped while starting");
    }
  }

  IOException failure(String what) throws IOException {
    String log = new String(Files.readAllBytes(directory.resolve("log")), UTF_8);
    return new IOException(
        profile
            + " "
            + what
            + ". Its log ends:\n"
            + log.substring(Math.max(0, log.length() - 8000)));
  }

  @Override
  public void close() throws IOException {
    if (process != null) {
      process.descendants().forEach(ProcessHandle::destroyForcibly);
      process.destroyForcibly().onExit().join();
    }
    Programs.delete(directory);
  }
}
