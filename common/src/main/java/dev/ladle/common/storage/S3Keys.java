package dev.ladle.common.storage;

import java.time.Duration;
import java.time.Instant;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.utils.cache.CachedSupplier;
import software.amazon.awssdk.utils.cache.RefreshResult;

/**
 * Credentials that a server has handed out.
 *
 * @param expires null if it did not say
 */
public record S3Keys(
    String access, String secret, @Nullable String token, @Nullable Instant expires) {
  private static final Duration ASSUMED_LIFE = Duration.ofMinutes(10);

  /**
   * Asks for new ones when half of their life has passed, so that those given to a task have time
   * left.
   */
  static AwsCredentialsProvider renewing(Supplier<S3Keys> source) {
    CachedSupplier<AwsCredentials> cached =
        CachedSupplier.builder(() -> source.get().untilHalfUsed()).build();
    return cached::get;
  }

  private RefreshResult<AwsCredentials> untilHalfUsed() {
    Instant now = Instant.now();
    Duration life = expires == null ? ASSUMED_LIFE : Duration.between(now, expires);
    return RefreshResult.builder(credentials()).staleTime(now.plus(life.dividedBy(2))).build();
  }

  AwsCredentials credentials() {
    return token == null
        ? AwsBasicCredentials.create(access, secret)
        : AwsSessionCredentials.create(access, secret, token);
  }

  @Override
  public String toString() {
    return "keys that expire at " + expires;
  }
}
