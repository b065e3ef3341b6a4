package dev.ladle.testkit.servers;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A {@code mysqld} process with its data in a temporary directory. */
public final class LocalMySql implements MySqlServer {
  private final Path directory = Files.createTempDirectory("ladle-mysql");
  private final int port = Programs.freePort();
  private final Process process;

  public LocalMySql(Path mysqld, String... serverOptions) throws IOException {
    this(mysqld, "UTC", List.of(serverOptions));
  }

  /** {@code systemZone} is the operating-system zone that the server sees. */
  public LocalMySql(Path mysqld, String systemZone, List<String> serverOptions) throws IOException {
    this(mysqld, Map.of("TZ", systemZone), serverOptions);
  }

  public LocalMySql(Path mysqld, SettableClock clock, String... serverOptions) throws IOException {
    this(mysqld, clock.environment(), List.of(serverOptions));
  }

  private LocalMySql(Path mysqld, Map<String, String> environment, List<String> serverOptions)
      throws IOException {
    List<String> common =
        List.of(
            "--no-defaults",
            "--user=" + System.getProperty("user.name"),
            // A server that starts deletes the temporary tables in there, also another server's.
            "--tmpdir=" + Files.createDirectory(directory.resolve("tmp")),
            "--datadir=" + directory.resolve("data"));
    initialise(mysqld, common);
    List<String> command = new ArrayList<>(List.of(mysqld.toString()));
    command.addAll(common);
    command.addAll(
        List.of(
            "--port=" + port,
            "--bind-address=127.0.0.1",
            "--socket=" + directory.resolve("socket"),
            "--loose-mysqlx=OFF",
            "--secure-file-priv=",
            "--max-allowed-packet=64M",
            "--character-set-server=utf8mb4",
            "--collation-server=utf8mb4_general_ci",
            "--innodb-flush-log-at-trx-commit=0",
            "--sync-binlog=0"));
    // Without this, conda-forge's 5.7 gives its errors as bare numbers.
    Path messages = mysqld.toRealPath().resolve("../../share/mysql").normalize();
    if (Files.exists(messages.resolve("english/errmsg.sys"))) {
      command.add("--lc-messages-dir=" + messages);
    }
    command.addAll(serverOptions);
    ProcessBuilder builder =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log().toFile());
    builder.environment().putAll(environment);
    builder.environment().put("LD_LIBRARY_PATH", libraries(mysqld));
    process = builder.start();
    Programs.closeAtExit(this);
    Programs.awaitServer(process, log(), () -> connect("").close());
  }

  private static void initialise(Path mysqld, List<String> common) throws IOException {
    List<String> command = new ArrayList<>(List.of("env", "LD_LIBRARY_PATH=" + libraries(mysqld)));
    boolean mariaDb =
        Programs.run(
                Stream.concat(command.stream(), Stream.of(mysqld.toString(), "--version")).toList())
            .contains("MariaDB");
    Path base = mysqld.toRealPath().resolve("../..").normalize();
    command.add((mariaDb ? base.resolve("bin/mariadb-install-db") : mysqld).toString());
    command.addAll(common);
    command.addAll(
        mariaDb
            ? List.of(
                "--basedir=" + base, "--auth-root-authentication-method=normal", "--skip-test-db")
            : List.of("--initialize-insecure"));
    Programs.run(command);
  }

  /** Debian's packages are only unpacked, so theirs are not where the system looks. */
  private static String libraries(Path mysqld) throws IOException {
    String machine = System.getProperty("os.arch").replace("amd64", "x86_64");
    return Stream.concat(
            Stream.of(
                mysqld
                    .toRealPath()
                    .resolve("../../lib/" + machine + "-linux-gnu")
                    .normalize()
                    .toString()),
            Stream.ofNullable(System.getenv("LD_LIBRARY_PATH")))
        .collect(joining(":"));
  }

  private Path log() {
    return directory.resolve("log");
  }

  @Override
  public String host() {
    return "127.0.0.1";
  }

  @Override
  public int port() {
    return port;
  }

  public long pid() {
    return process.pid();
  }

  @Override
  public synchronized void close() throws IOException {
    process.destroyForcibly().onExit().join();
    Programs.delete(directory);
  }
}
