package dev.ladle.common.storage;

import java.io.EOFException;
import java.io.IOException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.ResponseBytes;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;

/**
 * Reads ranges of one version of an object. Each request is slow, so a small read fetches ahead.
 */
final class S3Input implements Location.Input {
  private static final int AHEAD_BYTES = 1 << 20;
  private static final int TAIL_BYTES = 256 << 10;
  private static final int MAX_REQUEST_BYTES = 4 << 20;
  private static final Pattern RANGE = Pattern.compile("bytes \\d+-\\d+/(\\d+)");
  private final S3Bucket bucket;
  private final String key;
  private final String version;
  private final long length;
  private byte[] window = new byte[0];
  private long start;

  /** The first request brings the end: all of a small object, or the footer of a large one. */
  S3Input(S3Bucket bucket, String key) throws IOException {
    this.bucket = bucket;
    this.key = key;
    ResponseBytes<GetObjectResponse> tail = tail(bucket, key);
    Matcher range =
        RANGE.matcher(tail == null ? "" : String.valueOf(tail.response().contentRange()));
    if (tail != null
        && range.matches()
        && tail.asByteArrayUnsafe().length
            == Math.min(TAIL_BYTES, Long.parseLong(range.group(1)))) {
      version = tail.response().eTag();
      length = Long.parseLong(range.group(1));
      window = tail.asByteArrayUnsafe();
      start = length - window.length;
    } else {
      HeadObjectResponse head = bucket.headOfPresent(key);
      version = head.eTag();
      length = head.contentLength();
    }
  }

  /** Returns null for an empty object, which has no range, and for an answer that was cut short. */
  private static @Nullable ResponseBytes<GetObjectResponse> tail(S3Bucket bucket, String key)
      throws IOException {
    try {
      return bucket.call(key, () -> get(bucket, key, "-" + TAIL_BYTES, null));
    } catch (IOException e) {
      if (e instanceof EOFException || S3Bucket.hasStatus(e, S3Bucket.RANGE_NOT_SATISFIABLE)) {
        return null;
      }
      throw e;
    }
  }

  @Override
  public long length() {
    return length;
  }

  @Override
  public void readFully(long position, byte[] into, int length) throws IOException {
    if (position + length > length()) {
      throw new EOFException(key + " ends early");
    }
    for (int done = 0; done < length; ) {
      long next = position + done;
      if (next < start || next >= start + window.length) {
        fetch(
            next,
            Math.min(
                length(),
                next + Math.min(MAX_REQUEST_BYTES, Math.max(AHEAD_BYTES, length - done))));
      }
      int step = (int) Math.min(length - done, start + window.length - next);
      System.arraycopy(window, (int) (next - start), into, done, step);
      done += step;
    }
  }

  private void fetch(long from, long to) throws IOException {
    byte[] bytes =
        bucket
            .callUntil(
                key,
                () -> get(bucket, key, from + "-" + (to - 1), version),
                found -> found.asByteArrayUnsafe().length == to - from)
            .asByteArrayUnsafe();
    window = bytes;
    start = from;
  }

  private static ResponseBytes<GetObjectResponse> get(
      S3Bucket bucket, String key, String range, @Nullable String version) {
    return bucket
        .client()
        .getObjectAsBytes(
            request ->
                request.bucket(bucket.name()).key(key).ifMatch(version).range("bytes=" + range));
  }

  @Override
  public void close() {}
}
