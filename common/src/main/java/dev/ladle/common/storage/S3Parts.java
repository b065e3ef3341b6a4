package dev.ladle.common.storage;

import dev.ladle.common.run.LadleException;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import software.amazon.awssdk.services.s3.model.CompletedPart;

/**
 * A multipart upload. The object appears whole when it is completed, and closing it before then
 * aborts it.
 */
final class S3Parts implements Closeable {
  static final int MAX_PARTS = 10_000;
  private final S3Bucket bucket;
  private final String key;
  private final String id;
  private final List<CompletedPart> parts = new ArrayList<>();
  private boolean ended;

  S3Parts(S3Bucket bucket, String key) throws IOException {
    this.bucket = bucket;
    this.key = key;
    this.id =
        bucket
            .call(
                key,
                () ->
                    bucket
                        .client()
                        .createMultipartUpload(
                            request ->
                                request
                                    .bucket(bucket.name())
                                    .key(key)
                                    .serverSideEncryption(bucket.encryption())
                                    .ssekmsKeyId(bucket.encryptionKey())))
            .uploadId();
  }

  void upload(byte[] bytes, int length) throws IOException {
    add(
        number ->
            bucket
                .client()
                .uploadPart(
                    request ->
                        request
                            .bucket(bucket.name())
                            .key(key)
                            .uploadId(id)
                            .partNumber(number)
                            .contentMD5(S3Bucket.md5(bytes, length)),
                    S3Bucket.body(bytes, length))
                .eTag());
  }

  /** Adds the bytes {@code [from, to)} of another object, which never leave the store. */
  void copy(String source, long from, long to) throws IOException {
    add(
        number ->
            bucket
                .client()
                .uploadPartCopy(
                    request ->
                        request
                            .sourceBucket(bucket.name())
                            .sourceKey(source)
                            .copySourceRange("bytes=" + from + "-" + (to - 1))
                            .destinationBucket(bucket.name())
                            .destinationKey(key)
                            .uploadId(id)
                            .partNumber(number))
                .copyPartResult()
                .eTag());
  }

  private void add(IntFunction<String> part) throws IOException {
    int number = parts.size() + 1;
    if (number > MAX_PARTS) {
      throw new LadleException(
          "One file would pass 80 GB, the most that Ladle writes to S3. Write Parquet, or use more"
              + " readers.");
    }
    parts.add(
        CompletedPart.builder()
            .partNumber(number)
            .eTag(bucket.call(key, () -> part.apply(number)))
            .build());
  }

  void complete() throws IOException {
    bucket.call(
        key,
        () ->
            bucket
                .client()
                .completeMultipartUpload(
                    request ->
                        request
                            .bucket(bucket.name())
                            .key(key)
                            .uploadId(id)
                            .multipartUpload(upload -> upload.parts(parts))));
    ended = true;
  }

  static void abort(S3Bucket bucket, String key, String id) throws IOException {
    try {
      bucket.call(
          key,
          () ->
              bucket
                  .client()
                  .abortMultipartUpload(
                      request -> request.bucket(bucket.name()).key(key).uploadId(id)));
    } catch (NoSuchFileException gone) {
      // It has ended already.
    }
  }

  @Override
  public void close() throws IOException {
    if (!ended) {
      ended = true;
      // A stopped run must still be able to reach the store.
      boolean stopped = Thread.interrupted();
      try {
        abort(bucket, key, id);
      } finally {
        if (stopped) {
          Thread.currentThread().interrupt();
        }
      }
    }
  }
}
