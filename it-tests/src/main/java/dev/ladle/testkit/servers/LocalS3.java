package dev.ladle.testkit.servers;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.services.s3.S3Client;

/** SeaweedFS on loopback: an S3 store with the bucket {@code lake}, and an Iceberg REST catalog. */
public final class LocalS3 implements AutoCloseable {
  public static final String ACCESS_KEY = "etl";
  public static final String SECRET_KEY = "marker-Pw1";

  /** The keys {@code lent0} and so on have the same secret, for a catalog to hand out. */
  public static final int LENT_KEYS = 200;

  private static final String IDENTITY =
      """
      {"name": "%s", "credentials": [{"accessKey": "%<s", "secretKey": "%s"}], "actions": ["Admin", "Read", "Write", "List", "Tagging"]}
      """;

  private final Path directory = Files.createTempDirectory("ladle-s3");
  private final Map<String, Integer> ports = new TreeMap<>();
  private final Process process;
  private final S3Client client;

  public LocalS3() throws IOException {
    String weed = CondaForge.install("seaweedfs=4.18").resolve("bin/weed").toString();
    List<String> command =
        new ArrayList<>(
            List.of(
                weed,
                "-logtostderr",
                "server",
                "-dir=" + directory,
                "-ip=127.0.0.1",
                "-ip.bind=127.0.0.1",
                "-master.telemetry=false",
                "-master.peers=none",
                "-master.volumeSizeLimitMB=256",
                "-volume.max=200",
                "-s3",
                "-s3.config="
                    + Files.writeString(
                        directory.resolve("s3.json"),
                        Stream.concat(
                                Stream.of(ACCESS_KEY),
                                IntStream.range(0, LENT_KEYS).mapToObj(number -> "lent" + number))
                            .map(key -> IDENTITY.formatted(key, SECRET_KEY))
                            .collect(joining(",", "{\"identities\": [", "]}"))),
                "-filer.localSocket=" + directory.resolve("filer.sock"),
                "-s3.localSocket=" + directory.resolve("s3.sock")));
    for (String name :
        List.of(
            "s3.port",
            "s3.port.grpc",
            "s3.port.iceberg",
            "master.port",
            "master.port.grpc",
            "volume.port",
            "volume.port.grpc",
            "filer.port",
            "filer.port.grpc")) {
      int port = Programs.freePort();
      while (ports.containsValue(port)) {
        port = Programs.freePort();
      }
      ports.put(name, port);
      command.add("-" + name + "=" + port);
    }
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(directory.toFile())
            .redirectErrorStream(true)
            .redirectOutput(directory.resolve("log").toFile());
    builder.environment().put("AWS_EC2_METADATA_DISABLED", "true");
    process = builder.start();
    Programs.closeAtExit(this);
    // Commands that run in this JVM find the server as the SDK's standard chain does.
    Map.of(
            "aws.disableEc2Metadata",
            "true",
            "aws.endpointUrl",
            endpoint(),
            "aws.region",
            "us-east-1",
            "aws.accessKeyId",
            ACCESS_KEY,
            "aws.secretAccessKey",
            SECRET_KEY,
            "aws.requestChecksumCalculation",
            "when_required")
        .forEach(System::setProperty);
    client =
        S3Client.builder()
            .endpointOverride(URI.create(endpoint()))
            .forcePathStyle(true)
            .httpClientBuilder(UrlConnectionHttpClient.builder())
            .build();
    Programs.awaitServer(process, directory.resolve("log"), () -> client.listBuckets());
    Programs.awaitServer(process, directory.resolve("log"), this::createBucket);
    Programs.run(
        List.of(
            "sh",
            "-c",
            "echo 's3tables.bucket -create -name warehouse -account admin' | \"$0\" shell -master"
                + " \"$1\"",
            weed,
            "127.0.0.1:" + ports.get("master.port") + "." + ports.get("master.port.grpc")));
  }

  // The port opens before a volume can take data.
  private void createBucket() {
    if (client.listBuckets().buckets().isEmpty()) {
      client.createBucket(request -> request.bucket("lake"));
    }
    client.putObject(request -> request.bucket("lake").key("ready"), RequestBody.fromString("yes"));
  }

  public int port() {
    return requireNonNull(ports.get("s3.port"));
  }

  public String endpoint() {
    return "http://127.0.0.1:" + port();
  }

  public String catalog() {
    return "http://127.0.0.1:" + ports.get("s3.port.iceberg");
  }

  public S3Client client() {
    return client;
  }

  /** What another process needs to reach this server, and no other. */
  public Map<String, String> environment() {
    return Map.of(
        "AWS_ENDPOINT_URL",
        endpoint(),
        "AWS_REGION",
        "us-east-1",
        "AWS_ACCESS_KEY_ID",
        ACCESS_KEY,
        "AWS_SECRET_ACCESS_KEY",
        SECRET_KEY,
        "AWS_EC2_METADATA_DISABLED",
        "true");
  }

  public Map<String, String> hadoopSettings() {
    return Map.of(
        "fs.s3a.endpoint",
        endpoint(),
        "fs.s3a.path.style.access",
        "true",
        "fs.s3a.access.key",
        ACCESS_KEY,
        "fs.s3a.secret.key",
        SECRET_KEY);
  }

  @Override
  public synchronized void close() throws IOException {
    process.destroyForcibly().onExit().join();
    Programs.delete(directory);
  }
}
