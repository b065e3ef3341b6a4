package dev.ladle.common.storage;

import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Words;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.identity.spi.AwsCredentialsIdentity;
import software.amazon.awssdk.identity.spi.AwsSessionCredentialsIdentity;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.regions.providers.AwsProfileRegionProvider;
import software.amazon.awssdk.regions.providers.AwsRegionProviderChain;
import software.amazon.awssdk.regions.providers.DefaultAwsRegionProviderChain;
import software.amazon.awssdk.regions.providers.SystemSettingsRegionProvider;
import software.amazon.awssdk.services.s3.LegacyMd5Plugin;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;
import software.amazon.awssdk.services.s3.S3ServiceClientConfiguration;
import software.amazon.awssdk.services.s3.model.ServerSideEncryption;
import software.amazon.awssdk.utils.CompletableFutureUtils;

/**
 * How to reach one bucket. What Hadoop's {@code fs.s3a} settings leave open, the SDK finds in its
 * usual places.
 *
 * @param keys null unless a catalog hands them out
 */
record S3Settings(
    String bucket, Function<String, Optional<String>> hadoop, @Nullable Supplier<S3Keys> keys) {
  private static final int ATTEMPTS = 6;
  private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(10);
  private static final Duration SOCKET_TIMEOUT = Duration.ofMinutes(2);

  private Optional<String> get(String name) {
    return hadoop
        .apply("fs.s3a.bucket." + bucket + "." + name)
        .or(() -> hadoop.apply("fs.s3a." + name));
  }

  /** Returns these settings under others, whose names lack the {@code fs.s3a.} */
  S3Settings under(Map<String, String> others, @Nullable Supplier<S3Keys> otherKeys) {
    String prefix = "fs.s3a.bucket." + bucket + ".";
    return new S3Settings(
        bucket,
        name ->
            Optional.ofNullable(
                    name.startsWith(prefix) ? others.get(name.substring(prefix.length())) : null)
                .or(() -> hadoop.apply(name)),
        otherKeys);
  }

  /**
   * Returns all that another process needs to reach the bucket as this client now does, with its
   * credentials.
   */
  Map<String, String> export(S3Client client) {
    S3ServiceClientConfiguration used = client.serviceClientConfiguration();
    AwsCredentialsIdentity identity =
        CompletableFutureUtils.joinLikeSync(used.credentialsProvider().resolveIdentity());
    Map<String, String> all = new TreeMap<>();
    for (String name :
        List.of(
            "path.style.access",
            "encryption.algorithm",
            "encryption.key",
            "server-side-encryption-algorithm",
            "server-side-encryption.key")) {
      get(name).ifPresent(value -> all.put(name, value));
    }
    used.endpointOverride().ifPresent(endpoint -> all.put("endpoint", endpoint.toString()));
    all.put("endpoint.region", used.region().id());
    all.put("access.key", identity.accessKeyId());
    all.put("secret.key", identity.secretAccessKey());
    if (identity instanceof AwsSessionCredentialsIdentity session) {
      all.put("session.token", session.sessionToken());
    }
    return all;
  }

  S3Bucket connect() {
    if (keys == null && get("assumed.role.arn").isPresent()) {
      throw new LadleException(
          "Ladle does not follow fs.s3a.assumed.role.arn, and would write as another identity."
              + " Unset it, and name a profile with that role_arn in AWS_PROFILE.");
    }
    S3ClientBuilder client =
        S3Client.builder()
            .httpClientBuilder(
                UrlConnectionHttpClient.builder()
                    .connectionTimeout(CONNECT_TIMEOUT)
                    .socketTimeout(SOCKET_TIMEOUT))
            .overrideConfiguration(
                all ->
                    all.retryStrategy(
                        AwsRetryStrategy.standardRetryStrategy().toBuilder()
                            .maxAttempts(ATTEMPTS)
                            .build()))
            // Some compatible stores refuse the SDK's own checksums, so uploads carry an MD5
            // instead.
            .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
            .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
            .addPlugin(LegacyMd5Plugin.create())
            .serviceConfiguration(service -> service.chunkedEncodingEnabled(false))
            .forcePathStyle(isOn("path.style.access", false));
    Optional<URI> endpoint =
        get("endpoint").filter(host -> !host.equals("s3.amazonaws.com")).map(this::endpoint);
    endpoint.ifPresent(client::endpointOverride);
    Optional<Region> region =
        get("endpoint.region")
            .or(() -> endpoint.flatMap(S3Settings::regionIn))
            .map(Region::of)
            .or(() -> standardRegion(endpoint.isEmpty()));
    client.region(region.orElse(Region.US_EAST_1)).crossRegionAccessEnabled(endpoint.isEmpty());
    addKeys(client);
    return new S3Bucket(
        this,
        client.build(),
        bucket,
        encryption(),
        get("encryption.key").or(() -> get("server-side-encryption.key")).orElse(null),
        new AtomicBoolean());
  }

  private boolean isOn(String name, boolean otherwise) {
    String value = get(name).orElse(Boolean.toString(otherwise));
    if (!value.matches("(?i)true|false")) {
      throw new LadleException(
          "fs.s3a.%s is %s. Set it to true or false.", name, Words.quoted(value));
    }
    return Boolean.parseBoolean(value);
  }

  private URI endpoint(String text) {
    return URI.create(
        text.contains("://")
            ? text
            : (isOn("connection.ssl.enabled", true) ? "https://" : "http://") + text);
  }

  private static Optional<String> regionIn(URI endpoint) {
    return Pattern.compile("[.-]([a-z]{2}(-[a-z]+)+-\\d+)\\.")
        .matcher(String.valueOf(endpoint.getHost()))
        .results()
        .map(found -> found.group(1))
        .findFirst();
  }

  /**
   * A store with its own endpoint has nothing to do with the region of the machine, so that is not
   * asked.
   */
  private static Optional<Region> standardRegion(boolean onAws) {
    try {
      return Optional.of(
          (onAws
                  ? new DefaultAwsRegionProviderChain()
                  : new AwsRegionProviderChain(
                      new SystemSettingsRegionProvider(), new AwsProfileRegionProvider()))
              .getRegion());
    } catch (SdkClientException noneIsSet) {
      return Optional.empty();
    }
  }

  private void addKeys(S3ClientBuilder client) {
    String access = get("access.key").orElse(null);
    String secret = get("secret.key").orElse(null);
    String token = get("session.token").orElse(null);
    if (keys != null) {
      client.credentialsProvider(S3Keys.renewing(keys));
    } else if (access != null && secret != null) {
      client.credentialsProvider(
          StaticCredentialsProvider.create(new S3Keys(access, secret, token, null).credentials()));
    } else if (access != null || secret != null) {
      throw new LadleException(
          "fs.s3a.access.key and fs.s3a.secret.key go together. Set both, or neither.");
    }
  }

  private @Nullable ServerSideEncryption encryption() {
    String algorithm =
        get("encryption.algorithm").or(() -> get("server-side-encryption-algorithm")).orElse("");
    return switch (algorithm.toUpperCase(Locale.ROOT)) {
      case "" -> null;
      case "AES256" -> ServerSideEncryption.AES256;
      case "SSE-KMS" -> ServerSideEncryption.AWS_KMS;
      case "DSSE-KMS" -> ServerSideEncryption.AWS_KMS_DSSE;
      default ->
          throw new LadleException(
              "fs.s3a.encryption.algorithm is %s, which Ladle does not write. Use AES256, SSE-KMS"
                  + " or DSSE-KMS.",
              Words.quoted(algorithm));
    };
  }
}
