package dev.ladle.testkit.servers;

import dev.ladle.testkit.JdbcDatabase;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A Firebird server from Debian's packages, which are unpacked and not installed. */
public final class LocalFirebird implements AutoCloseable {
  private static final String PASSWORD = "marker-Pw1";

  private static final String SET_UP =
      """
      set -e; cd "$FIREBIRD"; mkdir bin lock; touch databases.conf
      cp -R "$0"/usr/lib/*/firebird/3.0/plugins "$0"/usr/lib/*/firebird/3.0/firebird.msg "$0"/etc/firebird/3.0/plugins.conf .
      cp "$0/usr/sbin/firebird" "$0/usr/bin/isql-fb" bin
      export LD_LIBRARY_PATH=$(echo "$0"/usr/lib/*-linux-*)
      echo "CREATE DATABASE '$PWD/security3.fdb';" | bin/isql-fb -q -user sysdba
      echo "CREATE USER sysdba PASSWORD '$1'; COMMIT;" | bin/isql-fb -q -user sysdba "$PWD/security3.fdb"
      exec bin/firebird
      """;

  private final Path packages =
      Debian.unpack(
          "firebird-3",
          "firebird3.0-server-core firebird3.0-server firebird3.0-common firebird3.0-utils"
              + " libfbclient2 libib-util libtommath1 libicu72");
  private final Path directory = Files.createTempDirectory("ladle-firebird");
  private final int port = Programs.freePort();
  private final Process process;

  public LocalFirebird() throws IOException {
    Files.write(
        directory.resolve("firebird.conf"),
        List.of(
            "RemoteBindAddress = 127.0.0.1",
            "RemoteServicePort = " + port,
            "SecurityDatabase = " + directory.resolve("security3.fdb")));
    ProcessBuilder builder =
        new ProcessBuilder("sh", "-c", SET_UP, packages.toString(), PASSWORD)
            .redirectErrorStream(true)
            .redirectOutput(directory.resolve("log").toFile());
    // Without the last of these, Debian's build looks for its files where the packages would
    // install them.

    builder
        .environment()
        .putAll(
            Map.of(
                "FIREBIRD",
                directory.toString(),
                "FIREBIRD_MSG",
                directory.toString(),
                "FIREBIRD_LOCK",
                directory.resolve("lock").toString(),
                "FIREBIRD_BOOT_BUILD",
                "1"));
    process = builder.start();
    Programs.closeAtExit(this);
    Programs.awaitServer(
        process,
        directory.resolve("log"),
        () -> new Socket(InetAddress.getLoopbackAddress(), port).close());
  }

  public JdbcDatabase create(String name) throws IOException {
    Path file = directory.resolve(name + ".fdb");
    Programs.run(
        List.of(
            "sh",
            "-c",
            "echo \"$2\" | FIREBIRD=$1 FIREBIRD_LOCK=$1/lock FIREBIRD_BOOT_BUILD=1"
                + " LD_LIBRARY_PATH=$(echo \"$0\"/usr/lib/*-linux-*) \"$1/bin/isql-fb\" -q -b",
            packages.toString(),
            directory.toString(),
            "CREATE DATABASE '127.0.0.1/%d:%s' USER 'sysdba' PASSWORD '%s' DEFAULT CHARACTER SET UTF8;"
                .formatted(port, file, PASSWORD)));
    return new JdbcDatabase(
        "jdbc:firebirdsql://127.0.0.1:" + port + "/" + file + "?encoding=UTF8", "sysdba", PASSWORD);
  }

  @Override
  public synchronized void close() throws IOException {
    process.descendants().forEach(ProcessHandle::destroyForcibly);
    process.destroyForcibly().onExit().join();
    Programs.delete(directory);
  }
}
