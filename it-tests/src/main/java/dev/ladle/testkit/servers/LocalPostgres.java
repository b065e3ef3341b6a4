package dev.ladle.testkit.servers;

import dev.ladle.testkit.JdbcDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A {@code postgres} process with its data in a temporary directory. Only the account {@code
 * guarded} needs a password.
 */
public final class LocalPostgres implements AutoCloseable {
  private static final String PACKAGE = "postgresql=18";

  private final Path directory = Files.createTempDirectory("ladle-postgres");
  private final int port = Programs.freePort();
  private final Process process;
  private final SettableClock clock = new SettableClock();

  /** Starts a server with these settings, such as {@code timezone=UTC}. */
  public static LocalPostgres start(String... settings) throws IOException {
    return new LocalPostgres(null, Time.REAL, List.of(settings));
  }

  private enum Time {
    REAL,
    SETTABLE,
    LAGGING
  }

  /** Starts a server whose clock stands where {@link #setClock} puts it. */
  public static LocalPostgres withSettableClock(String... settings) throws IOException {
    return with(Time.SETTABLE, settings);
  }

  /**
   * As that, but the clock takes two seconds to follow. Reading its file at every call would make
   * logical decoding several times slower.
   */
  public static LocalPostgres withLaggingClock(String... settings) throws IOException {
    return with(Time.LAGGING, settings);
  }

  private static LocalPostgres with(Time time, String... settings) throws IOException {
    return new LocalPostgres(
        null,
        time,
        Stream.concat(
                Stream.of(
                    "autovacuum=off",
                    "wal_level=logical",
                    "max_replication_slots=200",
                    "wal_sender_timeout=0"),
                Stream.of(settings))
            .toList());
  }

  public LocalPostgres standby() throws IOException {
    return new LocalPostgres(this, Time.REAL, List.of());
  }

  private LocalPostgres(@Nullable LocalPostgres primary, Time time, List<String> settings)
      throws IOException {
    Path data = directory.resolve("data");
    Programs.run(
        primary == null
            ? command(
                "initdb",
                "-D",
                data,
                "-U",
                "postgres",
                "-E",
                "UTF8",
                "--locale=C.UTF-8",
                "--no-sync")
            : command(
                "pg_basebackup",
                "-D",
                data,
                "-R",
                "-cfast",
                "--no-sync",
                "-h127.0.0.1",
                "-p" + primary.port,
                "-Upostgres"));
    Files.write(
        data.resolve("pg_hba.conf"),
        List.of(
            "host all guarded 127.0.0.1/32 scram-sha-256",
            "host all,replication all 127.0.0.1/32 trust"));
    List<String> command = command("postgres", "-D", data, "-p", port);
    Stream.concat(
            Stream.of(
                "listen_addresses=127.0.0.1",
                "unix_socket_directories=",
                "fsync=off",
                "timezone=UTC",
                "log_timezone=UTC",
                "max_prepared_transactions=10"),
            settings.stream())
        .forEach(setting -> command.add("--" + setting));
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(directory.resolve("log").toFile());
    if (time != Time.REAL) {
      builder
          .environment()
          .putAll(clock.environment()); // Its timeouts must pass although the clock stands.
      builder.environment().put("DONT_FAKE_MONOTONIC", "1");
    }
    if (time == Time.LAGGING) {
      builder.environment().remove("FAKETIME_NO_CACHE");
      builder.environment().put("FAKETIME_CACHE_DURATION", "1");
    }
    process = builder.start();
    Programs.closeAtExit(this);
    Programs.awaitServer(
        process, directory.resolve("log"), () -> database("postgres").connect().close());
  }

  public static Path program(String name) throws IOException {
    return CondaForge.install(PACKAGE).resolve("bin").resolve(name);
  }

  private static List<String> command(String program, Object... arguments) throws IOException {
    return asOrdinaryUser(program(program), arguments);
  }

  // PostgreSQL refuses to run as root. In a user namespace, root's files belong to an ordinary
  // user.
  static List<String> asOrdinaryUser(Path program, Object... arguments) {
    List<String> command =
        new ArrayList<>(
            System.getProperty("user.name").equals("root")
                ? List.of("unshare", "--user", "--map-user=65534", "--map-group=65534")
                : List.of());
    command.add(program.toString());
    Stream.of(arguments).map(Object::toString).forEach(command::add);
    return command;
  }

  public void setClock(Instant moment) throws IOException {
    clock.standAt(moment);
  }

  /** The clock goes on from here. */
  public void runClockFrom(Instant moment) throws IOException {
    clock.runFrom(moment);
  }

  public int port() {
    return port;
  }

  /** Returns the superuser's way into a database. */
  public JdbcDatabase database(String name) {
    return new JdbcDatabase("jdbc:postgresql://127.0.0.1:" + port + "/" + name, "postgres", "");
  }

  public JdbcDatabase create(String name) throws SQLException {
    database("postgres").execute("CREATE DATABASE " + name);
    return database(name);
  }

  /** SIGQUIT ends the server's other processes too, and frees its shared memory. */
  @Override
  public synchronized void close() throws IOException {
    if (process.isAlive()) {
      Programs.run(List.of("sh", "-c", "kill -QUIT " + process.pid()));
      process.onExit().join();
    }
    Programs.delete(directory);
  }
}
