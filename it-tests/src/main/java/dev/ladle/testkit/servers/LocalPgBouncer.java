package dev.ladle.testkit.servers;

import dev.ladle.testkit.JdbcDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * A PgBouncer in transaction mode. It hands out the connection that was used last, so a client
 * meets what the one before left.
 */
public final class LocalPgBouncer implements AutoCloseable {
  private final Path directory = Files.createTempDirectory("ladle-pgbouncer");
  private final int port = Programs.freePort();
  private final Process process;

  public LocalPgBouncer(LocalPostgres server) throws IOException {
    Path settings =
        Files.write(
            directory.resolve("pgbouncer.ini"),
            List.of(
                "[databases]",
                "* = host=127.0.0.1 user=postgres port=" + server.port(),
                "[pgbouncer]",
                "listen_addr = 127.0.0.1",
                "listen_port = " + port,
                "unix_socket_dir =",
                "auth_type = any",
                "pool_mode = transaction",
                "ignore_startup_parameters = extra_float_digits"));
    Path packages = Debian.unpack("pgbouncer", "pgbouncer libevent-2.1-7 libc-ares2");
    process =
        new ProcessBuilder(
                LocalPostgres.asOrdinaryUser(
                    Path.of("sh"),
                    "-c",
                    "LD_LIBRARY_PATH=$(echo \"$0\"/usr/lib/*-linux-*) exec"
                        + " \"$0/usr/sbin/pgbouncer\" \"$1\"",
                    packages,
                    settings))
            .redirectErrorStream(true)
            .redirectOutput(directory.resolve("log").toFile())
            .start();
    Programs.closeAtExit(this);
    Programs.awaitServer(
        process, directory.resolve("log"), () -> database("postgres").connect().close());
  }

  public JdbcDatabase database(String name) {
    return new JdbcDatabase("jdbc:postgresql://127.0.0.1:" + port + "/" + name, "postgres", "");
  }

  @Override
  public synchronized void close() throws IOException {
    process.destroyForcibly().onExit().join();
    Programs.delete(directory);
  }
}
