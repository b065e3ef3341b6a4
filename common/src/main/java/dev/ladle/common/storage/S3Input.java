package dev.ladle.common.storage;

import java.io.EOFException;
import java.io.IOException;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;

/**
 * Reads ranges of one version of an object. Each request is slow, so a small read fetches ahead.
 */
final class S3Input implements Location.Input {
  private static final int AHEAD_BYTES = 1 << 20;
  private static final int MAX_REQUEST_BYTES = 4 << 20;
  private final S3Bucket bucket;
  private final String key;
  private final HeadObjectResponse head;
  private byte[] window = new byte[0];
  private long start;

  S3Input(S3Bucket bucket, String key, HeadObjectResponse head) {
    this.bucket = bucket;
    this.key = key;
    this.head = head;
  }

  @Override
  public long length() {
    return head.contentLength();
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
                () ->
                    bucket
                        .client()
                        .getObjectAsBytes(
                            request ->
                                request
                                    .bucket(bucket.name())
                                    .key(key)
                                    .ifMatch(head.eTag())
                                    .range("bytes=" + from + "-" + (to - 1))),
                found -> found.asByteArrayUnsafe().length == to - from)
            .asByteArrayUnsafe();
    window = bytes;
    start = from;
  }

  @Override
  public void close() {}
}
