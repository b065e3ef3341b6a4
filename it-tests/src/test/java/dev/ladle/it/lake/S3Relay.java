package dev.ladle.it.lake;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.ladle.testkit.Servers;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A proxy on loopback in front of the tests' S3, which can spoil any request or answer. */
public final class S3Relay implements Closeable {
  /** Bytes travel as Latin-1 text. */
  public interface Handler {
    /**
     * {@code request} is the first line. Returns the whole answer, or null to cut the connection.
     */
    String answer(String request, Callable<String> store) throws Exception;
  }

  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final int port = Servers.s3().port();
  private final Handler handler;
  private volatile Predicate<String> keys = key -> true;

  public S3Relay(Handler handler) throws IOException {
    this.handler = handler;
    threads.execute(this::accept);
  }

  public static S3Relay cutting(Predicate<String> requests) throws IOException {
    return new S3Relay((request, store) -> requests.test(request) ? null : store.call());
  }

  /** Refuses the requests that are signed with any other access key. */
  public S3Relay admitting(Predicate<String> accessKeys) {
    keys = accessKeys;
    return this;
  }

  public static String answer(int status, String body) {
    return "HTTP/1.1 %d X\r\nConnection: close\r\nContent-Length: %d\r\n\r\n%s"
        .formatted(status, body.length(), body);
  }

  public String endpoint() {
    return "http://127.0.0.1:" + listener.getLocalPort();
  }

  /** The options that send a command through it. */
  public List<String> options() {
    return List.of("-D", "fs.s3a.endpoint=" + endpoint());
  }

  private void accept() {
    try {
      while (true) {
        Socket client = listener.accept();
        threads.execute(() -> serve(client));
      }
    } catch (IOException closed) {
      // The test is over.
    }
  }

  private void serve(Socket client) {
    try (client) {
      InputStream in = new BufferedInputStream(client.getInputStream());
      String head = readHead(in);
      if (head.contains("100-continue")) {
        client.getOutputStream().write("HTTP/1.1 100 Continue\r\n\r\n".getBytes(ISO_8859_1));
      }
      byte[] body = in.readNBytes(contentLength(head, 0));
      String answer =
          !keys.test(head.replaceFirst("(?s).*Credential=([^/]*).*", "$1"))
              ? answer(
                  403, head.startsWith("HEAD") ? "" : "<Error><Code>ExpiredToken</Code></Error>")
              : handler.answer(head.lines().findFirst().orElseThrow(), () -> forward(head, body));
      if (answer != null) {
        client.getOutputStream().write(answer.getBytes(ISO_8859_1));
      }
    } catch (Exception ended) {
      // Either side has gone.
    }
  }

  private static String readHead(InputStream in) throws IOException {
    StringBuilder received = new StringBuilder();
    for (int next; received.indexOf("\r\n\r\n") < 0 && (next = in.read()) >= 0; ) {
      received.append((char) next);
    }
    return received.toString();
  }

  private static int contentLength(String head, int otherwise) {
    Matcher length = Pattern.compile("(?im)^Content-Length: (\\d+)").matcher(head);
    return length.find() ? Integer.parseInt(length.group(1)) : otherwise;
  }

  private String forward(String head, byte[] body) throws IOException {
    try (Socket store = new Socket(InetAddress.getLoopbackAddress(), port)) {
      store
          .getOutputStream()
          .write(
              head.replaceAll("(?im)^(Connection|Expect):.*\r\n", "")
                  .replaceFirst("\r\n", "\r\nConnection: close\r\n")
                  .getBytes(ISO_8859_1));
      ByteArrayOutputStream answer = new ByteArrayOutputStream();
      try {
        store.getOutputStream().write(body);
        InputStream in = new BufferedInputStream(store.getInputStream());
        String reply = readHead(in);
        answer.write(reply.getBytes(ISO_8859_1));
        // The store is slow to close a connection.
        answer.write(
            in.readNBytes(
                head.startsWith("HEAD") || reply.startsWith("HTTP/1.1 204")
                    ? 0
                    : contentLength(reply, Integer.MAX_VALUE)));
      } catch (SocketException reset) {
        // The store does so after it has refused a request whose body it did not read.
      }
      return answer.toString(ISO_8859_1);
    }
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdownNow();
  }
}
