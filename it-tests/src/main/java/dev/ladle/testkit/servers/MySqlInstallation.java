package dev.ladle.testkit.servers;

import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Finds MySQL's programs, installing conda-forge's build into a cache when it must. */
public final class MySqlInstallation {
  /** There is no server program and no way to install one. */
  public static final class NotFoundException extends IOException {
    NotFoundException(String reason) {
      super(
          reason
              + " Start Docker, or set LADLE_MYSQLD to a mysqld, or put mysqld or micromamba on the"
              + " PATH.");
    }
  }

  private MySqlInstallation() {}

  /**
   * What {@code -Dladle.mysql} chose: a conda-forge package such as {@code mysql=5.7}, or a path.
   */
  static Optional<String> chosen() {
    return Optional.ofNullable(System.getProperty("ladle.mysql")).filter(value -> !value.isEmpty());
  }

  public static Path findServer() throws IOException {
    if (chosen().isPresent()) {
      String server = chosen().get();
      return server.contains("/")
          ? program("ladle.mysql", server)
          : fromCondaForge(server).resolve("bin/mysqld");
    }
    String named = System.getenv("LADLE_MYSQLD");
    if (named != null && !named.isEmpty()) {
      return program("LADLE_MYSQLD", named);
    }
    Optional<Path> onPath = onPath("mysqld");
    return onPath.isPresent()
        ? onPath.get()
        : fromCondaForge("mysql-server=8.4").resolve("bin/mysqld");
  }

  private static Path program(String setting, String path) throws IOException {
    if (!Files.isExecutable(Path.of(path))) {
      throw new IOException(setting + " names " + path + ", which is not a program.");
    }
    return Path.of(path);
  }

  /** The prefix that holds a conda-forge package, such as {@code mysql-client=8.4}. */
  public static synchronized Path fromCondaForge(String spec) throws IOException {
    Path lock = Files.createDirectories(cache()).resolve(spec + ".lock");
    try (FileChannel channel =
        FileChannel.open(lock, StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
      // Another JVM may be installing the same package.
      channel.lock();
      return install(spec);
    }
  }

  private static Path install(String spec) throws IOException {
    Path prefix = cache().resolve(spec.replace('=', '-'));
    Path installed = prefix.resolve(".installed");
    if (!Files.exists(installed)) {
      Path micromamba =
          onPath("micromamba")
              .orElseThrow(() -> new NotFoundException("Found no " + spec + " to run."));
      Programs.delete(prefix);
      try {
        Programs.run(
            List.of(
                micromamba.toString(),
                "create",
                "-y",
                "-q",
                "-p",
                prefix.toString(),
                "--override-channels",
                "-c",
                "conda-forge",
                spec));
      } catch (IOException e) {
        throw new NotFoundException("Could not install " + spec + ": " + e.getMessage());
      }
      Files.createFile(installed);
    }
    return prefix;
  }

  public static Path cache() {
    String home = System.getenv("XDG_CACHE_HOME");
    return (home == null || home.isEmpty()
            ? Path.of(System.getProperty("user.home"), ".cache")
            : Path.of(home))
        .resolve("ladle-tests");
  }

  private static Optional<Path> onPath(String program) {
    return Pattern.compile(File.pathSeparator)
        .splitAsStream(System.getenv().getOrDefault("PATH", ""))
        .map(directory -> Path.of(directory, program))
        .filter(Files::isExecutable)
        .findFirst();
  }
}
