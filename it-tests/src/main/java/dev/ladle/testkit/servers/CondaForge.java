package dev.ladle.testkit.servers;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Optional;
import java.util.stream.Stream;

/** Installs programs from conda-forge into a cache that outlives the build. */
public final class CondaForge {
  private CondaForge() {}

  /** Returns the prefix of a package such as {@code mysql-server=8.4}. */
  public static synchronized Path install(String spec, String... companions) throws IOException {
    Path lock = Files.createDirectories(cache()).resolve(spec + ".lock");
    try (FileChannel channel =
        FileChannel.open(lock, StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
      // Another build on this machine may be installing the same package.

      channel.lock();
      Path prefix = cache().resolve(spec.replace('=', '-'));
      Path installed = prefix.resolve(".installed");
      if (!Files.exists(installed)) {
        Path micromamba =
            Programs.onPath("micromamba")
                .orElseThrow(
                    () ->
                        new IOException(
                            "Found no "
                                + spec
                                + " to run, and no micromamba on the PATH to install it."));
        Programs.delete(prefix);
        Programs.run(
            Stream.concat(
                    Stream.of(
                        micromamba.toString(),
                        "create",
                        "-y",
                        "-q",
                        "-p",
                        prefix.toString(),
                        "--override-channels",
                        "-c",
                        "conda-forge",
                        spec),
                    Stream.of(companions))
                .toList());
        Files.createFile(installed);
      }
      return prefix;
    }
  }

  /** Returns a program from the PATH, or else from the package. */
  public static Path program(String name, String spec) throws IOException {
    Optional<Path> onPath = Programs.onPath(name);
    return onPath.isPresent() ? onPath.get() : install(spec).resolve("bin").resolve(name);
  }

  public static Path cache() {
    String home = System.getenv("XDG_CACHE_HOME");
    return (home == null || home.isEmpty()
            ? Path.of(System.getProperty("user.home"), ".cache")
            : Path.of(home))
        .resolve("ladle-tests");
  }
}
