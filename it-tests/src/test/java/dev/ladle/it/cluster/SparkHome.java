package dev.ladle.it.cluster;

import dev.ladle.testkit.servers.Programs;
import dev.ladle.testkit.servers.SparkSubmit;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A SPARK_HOME made from Maven's jars. Its spark-submit keeps every socket on loopback. */
public final class SparkHome implements AutoCloseable {

  private final Path home = Files.createTempDirectory("ladle-spark");

  private final SparkVersion version;

  public SparkHome(SparkVersion version) throws IOException {
    this.version = version;
    Files.createDirectory(home.resolve("jars"));
    for (Path jar : ServerJars.of(version.profile())) {
      Path link = home.resolve("jars").resolve(jar.getFileName());
      // Two groups may have a jar of one name.
      Files.createSymbolicLink(
          Files.exists(link) ? link.resolveSibling(jar.hashCode() + "-" + jar.getFileName()) : link,
          jar);
    }
    SparkSubmit.install(home, version.scalaVersion());
    Files.writeString(
        home.resolve("conf/log4j2.properties"), ServerJars.resource("log4j2.properties"));
    Files.writeString(
        home.resolve("conf/spark-defaults.conf"),
        """
        spark.ui.enabled false
        spark.driver.extraJavaOptions -XX:TieredStopAtLevel=1 -XX:+UseSerialGC
        spark.executor.extraJavaOptions -XX:TieredStopAtLevel=1 -XX:+UseSerialGC
        """);
  }

  /** The options that give Spark these settings. */
  static List<String> conf(String... settings) {
    return Stream.of(settings).flatMap(setting -> Stream.of("--conf", setting)).toList();
  }

  /** Starts a master on the port, with two workers of one core each. */
  ServerJvm standalone(int port) throws IOException {
    ServerJvm jvm = new ServerJvm(version.profile(), false);
    jvm.variable("SPARK_HOME", home);
    jvm.variable("SPARK_SCALA_VERSION", version.scalaVersion());
    jvm.property("spark.master.rest.enabled", false);
    jvm.start("Standalone", Integer.toString(port));
    return jvm;
  }

  /** Executors keep their logs below its {@code work} directory. */
  public Path path() {
    return home;
  }

  public Path sparkSubmit() {
    return home.resolve("bin/spark-submit");
  }

  public Map<String, String> environment() {
    return Map.of("SPARK_HOME", home.toString(), "SPARK_CONF_DIR", home.resolve("conf").toString());
  }

  @Override
  public void close() throws IOException {
    Programs.delete(home);
  }
}
