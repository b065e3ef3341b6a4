package dev.ladle.tables.iceberg;

import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Words;
import dev.ladle.common.storage.S3Keys;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.StorageCredential;
import org.apache.iceberg.io.SupportsStorageCredentials;

/**
 * What a REST catalog says about reaching one table's files. Iceberg's client tells that only to a
 * {@link FileIO}, and Ladle opens the files through its own storage.
 */
final class TableAccess implements FileIO, SupportsStorageCredentials {
  private static final Map<String, String> HADOOP_NAMES =
      Map.of(
          "s3.endpoint",
          "endpoint",
          "s3.path-style-access",
          "path.style.access",
          "client.region",
          "endpoint.region",
          "s3.sse.key",
          "encryption.key");
  private static final Map<String, String> ENCRYPTION =
      Map.of("s3", "AES256", "kms", "SSE-KMS", "dsse-kms", "DSSE-KMS");

  private final Map<String, String> properties;
  private List<StorageCredential> credentials = List.of();

  TableAccess(Map<String, String> properties) {
    this.properties = properties;
  }

  /** The credential with the longest prefix that fits goes over the table's properties. */
  private Map<String, String> at(String address) {
    Map<String, String> all = new HashMap<>(properties);
    credentials.stream()
        .filter(credential -> (address + "/").startsWith(credential.prefix()))
        .max(Comparator.comparingInt(credential -> credential.prefix().length()))
        .ifPresent(credential -> all.putAll(credential.config()));
    return all;
  }

  /** Returns Hadoop's settings for S3, without their {@code fs.s3a.} */
  Map<String, String> settings(String address) {
    Map<String, String> given = at(address);
    Map<String, String> settings = new HashMap<>();
    HADOOP_NAMES.forEach(
        (name, hadoop) ->
            Optional.ofNullable(given.get(name)).ifPresent(value -> settings.put(hadoop, value)));
    String encryption = given.getOrDefault("s3.sse.type", "none").toLowerCase(Locale.ROOT);
    if (!encryption.equals("none")) {
      settings.put(
          "encryption.algorithm",
          Optional.ofNullable(ENCRYPTION.get(encryption))
              .orElseThrow(
                  () ->
                      new LadleException(
                          "The catalog has s3.sse.type set to %s for %s, which Ladle does not"
                              + " write. Use s3, kms or dsse-kms.",
                          Words.quoted(encryption), address)));
    }
    return settings;
  }

  Optional<S3Keys> keys(String address) {
    Map<String, String> given = at(address);
    String access = given.get("s3.access-key-id");
    String secret = given.get("s3.secret-access-key");
    String expires = given.get("s3.session-token-expires-at-ms");
    return access == null || secret == null
        ? Optional.empty()
        : Optional.of(
            new S3Keys(
                access,
                secret,
                given.get("s3.session-token"),
                expires == null ? null : Instant.ofEpochMilli(Long.parseLong(expires))));
  }

  @Override
  public void setCredentials(List<StorageCredential> handedOut) {
    credentials = List.copyOf(handedOut);
  }

  @Override
  public List<StorageCredential> credentials() {
    return credentials;
  }

  @Override
  public Map<String, String> properties() {
    return properties;
  }

  @Override
  public InputFile newInputFile(String path) {
    throw new UnsupportedOperationException("Iceberg's client asked to read " + path);
  }

  @Override
  public OutputFile newOutputFile(String path) {
    throw new UnsupportedOperationException("Iceberg's client asked to write " + path);
  }

  @Override
  public void deleteFile(String path) {
    throw new UnsupportedOperationException("Iceberg's client asked to delete " + path);
  }
}
