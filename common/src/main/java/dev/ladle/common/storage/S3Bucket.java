package dev.ladle.common.storage;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import dev.failsafe.RetryPolicy;
import dev.ladle.common.run.LadleException;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.ResponseBytes;
import software.amazon.awssdk.core.exception.AbortedException;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.DeletedObject;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.ObjectIdentifier;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;
import software.amazon.awssdk.services.s3.model.S3Exception;
import software.amazon.awssdk.services.s3.model.ServerSideEncryption;

/** A bucket and its client, which retries each call. */
record S3Bucket(
    S3Settings settings,
    S3Client client,
    String name,
    @Nullable ServerSideEncryption encryption,
    @Nullable String encryptionKey,
    AtomicBoolean knownToObeyConditions) {
  static final int NOT_FOUND = 404;
  static final int RANGE_NOT_SATISFIABLE = 416;
  private static final int MOST_DELETES_AT_ONCE = 1000;
  private static final int CONFLICT = 409;
  private static final int PRECONDITION_FAILED = 412;

  // The SDK does not repeat a request whose answer began well and was cut short, or one that met
  // another write of the same key.
  private static final RetryPolicy<Object> UNTIL_ANSWERED =
      RetryPolicy.builder()
          .handleIf(
              e ->
                  e instanceof EOFException
                      || (e instanceof IOException failure && hasStatus(failure, CONFLICT)))
          .withBackoff(Duration.ofMillis(100), Duration.ofSeconds(5))
          .withMaxRetries(7)
          .build();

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
      String problem = "s3://" + name + "/" + key + ": " + e.rawMessage();
      if (problem.matches("(?s).*(parse XML|unmarshall).*")) {
        throw new EOFException(problem);
      }
      throw new IOException(problem, e);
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

  /** Repeats a call until its answer passes the test for being whole. */
  <T> T callUntil(String key, Supplier<T> request, Predicate<T> whole) throws IOException {
    return Retry.get(
        UNTIL_ANSWERED,
        () -> {
          T answer = call(key, request);
          if (!whole.test(answer)) {
            throw new EOFException(
                "s3://" + name + "/" + key + ": the store's answer was cut short");
          }
          return answer;
        });
  }

  /** Returns every page of the objects and prefixes just below this one. */
  List<ListObjectsV2Response> list(String prefix) throws IOException {
    return pages(request -> request.prefix(prefix).delimiter("/"), prefix, page -> false);
  }

  boolean holdsAny(String prefix) throws IOException {
    Predicate<ListObjectsV2Response> filled = page -> !page.contents().isEmpty();
    return pages(request -> request.prefix(prefix).maxKeys(1), prefix, filled).stream()
        .anyMatch(filled);
  }

  /** A page may be empty although more follow, as after many deletes in a versioned bucket. */
  private List<ListObjectsV2Response> pages(
      Consumer<software.amazon.awssdk.services.s3.model.ListObjectsV2Request.Builder> query,
      String prefix,
      Predicate<ListObjectsV2Response> enough)
      throws IOException {
    List<ListObjectsV2Response> pages = new ArrayList<>();
    Set<String> tokens = new HashSet<>();
    for (String token = null; ; ) {
      String from = token;
      ListObjectsV2Response page =
          callUntil(
              prefix,
              () ->
                  client.listObjectsV2(
                      request -> request.bucket(name).applyMutation(query).continuationToken(from)),
              answer ->
                  answer.isTruncated() != null
                      && (!answer.isTruncated()
                          || enough.test(answer)
                          || (answer.nextContinuationToken() != null
                              && !answer.nextContinuationToken().isEmpty()
                              && !tokens.contains(answer.nextContinuationToken()))));
      pages.add(page);
      if (!page.isTruncated() || enough.test(page)) {
        return pages;
      }
      token = page.nextContinuationToken();
      tokens.add(token);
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

  HeadObjectResponse headOfPresent(String key) throws IOException {
    return head(key).orElseThrow(() -> new NoSuchFileException("s3://" + name + "/" + key));
  }

  /** Returns the object's new ETag. */
  String put(String key, byte[] bytes, int length, Consumer<PutObjectRequest.Builder> condition)
      throws IOException {
    return callUntil(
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
                    body(bytes, length)),
            answer -> answer.eTag() != null)
        .eTag();
  }

  /**
   * Writes only if the object has this ETag, or for null only if there is none. Returns the new
   * ETag, or empty if it lost. After an exception, the write may still happen.
   */
  Optional<String> putIf(String key, byte[] bytes, @Nullable String tag) throws IOException {
    try {
      return Optional.of(
          put(
              key,
              bytes,
              bytes.length,
              request -> request.ifMatch(tag).ifNoneMatch(tag == null ? "*" : null)));
    } catch (IOException e) {
      if (!(e instanceof NoSuchFileException) && !hasStatus(e, PRECONDITION_FAILED)) {
        throw e;
      }
    }
    // A retry is refused if the first attempt succeeded and only its answer was lost.
    return get(key)
        .filter(found -> Arrays.equals(found.asByteArrayUnsafe(), bytes))
        .map(found -> found.response().eTag());
  }

  /** Reads a small object. */
  Optional<ResponseBytes<GetObjectResponse>> get(String key) throws IOException {
    try {
      return Optional.of(
          callUntil(
              key,
              () -> client.getObjectAsBytes(request -> request.bucket(name).key(key)),
              found ->
                  found.response().contentLength() == null
                      || found.response().contentLength() == found.asByteArrayUnsafe().length));
    } catch (NoSuchFileException absent) {
      return Optional.empty();
    }
  }

  void delete(String key) throws IOException {
    call(key, () -> client.deleteObject(request -> request.bucket(name).key(key)));
  }

  /** Whatever the store does not confirm is deleted alone, which also says why it is refused. */
  void delete(List<String> keys) throws IOException {
    for (int from = 0; from < keys.size(); from += MOST_DELETES_AT_ONCE) {
      List<String> some = keys.subList(from, Math.min(keys.size(), from + MOST_DELETES_AT_ONCE));
      Set<String> confirmed = deleteTogether(some);
      for (String key : some) {
        if (!confirmed.contains(key)) {
          delete(key);
        }
      }
    }
  }

  private Set<String> deleteTogether(List<String> keys) throws IOException {
    // XML cannot carry these, and would turn one kind of line end into another.
    List<ObjectIdentifier> objects =
        keys.stream()
            .filter(key -> key.chars().noneMatch(Character::isISOControl))
            .map(key -> ObjectIdentifier.builder().key(key).build())
            .toList();
    try {
      return objects.isEmpty()
          ? Set.of()
          : call(
                  keys.get(0),
                  () ->
                      client.deleteObjects(
                          request -> request.bucket(name).delete(all -> all.objects(objects))))
              .deleted()
              .stream()
              .map(DeletedObject::key)
              .collect(toSet());
    } catch (IOException e) {
      if (e instanceof EOFException || hasStatus(e, 400, 403, 405, 501)) {
        return Set.of();
      }
      throw e;
    }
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
