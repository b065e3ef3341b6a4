package dev.ladle.testkit.servers;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** The programs that tests and benchmarks have fetched, in a cache that outlives the build. */
public final class Installations {
  /** Puts a program into a directory that does not exist yet. */
  public interface Installer {
    void install(Path prefix) throws IOException;
  }

  private Installations() {}

  /** Returns the program's directory, and installs it first unless that is done. */
  public static synchronized Path once(String name, Installer installer) throws IOException {
    Path lock = Files.createDirectories(cache()).resolve("install.lock");
    try (FileChannel channel =
        FileChannel.open(lock, StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
      // Another JVM on this machine may be installing too.
      channel.lock();
      Path prefix = cache().resolve(name);
      Path installed = prefix.resolve(".installed");
      if (!Files.exists(installed)) {
        Programs.delete(prefix);
        installer.install(prefix);
        Files.createFile(installed);
      }
      return prefix;
    }
  }

  public static Path cache() {
    String home = System.getenv("XDG_CACHE_HOME");
    return (home == null || home.isEmpty()
            ? Path.of(System.getProperty("user.home"), ".cache")
            : Path.of(home))
        .resolve("ladle-tests");
  }
}
