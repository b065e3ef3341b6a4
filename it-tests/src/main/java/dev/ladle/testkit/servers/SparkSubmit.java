package dev.ladle.testkit.servers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;

/**
 * Makes a directory with Spark's {@code jars} a SPARK_HOME. Its spark-submit keeps every socket on
 * loopback.
 */
public final class SparkSubmit {
  private SparkSubmit() {}

  public static void install(Path home, String scalaVersion) throws IOException {
    for (String directory : List.of("bin", "conf", "local")) {
      Files.createDirectory(home.resolve(directory));
    }
    Files.createFile(home.resolve("RELEASE"));
    try (InputStream script =
        requireNonNull(SparkSubmit.class.getResourceAsStream("/spark-submit"))) {
      Files.setPosixFilePermissions(
          Files.writeString(
              home.resolve("bin/spark-submit"),
              new String(script.readAllBytes(), UTF_8).replace("@SCALA_VERSION@", scalaVersion)),
          PosixFilePermissions.fromString("rwxr-xr-x"));
    }
  }
}
