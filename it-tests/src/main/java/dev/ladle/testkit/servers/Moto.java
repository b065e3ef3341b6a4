package dev.ladle.testkit.servers;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/**
 * moto on loopback, which stands in for AWS Glue. It accepts a stale version, so it shows no race.
 */
public final class Moto implements AutoCloseable {
  private final Path log = Files.createTempFile("ladle-moto", ".log");
  private final int port = Programs.freePort();
  private final Process process;

  public Moto() throws IOException {
    Path server = CondaForge.install("moto=5.1", "flask", "flask-cors").resolve("bin/moto_server");
    ProcessBuilder builder =
        new ProcessBuilder(server.toString(), "-H", "127.0.0.1", "-p", Integer.toString(port))
            .redirectErrorStream(true)
            .redirectOutput(log.toFile());
    builder.environment().put("AWS_EC2_METADATA_DISABLED", "true");
    process = builder.start();
    Programs.closeAtExit(this);
    Programs.awaitServer(
        process, log, () -> new Socket(InetAddress.getLoopbackAddress(), port).close());
  }

  /** Returns what Iceberg's client needs to reach it. */
  public Map<String, String> glueProperties() {
    return Map.of("glue.endpoint", "http://127.0.0.1:" + port, "client.region", "us-east-1");
  }

  @Override
  public void close() throws IOException {
    process.destroyForcibly().onExit().join();
    Files.deleteIfExists(log);
  }
}
