package dev.ladle.cli.sync;

import dev.ladle.tables.manifest.LogState;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a snapshot stands in the binary log. The names of the components are JSON fields.
 *
 * @param notExact why it is not the table as it was at its period's end
 * @param positions one for each server
 * @param expiresAt when the log that the next run needs may be purged
 */
record LogSummary(
    boolean exact,
    @Nullable String notExact,
    List<String> positions,
    @Nullable String expiresAt,
    boolean expiresSoon) {
  static @Nullable LogSummary of(@Nullable LogState state, Instant now) {
    return state == null
        ? null
        : new LogSummary(
            state.notExact() == null,
            state.notExact(),
            state.entries().stream()
                .map(entry -> entry.position().place().toString())
                .distinct()
                .toList(),
            state.expiresAt() == null ? null : state.expiresAt().toString(),
            state.expiresSoon(now));
  }

  String text() {
    return (exact ? "exact" : "not exact") + ", at " + String.join(", ", positions);
  }
}
