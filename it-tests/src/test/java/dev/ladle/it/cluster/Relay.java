package dev.ladle.it.cluster;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.function.BooleanSupplier;

/** Passes a client's bytes to a metastore and back, and hangs up once a condition holds. */
final class Relay implements AutoCloseable {
  private final ServerSocket listener = new ServerSocket(0, 10, InetAddress.getLoopbackAddress());
  private final BooleanSupplier cut;

  Relay(Metastore metastore, BooleanSupplier cut) throws IOException {
    this.cut = cut;
    new Thread(() -> accept(URI.create(metastore.uri()).getPort())).start();
  }

  String uri() {
    return "thrift://localhost:" + listener.getLocalPort();
  }

  private void accept(int port) {
    try {
      while (true) {
        Socket client = listener.accept();
        Socket server = new Socket(InetAddress.getLoopbackAddress(), port);
        new Thread(() -> copy(client, server)).start();
        new Thread(() -> copy(server, client)).start();
      }
    } catch (IOException expected) {
      // The relay was closed.
    }
  }

  private void copy(Socket from, Socket to) {
    byte[] buffer = new byte[8192];
    try (from;
        to) {
      for (int count; (count = from.getInputStream().read(buffer)) > 0 && !cut.getAsBoolean(); ) {
        to.getOutputStream().write(buffer, 0, count);
      }
    } catch (IOException expected) {
      // One side hung up.
    }
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }
}
