package dev.ladle.extractor.mysql.binlog;

import static java.util.Objects.requireNonNullElse;

import dev.ladle.extractor.mysql.window.MySqlWatermarks;
import dev.ladle.extractor.source.Watermark;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * How far a replica is known to have all that its sources committed. One that has lost its source
 * reports no delay, so only its transactions are proof.
 */
final class ReplicaProgress {
  private @Nullable Instant replicated;
  private @Nullable Instant written;

  void replicated(long second) {
    replicated = Instant.ofEpochSecond(second);
  }

  /** Notes that a session of the server itself changed a table that is copied. */
  void written(long second) {
    written = Instant.ofEpochSecond(second);
  }

  /** It was known to be complete up to {@code known} already. */
  Instant completeUntil(MySqlWatermarks server, Instant known, Instant clock) {
    Instant proven = requireNonNullElse(replicated, known);
    Instant applied = server.delay().map(clock::minus).orElse(null);
    if (applied == null) {
      return server.hasSeveralSources() ? known : proven;
    }
    // Of two servers that replicate each other, one may take every write.
    Instant latest = written != null && written.isAfter(proven) ? written : proven;
    return latest.equals(replicated) && !server.hasSeveralSources()
        ? latest
        : Watermark.earlier(latest, applied);
  }
}
