package dev.ladle.common.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ladle.common.run.LadleException;
import java.io.IOException;
import java.time.Duration;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.ResponseBytes;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;

/**
 * An object that is created, renewed and taken over only by conditional writes. Its first line
 * names its holder.
 */
final class S3Lock implements Lock {
  private static final Duration RENEW_EVERY = Duration.ofSeconds(15);
  private static final Duration LEASE = Duration.ofMinutes(2);
  private final S3Location location;
  private final S3Bucket bucket;
  private final String holder = LockHolder.thisProcess();
  private final java.util.Timer renewer = new java.util.Timer("lock-renewer", true);
  private @Nullable String tag;

  private S3Lock(S3Location location) {
    this.location = location;
    this.bucket = location.bucket();
  }

  static Lock take(S3Location location) throws IOException {
    S3Lock lock = new S3Lock(location);
    try {
      lock.acquire();
      return lock;
    } catch (IOException | RuntimeException e) {
      try (lock) {
        throw e;
      }
    }
  }

  private synchronized void acquire() throws IOException {
    if (!write(null)) {
      ResponseBytes<GetObjectResponse> found = bucket.get(location.key()).orElse(null);
      String other = found == null ? "" : holderOf(found);
      if ((found != null && !LockHolder.diedOnThisHost(other) && !hasLapsed(found.response()))
          || !write(found == null ? null : found.response().eTag())) {
        throw LockHolder.refusal(
            location, other, " The lock of a run that died frees itself within two minutes.");
      }
    }
    String held = tag;
    if (!bucket.knownToObeyConditions().get() && write(null)) {
      throw new LadleException(
          "The store of %s ignores conditional writes, so no lock could keep two runs apart."
              + " Upgrade it, or write to another.",
          location);
    }
    tag = held;
    bucket.knownToObeyConditions().set(true);
    renewer.schedule(
        new java.util.TimerTask() {
          @Override
          public void run() {
            try {
              checkHeld();
            } catch (IOException | LadleException e) {
              // The run finds out for itself before it commits.
            }
          }
        },
        RENEW_EVERY.toMillis(),
        RENEW_EVERY.toMillis());
  }

  private static String holderOf(ResponseBytes<GetObjectResponse> lock) {
    return lock.asUtf8String().lines().findFirst().orElse("");
  }

  /** Both times are the store's, so no host's clock matters. */
  private static boolean hasLapsed(GetObjectResponse lock) {
    return lock.sdkHttpResponse()
        .firstMatchingHeader("Date")
        .map(now -> ZonedDateTime.parse(now, DateTimeFormatter.RFC_1123_DATE_TIME).toInstant())
        .filter(now -> now.isAfter(lock.lastModified().plus(LEASE)))
        .isPresent();
  }

  // An ETag follows the content, so each write must differ from the last.
  private boolean write(@Nullable String expected) throws IOException {
    tag =
        bucket
            .putIf(location.key(), (holder + "\n" + UUID.randomUUID()).getBytes(UTF_8), expected)
            .orElse(null);
    return tag != null;
  }

  /** After a renewal whose answer was lost, the object is still ours under another ETag. */
  private boolean renew() throws IOException {
    if (tag == null || write(tag)) {
      return tag != null;
    }
    ResponseBytes<GetObjectResponse> found = bucket.get(location.key()).orElse(null);
    return found != null && holderOf(found).equals(holder) && write(found.response().eTag());
  }

  @Override
  public synchronized void checkHeld() throws IOException {
    if (!renew()) {
      throw LockHolder.takenOver(location);
    }
  }

  @Override
  public synchronized void close() throws IOException {
    renewer.cancel();
    boolean stopped = Thread.interrupted();
    try {
      // A lease that was just renewed cannot pass to another run before the object is deleted.
      if (renew()) {
        tag = null;
        bucket.delete(location.key());
      }
    } finally {
      if (stopped) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
