package dev.ladle.it.lake;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.google.gson.Gson;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Storage;
import dev.ladle.testkit.Servers;
import dev.ladle.testkit.servers.LocalS3;
import dev.ladle.testkit.servers.Programs;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.codec.digest.HmacUtils;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.rest.RESTCatalogAdapter;
import org.apache.iceberg.rest.RESTCatalogServlet;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.ee10.servlet.ServletHolder;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.util.component.LifeCycle;

/**
 * Iceberg's own REST servlet on loopback, behind a gateway that does what managed catalogs do. It
 * checks SigV4, refuses a location of the client's, and hands out keys that expire. Only those open
 * its tables.
 */
public final class ManagedCatalog implements AutoCloseable {
  public static final String SECRET = "marker-Sig4";

  private final Path directory = Files.createTempDirectory("ladle-catalog");
  private final String warehouse = "s3://lake/" + UUID.randomUUID();
  private final JdbcCatalog catalog = new JdbcCatalog();
  private final Server servlet =
      new Server(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
  private final HttpServer gateway =
      HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
  private final HttpClient client = HttpClient.newHttpClient();
  private final Map<String, Instant> lent = new ConcurrentHashMap<>();
  private final Set<String> used = ConcurrentHashMap.newKeySet();
  private final S3Relay store = new S3Relay((request, real) -> real.call()).admitting(this::admits);
  private final Duration life;
  private int keys;

  public ManagedCatalog(Duration life) throws Exception {
    this.life = life;
    catalog.initialize(
        "managed",
        Map.of(
            "uri",
            "jdbc:sqlite:" + directory.resolve("catalog.db"),
            "clients",
            "1",
            "jdbc.schema-version",
            "V1",
            "warehouse",
            warehouse,
            "io-impl",
            "org.apache.iceberg.aws.s3.S3FileIO",
            "http-client.type",
            "urlconnection",
            "s3.endpoint",
            Servers.s3().endpoint(),
            "s3.path-style-access",
            "true"));
    ServletContextHandler context = new ServletContextHandler();
    context.addServlet(
        new ServletHolder(new RESTCatalogServlet(new RESTCatalogAdapter(catalog))), "/*");
    servlet.setHandler(context);
    servlet.start();
    gateway.createContext("/", this::serve);
    gateway.start();
  }

  /** Returns the options that name it, with a login that has this secret. */
  public List<Object> options(String secret) throws IOException {
    return List.of(
        "--iceberg-rest",
        "http://127.0.0.1:" + gateway.getAddress().getPort(),
        "--iceberg-properties",
        Files.writeString(
            directory.resolve(secret.hashCode() + ".properties"),
            "rest.auth.type=sigv4\n"
                + "rest.signing-name=glue\n"
                + "rest.signing-region=us-east-1\n"
                + "rest.access-key-id=etl\n"
                + "rest.secret-access-key="
                + secret
                + "\n"));
  }

  public Location warehouse() {
    return new Storage(Map.of()).resolve(warehouse);
  }

  /** Returns the keys that have opened the store since the last call. */
  public Set<String> usedKeys() {
    Set<String> since = Set.copyOf(used);
    used.clear();
    return since;
  }

  private boolean admits(String key) {
    used.add(key);
    return Instant.now().isBefore(lent.getOrDefault(key, Instant.MIN));
  }

  private void serve(HttpExchange exchange) throws IOException {
    byte[] body = exchange.getRequestBody().readAllBytes();
    if (!isSigned(exchange, body)) {
      refuse(exchange, 403, "The signature does not match");
    } else if (exchange.getRequestURI().getPath().endsWith("/tables")
        && new String(body, UTF_8).contains("\"location\":\"")) {
      refuse(exchange, 400, "A table's location cannot be given");
    } else {
      HttpResponse<String> answer =
          client
              .sendAsync(
                  HttpRequest.newBuilder(
                          URI.create(
                              "http://127.0.0.1:"
                                  + servlet.getURI().getPort()
                                  + exchange.getRequestURI()))
                      .header("Content-Type", "application/json")
                      .method(
                          exchange.getRequestMethod(), HttpRequest.BodyPublishers.ofByteArray(body))
                      .build(),
                  HttpResponse.BodyHandlers.ofString())
              .join();
      boolean lends =
          "vended-credentials"
                  .equals(exchange.getRequestHeaders().getFirst("X-Iceberg-Access-Delegation"))
              && answer.body().contains("\"metadata-location\"");
      send(exchange, answer.statusCode(), lends ? withKeys(answer.body()) : answer.body());
    }
  }

  private synchronized String withKeys(String table) {
    String key = "lent" + keys++ % LocalS3.LENT_KEYS;
    Instant expires = Instant.now().plus(life);
    lent.put(key, expires);
    JsonObject json = JsonParser.parseString(table).getAsJsonObject();
    json.add(
        "config",
        new Gson()
            .toJsonTree(Map.of("s3.endpoint", store.endpoint(), "s3.path-style-access", "true")));
    json.add(
        "storage-credentials",
        new Gson()
            .toJsonTree(
                List.of(
                    Map.of(
                        "prefix",
                        warehouse,
                        "config",
                        Map.of(
                            "s3.access-key-id",
                            key,
                            "s3.secret-access-key",
                            LocalS3.SECRET_KEY,
                            "s3.session-token-expires-at-ms",
                            Long.toString(expires.toEpochMilli()))))));
    return json.toString();
  }

  /** Works the signature out by AWS's description of it, and with none of the SDK's code. */
  private static boolean isSigned(HttpExchange exchange, byte[] body) {
    Matcher signed =
        Pattern.compile(
                "AWS4-HMAC-SHA256 Credential=etl/(\\d+/us-east-1/glue/aws4_request),"
                    + " SignedHeaders=(\\S+), Signature=(\\w+)")
            .matcher(String.valueOf(exchange.getRequestHeaders().getFirst("Authorization")));
    if (!signed.matches()) {
      return false;
    }
    String canonical =
        String.join(
            "\n",
            exchange.getRequestMethod(),
            exchange.getRequestURI().getRawPath().replace("%", "%25"),
            Stream.of(requireNonNullElse(exchange.getRequestURI().getRawQuery(), "").split("&", -1))
                .sorted()
                .collect(joining("&")),
            Stream.of(signed.group(2).split(";", -1))
                .map(
                    name ->
                        name
                            + ":"
                            + String.join(",", exchange.getRequestHeaders().get(name))
                            + "\n")
                .collect(joining()),
            signed.group(2),
            DigestUtils.sha256Hex(body));
    byte[] key = ("AWS4" + SECRET).getBytes(UTF_8);
    for (String part : signed.group(1).split("/", -1)) {
      key = new HmacUtils("HmacSHA256", key).hmac(part);
    }
    return new HmacUtils("HmacSHA256", key)
        .hmacHex(
            String.join(
                "\n",
                "AWS4-HMAC-SHA256",
                exchange.getRequestHeaders().getFirst("X-Amz-Date"),
                signed.group(1),
                DigestUtils.sha256Hex(canonical)))
        .equals(signed.group(3));
  }

  private static void refuse(HttpExchange exchange, int status, String message) throws IOException {
    send(
        exchange,
        status,
        new Gson()
            .toJson(
                Map.of("error", Map.of("message", message, "type", "Refused", "code", status))));
  }

  private static void send(HttpExchange exchange, int status, String body) throws IOException {
    byte[] bytes = exchange.getRequestMethod().equals("HEAD") ? new byte[0] : body.getBytes(UTF_8);
    exchange.sendResponseHeaders(status, bytes.length == 0 ? -1 : bytes.length);
    exchange.getResponseBody().write(bytes);
    exchange.close();
  }

  @Override
  public void close() throws IOException {
    gateway.stop(0);
    LifeCycle.stop(servlet);
    store.close();
    catalog.close();
    Programs.delete(directory);
  }
}
