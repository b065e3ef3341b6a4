package dev.ladle.bench;

import dev.ladle.testkit.servers.MySqlServer;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** A relay on loopback that holds back each request, as a long line to the server would. */
final class DistantServer implements Closeable {
  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final ExecutorService threads = Executors.newCachedThreadPool();

  DistantServer(MySqlServer server, Duration roundTrip) throws IOException {
    threads.execute(
        () -> {
          try {
            while (true) {
              Socket client = listener.accept();
              Socket target = new Socket(server.host(), server.port());
              threads.execute(() -> carry(client, target, roundTrip));
              threads.execute(() -> carry(target, client, Duration.ZERO));
            }
          } catch (IOException closed) { // The measurement is over.
          }
        });
  }

  private static void carry(Socket from, Socket to, Duration delay) {
    try (to) {
      to.setTcpNoDelay(true);
      byte[] buffer = new byte[1 << 16];
      for (int length; (length = from.getInputStream().read(buffer)) > 0; ) {
        Thread.sleep(delay.toMillis());
        to.getOutputStream().write(buffer, 0, length);
      }
    } catch (IOException | InterruptedException ended) { // Either side has gone.
    }
  }

  String url(String database) {
    return "jdbc:mysql://127.0.0.1:" + listener.getLocalPort() + "/" + database;
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdownNow();
  }
}
