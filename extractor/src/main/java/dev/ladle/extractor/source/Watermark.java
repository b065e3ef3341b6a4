package dev.ladle.extractor.source;

import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Warning;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How far a read that starts now is sure to see every change.
 *
 * @param clock the earlier of the database's clock and this host's
 * @param committedUntil every change stamped before this has been committed here, except by {@code
 *     writers}
 * @param heldBackBy what makes {@code committedUntil} earlier than the clock
 * @param writers the open transactions that have changed rows, described by their ids. One that
 *     waited for a lock before it began holds stamps from before its start
 * @param replica if so, rows carry another server's stamps, and {@code committedUntil} may be too
 *     late
 * @param stalled a replica that is not applying changes
 */
public record Watermark(
    Instant clock,
    Instant committedUntil,
    @Nullable String heldBackBy,
    Map<String, String> writers,
    boolean replica,
    boolean stalled) {
  private static final Duration NOTABLE_SKEW = Duration.ofMinutes(10);

  public static Instant earlier(Instant a, Instant b) {
    return a.isBefore(b) ? a : b;
  }

  /** Returns the earlier of the two clocks, and warns if the server's is far ahead. */
  public static Instant clock(Instant servers, Clock host, String product, Reporter reporter) {
    Instant clock = earlier(servers, host.instant().truncatedTo(ChronoUnit.SECONDS));
    if (servers.isAfter(clock.plus(NOTABLE_SKEW))) {
      reporter.warning(
          Warning.CLOCK,
          "%s's clock says %s, and this host's %s. Ladle goes by the earlier, so rows that %s"
              + " stamps now arrive only when this host's clock reaches them. Correct the wrong"
              + " clock.",
          product,
          servers,
          clock,
          product);
    }
    return clock;
  }
}
