package dev.ladle.it.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.ladle.testkit.servers.Installations;
import dev.ladle.testkit.servers.Programs;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The class path of one profile of {@code cluster/servers.pom}, which Maven resolves once. */
final class ServerJars {
  private ServerJars() {}

  static List<Path> of(String profile) throws IOException {
    String pom = resource("servers.pom");
    Path cache = Files.createDirectories(Installations.cache().resolve("class-paths"));
    Path listing = cache.resolve(profile + "-" + Integer.toHexString(pom.hashCode()));
    if (!Files.exists(listing) || !read(listing).stream().allMatch(Files::exists)) {
      Path work = Files.createTempDirectory(cache, "resolving");
      // Two Mavens must not fill one local repository at once.
      try (FileChannel lock =
          FileChannel.open(
              cache.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
        lock.lock();
        resolve(Files.writeString(work.resolve("pom.xml"), pom), profile, work.resolve("listing"));
        Files.move(work.resolve("listing"), listing, StandardCopyOption.ATOMIC_MOVE);
      } finally {
        Programs.delete(work);
      }
    }
    return read(listing);
  }

  private static void resolve(Path pom, String profile, Path listing) throws IOException {
    String home = System.getProperty("maven.home");
    List<String> command =
        new ArrayList<>(
            List.of(
                home == null ? "mvn" : home + "/bin/mvn",
                "-B",
                "-q",
                "-f",
                pom.toString(),
                "-P" + profile,
                "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath",
                "-Dmdep.outputFile=" + listing));
    Optional.ofNullable(System.getProperty("maven.repo.local"))
        .ifPresent(repository -> command.add("-Dmaven.repo.local=" + repository));
    Programs.run(command);
  }

  private static List<Path> read(Path listing) throws IOException {
    return Stream.of(Files.readString(listing).strip().split(File.pathSeparator, -1))
        .map(Path::of)
        .toList();
  }

  static String resource(String name) throws IOException {
    try (InputStream in = ServerJars.class.getResourceAsStream("/cluster/" + name)) {
      return new String(requireNonNull(in, name).readAllBytes(), UTF_8);
    }
  }
}
