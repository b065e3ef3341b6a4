package dev.ladle.common.storage;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.URI;
import java.nio.file.Path;
import java.security.PrivilegedExceptionAction;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.token.Token;
import org.jspecify.annotations.Nullable;

/** Lets other processes use this one's file systems, with its settings and as its user. */
public final class Delegation implements Closeable {
  /** A location as plain values. A local one has no grant, nor has one on its way back. */
  public record Address(String path, @Nullable Grant grant) {}

  /**
   * All that it takes to use one file system. {@code tokens} stand in for the Kerberos login. For
   * S3, the settings hold the credentials.
   */
  public record Grant(URI fileSystem, Map<String, String> settings, String user, String tokens) {
    @Override
    public String toString() {
      return user + " on " + fileSystem;
    }
  }

  private record Granted(Grant grant, Credentials tokens, FileSystem fileSystem) {}

  private static final Map<Grant, FileSystem> OPENED = new HashMap<>();

  private static final Map<Grant, S3Bucket> CONNECTED = new ConcurrentHashMap<>();
  private final IdentityHashMap<S3Bucket, Grant> ofBuckets = new IdentityHashMap<>();
  private final Map<URI, Granted> granted = new ConcurrentHashMap<>();
  private final ScheduledExecutorService renewer =
      Executors.newSingleThreadScheduledExecutor(
          work -> {
            Thread thread = new Thread(work, "token-renewer");
            thread.setDaemon(true);
            return thread;
          });

  public synchronized Address addressOf(Location location) throws IOException {
    if (location instanceof S3Location object) {
      return new Address(location.toString(), grant(object.bucket()));
    }
    if (!(location instanceof HadoopLocation hadoop)) {
      return new Address(location.toString(), null);
    }
    FileSystem fileSystem = hadoop.fileSystem();
    Granted known = granted.get(fileSystem.getUri());
    if (known == null) {
      known = grant(fileSystem);
      granted.put(fileSystem.getUri(), known);
    }
    return new Address(location.toString(), known.grant);
  }

  /** The grant changes when the bucket's credentials are renewed. */
  private Grant grant(S3Bucket bucket) throws IOException {
    Grant now =
        new Grant(
            URI.create("s3:" + bucket.name()),
            bucket.call("", () -> bucket.settings().export(bucket.client())),
            "",
            "");
    return ofBuckets.merge(bucket, now, (known, other) -> known.equals(other) ? known : other);
  }

  private Granted grant(FileSystem fileSystem) throws IOException {
    UserGroupInformation user = UserGroupInformation.getCurrentUser();
    Credentials tokens = new Credentials();
    if (UserGroupInformation.isSecurityEnabled()) {
      fileSystem.addDelegationTokens(user.getShortUserName(), tokens);
      renewLater(tokens, fileSystem.getConf(), Duration.ZERO);
    }
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    tokens.write(new DataOutputStream(bytes));
    return new Granted(
        new Grant(
            fileSystem.getUri(),
            HadoopSite.changedSettings(fileSystem.getConf()),
            user.getUserName(),
            Base64.getEncoder().encodeToString(bytes.toByteArray())),
        tokens,
        fileSystem);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A token that lapses fails the task that uses it.
  private void renewLater(Credentials tokens, Configuration configuration, Duration delay) {
    renewer.schedule(
        () -> renewLater(tokens, configuration, renew(tokens, configuration)),
        delay.toMillis(),
        TimeUnit.MILLISECONDS);
  }

  /** Returns how long to wait: half of the life that the tokens have left. */
  private static Duration renew(Credentials tokens, Configuration configuration) {
    long left = Duration.ofDays(1).toMillis();
    try {
      for (Token<?> token : tokens.getAllTokens()) {
        left = Math.min(left, token.renew(configuration) - Instant.now().toEpochMilli());
      }
    } catch (IOException | InterruptedException e) {
      return Duration.ofMinutes(1);
    }
    return Duration.ofMillis(Math.max(1000, left / 2));
  }

  /** Returns the location at an address that has come back to this process. */
  public Location resolve(Address address) throws IOException {
    if (address.path.startsWith("/")) {
      return open(address);
    }
    org.apache.hadoop.fs.Path path = new org.apache.hadoop.fs.Path(address.path);
    for (Granted each : granted.values()) {
      if (address.path.startsWith(each.grant.fileSystem + "/")) {
        return new HadoopLocation(each.fileSystem, path);
      }
    }
    throw new IllegalStateException("no task was given the file system of " + path);
  }

  /** Returns the location at an address, in the process that it was sent to. */
  public static synchronized Location open(Address address) throws IOException {
    Grant grant = address.grant;
    if (grant == null) {
      return new LocalLocation(Path.of(address.path));
    }
    if (Storage.isS3(address.path)) {
      return S3Location.of(
          address.path, name -> CONNECTED.computeIfAbsent(grant, absent -> connect(name, grant)));
    }
    FileSystem fileSystem = OPENED.get(grant);
    if (fileSystem == null) {
      fileSystem = connect(grant);
      OPENED.put(grant, fileSystem);
    }
    return new HadoopLocation(fileSystem, new org.apache.hadoop.fs.Path(address.path));
  }

  private static S3Bucket connect(String bucket, Grant grant) {
    return new S3Settings(bucket, name -> Optional.empty(), null)
        .under(grant.settings, null)
        .connect();
  }

  private static FileSystem connect(Grant grant) throws IOException {
    Configuration configuration = HadoopSite.load(List.of(), grant.settings);
    Credentials tokens = new Credentials();
    tokens.readFields(
        new DataInputStream(new ByteArrayInputStream(Base64.getDecoder().decode(grant.tokens))));
    UserGroupInformation user = UserGroupInformation.createRemoteUser(grant.user);
    user.addCredentials(tokens);
    PrivilegedExceptionAction<FileSystem> connecting =
        () -> FileSystem.get(grant.fileSystem, configuration);
    try {
      return user.doAs(connecting);
    } catch (InterruptedException e) {
      throw new InterruptedIOException("The run was stopped.");
    }
  }

  /** Cancels the tokens. */
  @Override
  public void close() throws IOException {
    renewer.shutdownNow();
    try {
      for (Granted each : granted.values()) {
        for (Token<?> token : each.tokens.getAllTokens()) {
          token.cancel(each.fileSystem.getConf());
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
