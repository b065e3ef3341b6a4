package dev.ladle.extractor.source;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * Reads each part of a server's catalog once for the tables that a run is about to copy. A table
 * whose turn comes much later is asked about alone, since it may have been altered.
 */
public final class CatalogCache {
  private static final Duration FRESH = Duration.ofMinutes(1);

  private record Part(long readAt, Map<String, ? extends List<?>> byTable) {}

  private final Map<String, Part> parts = new HashMap<>();
  private String database = "";
  private Set<String> tables = Set.of();

  /** Forgets all that was read. One table alone gains nothing. */
  public synchronized void expect(String where, Collection<String> names) {
    database = where;
    tables = names.size() > 1 ? Set.copyOf(names) : Set.of();
    parts.clear();
  }

  /** Returns the database of a table that is expected. */
  public synchronized Optional<String> databaseOf(String table) {
    return tables.contains(table) ? Optional.of(database) : Optional.empty();
  }

  /**
   * Returns a table's rows of one part, or empty if they must be read for it alone.
   *
   * @param all reads that part for several tables, and gives each row with its table's name
   */
  @SuppressWarnings("unchecked")
  public synchronized <T> Optional<List<T>> rows(
      String part,
      String where,
      String table,
      Function<Set<String>, List<Map.Entry<String, T>>> all) {
    if (!where.equals(database) || !tables.contains(table)) {
      return Optional.empty();
    }
    Part read =
        parts.computeIfAbsent(
            part,
            absent ->
                new Part(
                    System.nanoTime(),
                    all.apply(tables).stream()
                        .collect(
                            groupingBy(
                                Map.Entry::getKey, mapping(Map.Entry::getValue, toList())))));
    List<?> own = read.byTable.get(table);
    return System.nanoTime() - read.readAt > FRESH.toNanos()
        ? Optional.empty()
        : Optional.of(own == null ? List.of() : (List<T>) own);
  }
}
