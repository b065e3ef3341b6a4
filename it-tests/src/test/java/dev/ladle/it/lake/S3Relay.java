package dev.ladle.it.lake;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.ladle.testkit.Servers;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Predicate;

/** A relay on loopback in front of the tests' S3, which cuts the connection of chosen requests. */
public final class S3Relay implements Closeable {
  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final int port = Servers.s3().port();
  private final Predicate<String> cut;

  /** {@code cut} sees the first line of each request. */
  public S3Relay(Predicate<String> cut) throws IOException {
    this.cut = cut;
    threads.execute(this::accept);
  }

  public String endpoint() {
    return "http://127.0.0.1:" + listener.getLocalPort();
  }

  private void accept() {
    try {
      while (true) {
        Socket client = listener.accept();
        Socket server = new Socket(InetAddress.getLoopbackAddress(), port);
        threads.execute(() -> carry(client, server));
        threads.execute(() -> carry(server, client));
      }
    } catch (IOException closed) {
      // The test is over.
    }
  }

  private void carry(Socket from, Socket to) {
    try (from;
        to) {
      byte[] buffer = new byte[1 << 16];
      to.setTcpNoDelay(true);
      for (int length; (length = from.getInputStream().read(buffer)) > 0; ) {
        String line =
            new String(buffer, 0, Math.min(length, 1000), ISO_8859_1)
                .lines()
                .findFirst()
                .orElse("");
        if (line.endsWith(" HTTP/1.1") && cut.test(line)) {
          return;
        }
        to.getOutputStream().write(buffer, 0, length);
      }
    } catch (IOException ended) {
      // Either side has gone.
    }
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdownNow();
  }
}
