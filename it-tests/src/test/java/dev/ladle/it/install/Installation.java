package dev.ladle.it.install;

import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.servers.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The package, unpacked read-only and reached through a symbolic link. */
record Installation(Path root, Path launcher) {
  static Installation unpack(Path directory, String subdirectory) throws IOException {
    Path archive;
    try (Stream<Path> built = Files.list(Ladle.HOME.resolve("cli/target"))) {
      archive = built.filter(file -> file.toString().endsWith(".tar.gz")).findFirst().orElseThrow();
    }
    Path parent = Files.createDirectories(directory.resolve(subdirectory));
    Programs.run(List.of("tar", "-xzf", archive.toString(), "-C", parent.toString()));
    Path root = parent.resolve(archive.getFileName().toString().replace(".tar.gz", ""));
    Programs.run(List.of("chmod", "-R", "a-w", root.toString()));
    Path link = directory.resolve("ladle");
    return new Installation(
        root, Files.createSymbolicLink(link, directory.relativize(root.resolve("bin/ladle"))));
  }

  /** Lets the directory be removed again. */
  void unlock() throws IOException {
    Programs.run(List.of("chmod", "-R", "u+w", root.toString()));
  }

  /** Every file's name, size and time. */
  String listing() throws IOException {
    // A file system may count a file's blocks only once it has written them.
    return Programs.run(List.of("ls", "-lRi", root.toString())).replaceAll("(?m)^total \\d+$", "");
  }

  /**
   * Starts a line of shell, in which {@code $0} is the launcher, with only the variables that cron
   * sets and {@code JAVA_HOME}. It goes through a file, so this JVM's locale cannot garble it.
   */
  Ladle.Started start(Path home, String line) throws IOException {
    Path script = Files.writeString(Files.createTempFile(home, "line", ".sh"), line);
    Path out = Files.createTempFile(home, "ladle", ".out");
    Path err = Files.createTempFile(home, "ladle", ".err");
    ProcessBuilder builder =
        new ProcessBuilder("/bin/sh", "-c", ". \"$1\"", launcher.toString(), script.toString())
            .directory(home.toFile())
            .redirectOutput(out.toFile())
            .redirectError(err.toFile());
    builder.environment().clear();
    builder.environment().put("HOME", home.toString());
    builder.environment().put("PATH", "/usr/bin:/bin");
    builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
    return new Ladle.Started(List.of(), builder.start(), out, err);
  }

  /** Also waits for the launcher's background work, which holds the pipe on descriptor 3. */
  Ladle.Run run(Path home, String line) throws IOException {
    return start(home, "exec 4>&1; exit $({ (\n" + line + "\n) 3>&1 >&4; echo $?; })").finish();
  }
}
