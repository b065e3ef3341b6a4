package dev.ladle.servers;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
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

  public static Path findServer() throws IOException {
    String named = System.getenv("LADLE_MYSQLD");
    if (named != null && !named.isEmpty()) {
      if (!Files.isExecutable(Path.of(named))) {
        throw new IOException("LADLE_MYSQLD names " + named + ", which is not a program.");
      }
      return Path.of(named);
    }
    Optional<Path> onPath = onPath("mysqld");
    return onPath.isPresent()
        ? onPath.get()
        : fromCondaForge("mysql-server=8.4").resolve("bin/mysqld");
  }

  /** The prefix that holds a conda-forge package, such as {@code mysql-client=8.4}. */
  public static Path fromCondaForge(String spec) throws IOException {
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
