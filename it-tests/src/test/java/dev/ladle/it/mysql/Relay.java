package dev.ladle.it.mysql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.ladle.testkit.TestDatabase;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;

/** A TCP relay on loopback in front of a test's server, which can watch and break connections. */
public final class Relay implements Closeable {
  /** What becomes of a connection that has carried enough. */
  public enum Fault {
    CLOSE,
    SILENCE
  }

  /** Sees what a client sends, on that connection's own thread, before the server does. */
  interface Watcher {
    void see(String message) throws Exception;
  }

  /** Sees what the server sends, a character for each byte, and returns what the client gets. */
  public interface Editor {
    String edit(String answer) throws InterruptedException;
  }

  private final String host;
  private final int port;
  private final String database;
  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Queue<Socket> sockets = new ConcurrentLinkedQueue<>();
  private final AtomicInteger open = new AtomicInteger();
  private final AtomicInteger mostOpen = new AtomicInteger();
  private final AtomicInteger faultsLeft = new AtomicInteger();
  private volatile Fault fault = Fault.CLOSE;
  private volatile long bytesBeforeFault = Long.MAX_VALUE;
  private volatile Watcher watcher = message -> {};
  private volatile Editor editor = answer -> answer;

  public Relay(TestDatabase database) throws IOException {
    this(database.server().host(), database.server().port(), database.name());
  }

  public Relay(String host, int port, String database) throws IOException {
    this.host = host;
    this.port = port;
    this.database = database;
    threads.execute(this::accept);
  }

  /** Returns the part of a JDBC URL that follows its scheme. */
  public String address() {
    return "//127.0.0.1:" + listener.getLocalPort() + "/" + database;
  }

  public void editAnswers(Editor other) {
    editor = other;
  }

  /** {@code settings} follow the question mark of the URL. */
  public List<String> login(String settings) {
    return List.of("--connect", "jdbc:mysql:" + address() + "?" + settings, "--username", "root");
  }

  /** The first {@code times} connections that bring more than so many bytes meet the fault. */
  public void breakAfter(long bytes, Fault how, int times) {
    bytesBeforeFault = bytes;
    fault = how;
    faultsLeft.set(times);
  }

  public int faultsLeft() {
    return faultsLeft.get();
  }

  /** Returns a login without TLS, so that there is something to see. */
  List<String> watchedBy(Watcher other) {
    watcher = other;
    return login("sslMode=DISABLED");
  }

  int mostOpen() {
    return mostOpen.get();
  }

  private void accept() {
    try {
      while (true) {
        Socket client = listener.accept();
        Socket server = new Socket(host, port);
        for (Socket socket : List.of(client, server)) {
          socket.setTcpNoDelay(true);
          sockets.add(socket);
        }
        mostOpen.accumulateAndGet(open.incrementAndGet(), Math::max);
        threads.execute(() -> carryRequests(client, server));
        threads.execute(() -> carryAnswers(server, client));
      }
    } catch (IOException closed) {
      // The test is over.
    }
  }

  private void carryRequests(Socket client, Socket server) {
    try (server) {
      byte[] buffer = new byte[1 << 16];
      for (int length; (length = client.getInputStream().read(buffer)) > 0; ) {
        watcher.see(new String(buffer, 0, length, ISO_8859_1));
        server.getOutputStream().write(buffer, 0, length);
      }
    } catch (Exception ended) {
      // Either side has gone, or the watcher wants it so.
    } finally {
      open.decrementAndGet();
    }
  }

  private void carryAnswers(Socket server, Socket client) {
    try (client) {
      byte[] buffer = new byte[1 << 13];
      long carried = 0;
      for (int length; (length = server.getInputStream().read(buffer)) > 0; ) {
        carried += length;
        if (carried > bytesBeforeFault
            && faultsLeft.getAndUpdate(left -> Math.max(0, left - 1)) > 0) {
          if (fault == Fault.SILENCE) {
            new CountDownLatch(1).await();
          }
          return;
        }
        String answer = editor.edit(new String(buffer, 0, length, ISO_8859_1));
        client.getOutputStream().write(answer.getBytes(ISO_8859_1));
      }
    } catch (IOException | InterruptedException ended) {
      // Either side has gone, or the test is over.
    }
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdownNow();
    for (Socket socket : sockets) {
      socket.close();
    }
  }
}
