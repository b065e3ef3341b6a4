package dev.ladle.tables.manifest;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.ladle.common.model.LogPosition;
import dev.ladle.common.model.LoggedTable;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Where in the source's log a snapshot stands.
 *
 * @param notExact why it is not the table as it was at its period's end; absent if it is
 * @param expiresAt when the source may start to purge the log that the next run needs
 */
public record LogState(
    List<Entry> entries, @Nullable String notExact, @Nullable Instant expiresAt) {
  /**
   * The shards that share a position and a definition. A table without shards is one with an empty
   * name.
   *
   * @param needsReload whether the load may hold part of a later change that the log does not show
   */
  public record Entry(
      List<String> shards, LogPosition position, LoggedTable table, boolean needsReload) {
    public Entry {
      shards = List.copyOf(shards);
      requireNonNull(position, "a log entry has no position");
      requireNonNull(table, "a log entry has no table");
    }
  }

  public LogState {
    entries = List.copyOf(entries);
  }

  /** Joins the entries that differ only in their shards. */
  public static LogState of(
      List<Entry> entries, @Nullable String notExact, @Nullable Instant expiresAt) {
    Map<Entry, List<String>> alike = new LinkedHashMap<>();
    entries.forEach(
        entry ->
            alike
                .computeIfAbsent(
                    new Entry(List.of(), entry.position, entry.table, entry.needsReload),
                    absent -> new ArrayList<>())
                .addAll(entry.shards));
    return new LogState(
        alike.entrySet().stream()
            .map(
                group ->
                    new Entry(
                        group.getValue(),
                        group.getKey().position,
                        group.getKey().table,
                        group.getKey().needsReload))
            .toList(),
        notExact,
        expiresAt);
  }

  /** Returns it as not exact, for this reason unless it has one already. */
  public LogState inexact(String reason) {
    return new LogState(entries, requireNonNullElse(notExact, reason), expiresAt);
  }

  public Optional<Entry> entryOf(String shard) {
    return entries.stream().filter(entry -> entry.shards.contains(shard)).findFirst();
  }

  /** True once half of the time has passed for which the source keeps the log that follows. */
  public boolean expiresSoon(Instant now) {
    return expiresAt != null
        && entries.stream()
            .anyMatch(
                entry ->
                    Duration.between(entry.position.at(), now)
                            .compareTo(Duration.between(now, expiresAt))
                        > 0);
  }
}
