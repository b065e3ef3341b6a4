package dev.ladle.common.model;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What MySQL's catalog shows of a table's storage. It changes when the table is truncated, swapped
 * or rebuilt, or gains or loses a column, all of which can change rows and leave their stamps
 * alone.
 *
 * @param server a digest that tells servers apart, since each counts its own ids and times
 * @param created in seconds since 1970. Most ALTERs renew it, but TRUNCATE does not
 * @param innoDb absent for other engines, and for an account without PROCESS
 * @param view a digest of a view's definition
 * @param generated the expression of each generated column, by name
 * @param partitions for each partition or child table, a number that changes when it is truncated
 *     or swapped
 * @param keepsInfinity set for PostgreSQL, unless the rows were stored with NULL for infinity
 */
public record TableVersion(
    String server,
    @Nullable Long created,
    @Nullable InnoDb innoDb,
    @Nullable String view,
    Map<String, String> generated,
    @Nullable Map<String, Long> partitions,
    @Nullable Boolean keepsInfinity) {
  public TableVersion {
    requireNonNull(server, "a table version has no server");
    generated = new TreeMap<>(requireNonNull(generated, "a table version has no generated"));
    partitions = partitions == null || partitions.isEmpty() ? null : new TreeMap<>(partitions);
  }

  /**
   * InnoDB gives each new or rebuilt table or partition a higher id than any before.
   *
   * @param columnChanges how often columns were added or dropped without a rebuild, where MySQL
   *     says
   */
  public record InnoDb(
      long leastId, long greatestId, boolean partitioned, @Nullable Long columnChanges) {}

  /**
   * True if rows may have changed since {@code earlier}. Adding or dropping a column changes no
   * other, so {@code explained} such changes do not count.
   */
  public boolean replaces(TableVersion earlier, int explained) {
    if (!server.equals(earlier.server)) {
      return false;
    }
    InnoDb was = earlier.innoDb;
    boolean recreated = !Objects.equals(created, earlier.created);
    if (innoDb == null || was == null) {
      return recreated || !Objects.equals(view, earlier.view);
    }
    // Adding and dropping partitions only moves the range of ids upwards.
    if (innoDb.leastId < was.leastId || innoDb.leastId > was.greatestId) {
      return true;
    }

    if (innoDb.columnChanges == null || was.columnChanges == null) {
      return recreated && !innoDb.partitioned;
    }
    return Math.abs(innoDb.columnChanges - was.columnChanges) > explained;
  }

  /** True for PostgreSQL, whose catalog gives each column a number that a rename keeps. */
  public boolean numbersColumns() {
    return server.equals("postgresql");
  }

  /** True if MySQL has counted a column that came or went without a rebuild. */
  public boolean hasAddedOrDroppedSince(TableVersion earlier) {
    InnoDb was = earlier.innoDb;
    return server.equals(earlier.server)
        && innoDb != null
        && was != null
        && innoDb.leastId == was.leastId
        && !Objects.equals(innoDb.columnChanges, was.columnChanges)
        && was.columnChanges != null;
  }

  /** True if the keys of the rows from before may now belong to others. */
  public boolean mayHaveBeenEmptied(TableVersion earlier) {
    return replaces(earlier, Integer.MAX_VALUE)
        || (server.equals(earlier.server)
            && earlier.partitions != null
            && newPartitions(earlier).stream().anyMatch(earlier.partitions::containsKey));
  }

  /** Returns the partitions that have been added, truncated or swapped since. */
  public List<String> newPartitions(TableVersion earlier) {
    Map<String, Long> before = requireNonNullElse(earlier.partitions, Map.of());
    return partitions == null
        ? List.of()
        : partitions.entrySet().stream()
            .filter(part -> !part.getValue().equals(before.get(part.getKey())))
            .map(Map.Entry::getKey)
            .toList();
  }

  /**
   * Returns the new name of each renamed column. Only PostgreSQL shows that, by the number that
   * starts a column's expression.
   */
  public Map<String, String> renamedSince(TableVersion earlier) {
    return Objects.equals(created, earlier.created) ? namesByNumber(earlier) : Map.of();
  }

  /** As {@link #renamedSince}, also if the table has been rewritten, or is another. */
  public Map<String, String> namesByNumber(TableVersion earlier) {
    Map<String, String> renamed = new TreeMap<>();
    if (keepsInfinity != null && view == null) {
      Map<String, String> byNumber = new HashMap<>();
      generated.forEach(
          (name, expression) -> byNumber.put(expression.replaceFirst("(?s) .*", ""), name));
      earlier.generated.forEach(
          (name, expression) ->
              renamed.put(
                  name, byNumber.getOrDefault(expression.replaceFirst("(?s) .*", ""), name)));
      renamed.entrySet().removeIf(column -> column.getKey().equals(column.getValue()));
    }
    return renamed;
  }

  public TableVersion renamed(Map<String, String> names) {
    Map<String, String> all = new TreeMap<>(generated);
    all.keySet().removeAll(names.keySet());
    names.forEach(
        (old, now) ->
            Optional.ofNullable(generated.get(old))
                .ifPresent(expression -> all.put(now, expression)));
    return new TableVersion(server, created, innoDb, view, all, partitions, keepsInfinity);
  }

  /** True if the catalog shows no change at all. */
  public boolean isSameAs(TableVersion earlier) {
    return server.equals(earlier.server)
        && Objects.equals(created, earlier.created)
        && Objects.equals(innoDb, earlier.innoDb)
        && Objects.equals(partitions, earlier.partitions);
  }

  /** Adds what else decides the values of some columns, such as that a shard still lacks one. */
  public TableVersion withExpressions(Map<String, String> more) {
    Map<String, String> all = new TreeMap<>(generated);
    all.putAll(more);
    return new TableVersion(server, created, innoDb, view, all, partitions, keepsInfinity);
  }

  /** True if an equal version proves that the table is the same one. */
  public boolean isProof() {
    return innoDb != null;
  }
}
