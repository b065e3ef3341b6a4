package dev.ladle.common.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.ladle.common.run.LadleException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.NoSuchFileException;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.ResponseBytes;
import software.amazon.awssdk.core.exception.AbortedException;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;
import software.amazon.awssdk.services.s3.model.S3Exception;
import software.amazon.awssdk.services.s3.model.ServerSideEncryption;

/** A bucket and its client, which retries each call. */
record S3Bucket(
    S3Client client,
    String name,
    @Nullable ServerSideEncryption encryption,
    @Nullable String encryptionKey) {
  static final int NOT_FOUND = 404;

  /** Turns the SDK's failures into those of a file system. */
  <T> T call(String key, Supplier<T> request) throws IOException {
    try {
      return request.get();
    } catch (AbortedException e) {
      throw new InterruptedIOException("The run was stopped.");
    } catch (SdkClientException e) {
      if (String.valueOf(e.getMessage()).startsWith("Unable to load credentials")) {
        throw new LadleException(
            "Found no credentials for s3://%s. Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or"
                + " AWS_PROFILE, or fs.s3a.access.key and fs.s3a.secret.key in core-site.xml.",
            name);
      }
      throw new IOException("s3://" + name + "/" + key + ": " + e.rawMessage(), e);
    } catch (S3Exception e) {
      String code = requireNonNullElse(e.awsErrorDetails().errorCode(), "HTTP " + e.statusCode());
      if (code.equals("NoSuchBucket")) {
        throw new LadleException(
            e,
            "The bucket %s does not exist. Check its name and the endpoint, or create it.",
            name);
      }
      if (e.statusCode() == NOT_FOUND) {
        throw new NoSuchFileException("s3://" + name + "/" + key);
      }
      throw new IOException(
          "s3://"
              + name
              + "/"
              + key
              + ": the store answered "
              + code
              + (e.statusCode() == 403 ? ", which wrong credentials also cause" : ""),
          e);
    }
  }

  static boolean hasStatus(IOException failure, int... codes) {
    return failure.getCause() instanceof S3Exception answer
        && IntStream.of(codes).anyMatch(code -> code == answer.statusCode());
  }

  Optional<HeadObjectResponse> head(String key) throws IOException {
    try {
      return Optional.of(
          call(key, () -> client.headObject(request -> request.bucket(name).key(key))));
    } catch (NoSuchFileException absent) {
      return Optional.empty();
    }
  }

  /** Returns the object's new ETag. */
  String put(String key, byte[] bytes, int length, Consumer<PutObjectRequest.Builder> condition)
      throws IOException {
    return call(
            key,
            () ->
                client.putObject(
                    request ->
                        request
                            .bucket(name)
                            .key(key)
                            .contentMD5(md5(bytes, length))
                            .serverSideEncryption(encryption)
                            .ssekmsKeyId(encryptionKey)
                            .applyMutation(condition),
                    body(bytes, length)))
        .eTag();
  }

  /**
   * Writes only if the object has this ETag, or for null only if there is none. Returns the new
   * ETag, or empty if it lost.
   */
  Optional<String> putIf(String key, String text, @Nullable String tag) throws IOException {
    byte[] bytes = text.getBytes(UTF_8);
    try {
      return Optional.of(
          put(
              key,
              bytes,
              bytes.length,
              request -> request.ifMatch(tag).ifNoneMatch(tag == null ? "*" : null)));
    } catch (IOException e) {
      if (!(e instanceof NoSuchFileException) && !hasStatus(e, 409, 412)) {
        throw e;
      }
    }
    // A retry is refused if the first attempt succeeded and only its answer was lost.
    return get(key)
        .filter(found -> found.asUtf8String().equals(text))
        .map(found -> found.response().eTag());
  }

  /** Reads a small object. */
  Optional<ResponseBytes<GetObjectResponse>> get(String key) throws IOException {
    try {
      return Optional.of(
          call(key, () -> client.getObjectAsBytes(request -> request.bucket(name).key(key))));
    } catch (NoSuchFileException absent) {
      return Optional.empty();
    }
  }

  void delete(String key) throws IOException {
    call(key, () -> client.deleteObject(request -> request.bucket(name).key(key)));
  }

  static RequestBody body(byte[] bytes, int length) {
    return RequestBody.fromContentProvider(
        () -> new ByteArrayInputStream(bytes, 0, length), length, "application/octet-stream");
  }

  static String md5(byte[] bytes, int length) {
    return software.amazon.awssdk.utils.Md5Utils.md5AsBase64(
        length == bytes.length ? bytes : Arrays.copyOf(bytes, length));
  }
}
