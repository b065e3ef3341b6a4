package dev.ladle.bench;

import dev.ladle.testkit.servers.Installations;
import dev.ladle.testkit.servers.Programs;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Class paths for the peers, which must not share one with Ladle. */
final class PeerJars {
  /** This JVM's launcher. */
  static final String JAVA = Path.of(System.getProperty("java.home"), "bin", "java").toString();

  private PeerJars() {}

  /** Has Maven copy the dependencies of the peer's pom into the cache, once for each pom. */
  static String resolve(String peer) throws IOException {
    String pom = Resources.text(peer + ".pom");
    Path jars =
        Installations.once(
            "%s-%08x".formatted(peer, pom.hashCode()),
            directory -> {
              System.err.println("Fetching " + peer);
              Files.createDirectories(directory);
              Programs.run(
                  List.of(
                      "mvn",
                      "-B",
                      "-q",
                      "-f",
                      Files.writeString(directory.resolve("pom.xml"), pom).toString(),
                      "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies",
                      "-DincludeScope=runtime"));
            });
    return jars.resolve("target/dependency/*").toString();
  }

  /** The jar or directory that a class was loaded from. */
  static String holding(Class<?> type) {
    return Path.of(URI.create(type.getProtectionDomain().getCodeSource().getLocation().toString()))
        .toString();
  }
}
