package dev.ladle.common.storage;

import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Streams one object, holding at most one part in memory. After a failure, nothing appears. */
final class S3Output extends OutputStream {
  private static final int PART_BYTES = 8 << 20;
  private final S3Bucket bucket;
  private final String key;
  private byte[] buffer = new byte[8192];
  private int size;
  private @Nullable S3Parts parts;
  private boolean failed;
  private boolean closed;

  S3Output(S3Bucket bucket, String key) {
    this.bucket = bucket;
    this.key = key;
  }

  @Override
  public void write(int value) throws IOException {
    makeRoom();
    buffer[size++] = (byte) value;
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    for (int done = 0; done < length; ) {
      makeRoom();
      int step = Math.min(length - done, buffer.length - size);
      System.arraycopy(bytes, offset + done, buffer, size, step);
      size += step;
      done += step;
    }
  }

  private void makeRoom() throws IOException {
    if (size == PART_BYTES) {
      failed = true;
      if (parts == null) {
        parts = new S3Parts(bucket, key);
      }
      parts.upload(buffer, size);
      size = 0;
      failed = false;
    } else if (size == buffer.length) {
      buffer = Arrays.copyOf(buffer, Math.min(PART_BYTES, 4 * size));
    }
  }

  @Override
  public void close() throws IOException {
    if (closed) {
      return;
    }
    closed = true;
    try (S3Parts upload = parts) {
      if (failed) {
        throw new IOException("the upload of " + key + " failed");
      }
      if (upload == null) {
        bucket.put(key, buffer, size, request -> {});
      } else {
        upload.upload(buffer, size);
        upload.complete();
      }
    }
  }
}
