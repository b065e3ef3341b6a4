package dev.ladle.common.storage;

import static java.util.Objects.requireNonNullElse;

import dev.ladle.common.run.UsageException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.MultipartUpload;

/**
 * An object, or the objects under a prefix. A directory exists only while something is in it.
 *
 * @param key empty for the whole bucket
 * @param knownBytes null if the store must be asked
 */
record S3Location(
    Function<String, S3Bucket> buckets,
    String scheme,
    S3Bucket bucket,
    String key,
    @Nullable Long knownBytes)
    implements Location {
  private static final Pattern ADDRESS = Pattern.compile("(?s)(\\w+)://([\\w.-]+)(/.*)?");
  private static final long COPY_PART_BYTES = 64 << 20;

  static Location of(String address, Function<String, S3Bucket> buckets) {
    Matcher parts = ADDRESS.matcher(address);
    // The address is not shown, since old Hadoop took a secret key in it.
    if (!parts.matches()) {
      throw new UsageException(
          "An S3 path has no bucket, or more than a bucket's name before its first slash. Write"
              + " s3://BUCKET/PATH, and give the keys and the endpoint as settings.");
    }
    String key =
        Path.of("/" + requireNonNullElse(parts.group(3), "")).normalize().toString().substring(1);
    return new S3Location(
        buckets, parts.group(1).toLowerCase(Locale.ROOT), buckets.apply(parts.group(2)), key, null);
  }

  @Override
  public Location at(String address) {
    if (!Storage.isS3(address)) {
      throw Storage.elsewhere(address, this);
    }
    return of(address, buckets);
  }

  @Override
  public String name() {
    return key.substring(key.lastIndexOf('/') + 1);
  }

  @Override
  public Location parent() {
    return withKey(key.substring(0, Math.max(0, key.lastIndexOf('/'))));
  }

  @Override
  public Location child(String name) {
    return withKey(prefix() + name);
  }

  private S3Location withKey(String other) {
    return new S3Location(buckets, scheme, bucket, other, null);
  }

  @Override
  public Location sized(long bytes) {
    return new S3Location(buckets, scheme, bucket, key, bytes);
  }

  private String prefix() {
    return key.isEmpty() ? "" : key + "/";
  }

  @Override
  public Optional<Entry> status() throws IOException {
    HeadObjectResponse file = key.isEmpty() ? null : bucket.head(key).orElse(null);
    // Some stores answer for a directory as if it were an empty object.
    if (file != null && file.contentLength() > 0) {
      return Optional.of(new Entry(name(), false, file.contentLength()));
    }
    boolean directory = key.isEmpty() || bucket.holdsAny(prefix());
    return directory || file != null
        ? Optional.of(new Entry(name(), directory, 0))
        : Optional.empty();
  }

  @Override
  public boolean isDirectory() throws IOException {
    return key.isEmpty() || bucket.holdsAny(prefix());
  }

  @Override
  public boolean isFile() throws IOException {
    return !key.isEmpty() && bucket.head(key).isPresent();
  }

  @Override
  public List<Entry> listIfPresent() throws IOException {
    return list();
  }

  @Override
  public Optional<String> readTextIfPresent() throws IOException {
    try {
      return Optional.of(readText());
    } catch (NoSuchFileException absent) {
      return Optional.empty();
    }
  }

  @Override
  public List<Entry> list() throws IOException {
    List<Entry> entries = new ArrayList<>();
    int from = prefix().length();
    for (ListObjectsV2Response page : bucket.list(prefix())) {
      page.contents()
          .forEach(
              file ->
                  entries.add(
                      new Entry(
                          file.key().substring(from).replaceFirst("/$", ""),
                          file.key().endsWith("/"),
                          file.size())));
      page.commonPrefixes()
          .forEach(
              below ->
                  entries.add(
                      new Entry(below.prefix().substring(from).replaceFirst("/$", ""), true, 0)));
    }
    // EMR marks a directory with an empty object of this name.
    return entries.stream()
        .filter(entry -> !entry.name().isEmpty() && !entry.name().endsWith("_$folder$"))
        .distinct()
        .sorted(Comparator.comparing(Entry::name))
        .toList();
  }

  @Override
  public InputStream read() throws IOException {
    return new InputBytes(open());
  }

  @Override
  public Input open() throws IOException {
    return new S3Input(bucket, key);
  }

  @Override
  public OutputStream create() {
    return new S3Output(bucket, key);
  }

  @Override
  public boolean createIfAbsent(byte[] content) throws IOException {
    return bucket.putIf(key, content, null).isPresent();
  }

  @Override
  public void makeDirectories() {}

  @Override
  public boolean renamesAtomically() {
    return false;
  }

  @Override
  public void renameTo(Location target) throws IOException {
    copyTo(target);
    bucket.delete(key);
  }

  @Override
  public boolean canShareWith(Location directory) {
    return directory instanceof S3Location other && other.bucket.equals(bucket);
  }

  @Override
  public void copyTo(Location target) throws IOException {
    S3Location copy = (S3Location) target;
    long bytes = knownBytes != null ? knownBytes : bucket.headOfPresent(key).contentLength();
    if (!copy.bucket.name().equals(bucket.name())) {
      Location.super.copyTo(target);
    } else if (bytes <= COPY_PART_BYTES) {
      bucket.call(
          key,
          () ->
              bucket
                  .client()
                  .copyObject(
                      request ->
                          request
                              .sourceBucket(bucket.name())
                              .sourceKey(key)
                              .destinationBucket(bucket.name())
                              .destinationKey(copy.key)
                              .serverSideEncryption(bucket.encryption())
                              .ssekmsKeyId(bucket.encryptionKey())));
    } else {
      try (S3Parts parts = new S3Parts(bucket, copy.key)) {
        for (long from = 0; from < bytes; from += COPY_PART_BYTES) {
          parts.copy(key, from, Math.min(bytes, from + COPY_PART_BYTES));
        }
        parts.complete();
      }
    }
  }

  @Override
  public void delete() throws IOException {
    if (key.isEmpty()) {
      throw new UsageException("%s is a whole bucket. Name a directory in it.", this);
    }
    List<String> keys = new ArrayList<>();
    collect(keys);
    bucket.delete(keys);
  }

  /**
   * Adds the keys to delete. A directory follows what is in it, since some stores have real ones.
   */
  private void collect(List<String> keys) throws IOException {
    for (Entry entry : list()) {
      if (entry.directory()) {
        withKey(prefix() + entry.name()).collect(keys);
      } else {
        keys.add(prefix() + entry.name());
      }
    }
    keys.addAll(List.of(prefix(), key));
  }

  @Override
  public void deleteFile() throws IOException {
    bucket.delete(key);
  }

  @Override
  public void deleteEmpty() throws IOException {
    if (!list().isEmpty()) {
      throw new java.nio.file.DirectoryNotEmptyException(toString());
    }
    bucket.delete(prefix());
  }

  @Override
  public Optional<String> keeperOfDeleted() throws IOException {
    String versions = "the earlier versions of objects in the bucket " + bucket.name();
    try {
      // A bucket whose versioning is suspended still has those from before.
      return Optional.ofNullable(
              bucket
                  .call(
                      key,
                      () ->
                          bucket
                              .client()
                              .getBucketVersioning(request -> request.bucket(bucket.name())))
                  .status())
          .map(status -> versions + ", which is versioned");
    } catch (IOException e) {
      if (S3Bucket.hasStatus(e, 403, 405, 501)) {
        return Optional.of(versions + ", which does not say whether it is versioned");
      }
      throw e;
    }
  }

  @Override
  public void abortUploads(Lock lock) throws IOException {
    List<MultipartUpload> uploads;
    try {
      uploads =
          bucket.call(
              key,
              () ->
                  bucket
                      .client()
                      .listMultipartUploadsPaginator(
                          request -> request.bucket(bucket.name()).prefix(key))
                      .uploads()
                      .stream()
                      .toList());
    } catch (IOException e) {
      if (S3Bucket.hasStatus(e, 403)) {
        // Without the right to list them, they are left to the bucket's lifecycle rule.
        return;
      }
      throw e;
    }
    if (!uploads.isEmpty()) {
      lock.checkHeld();
    }
    for (MultipartUpload upload : uploads) {
      S3Parts.abort(bucket, upload.key(), upload.uploadId());
    }
  }

  @Override
  public void copySettingsFrom(Location original) {
    // Access and encryption go by the bucket and the key, and a prefix has no settings.
  }

  @Override
  public void prepareToReplace(Location original) {
    // A prefix has no quota or snapshots.
  }

  /** Only a write could tell. */
  @Override
  public boolean isWritable() {
    return true;
  }

  @Override
  public Lock lock() throws IOException {
    return S3Lock.take(this);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof S3Location location
        && bucket.name().equals(location.bucket.name())
        && key.equals(location.key);
  }

  @Override
  public int hashCode() {
    return key.hashCode();
  }

  @Override
  public String toString() {
    return scheme + "://" + bucket.name() + "/" + key;
  }
}
