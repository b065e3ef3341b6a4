package dev.ladle.testkit.servers;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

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
    Optional<Path> onPath = Programs.onPath("mysqld");
    return onPath.isPresent()
        ? onPath.get()
        : fromCondaForge("mysql-server=8.4").resolve("bin/mysqld");
  }

  /** Returns Debian's build, which finds its libraries beside itself. */
  public static Path mariaDb() throws IOException {
    return Debian.unpack(
            "mariadb",
            "mariadb-server-core mariadb-server mariadb-client-core liburing2 libnuma1 ^libaio1")
        .resolve("usr/sbin/mariadbd");
  }

  private static Path program(String setting, String path) throws IOException {
    if (!Files.isExecutable(Path.of(path))) {
      throw new IOException(setting + " names " + path + ", which is not a program.");
    }
    return Path.of(path);
  }

  /** The prefix that holds a conda-forge package, such as {@code mysql-client=8.4}. */
  public static Path fromCondaForge(String spec) throws IOException {
    try {
      return CondaForge.install(spec);
    } catch (IOException e) {
      throw new NotFoundException(String.valueOf(e.getMessage()));
    }
  }
}
