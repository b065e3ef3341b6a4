package dev.ladle.extractor.source;

import java.time.Instant;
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
  public static Instant earlier(Instant a, Instant b) {
    return a.isBefore(b) ? a : b;
  }
}
