package dev.ladle.extractor.mysql.binlog;

import static java.util.stream.Collectors.toSet;

import dev.ladle.extractor.jdbc.connection.JdbcPool;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.source.SourceMetadata;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The foreign keys through which MySQL changes rows without logging them. */
final class Cascades {
  private static final String KEYS =
      """
      SELECT k.table_schema, k.table_name, k.constraint_name, k.column_name, k.referenced_table_schema,
        k.referenced_table_name, k.referenced_column_name, r.delete_rule, r.update_rule
      FROM information_schema.referential_constraints r JOIN information_schema.key_column_usage k
        USING (constraint_schema, table_name, constraint_name)
      WHERE k.referenced_table_name IS NOT NULL
        AND (r.delete_rule IN ('CASCADE', 'SET NULL') OR r.update_rule IN ('CASCADE', 'SET NULL'))\
      """;

  /** A delete from a table, or an update of one of its columns. */
  record Cause(SourceMetadata.Name table, @Nullable String column) {
    @Override
    public String toString() {
      return (column == null ? "a delete from " : "an update of " + column + " in ")
          + table.database()
          + "."
          + table.table();
    }
  }

  /** One column of a foreign key. */
  private record Link(
      String column,
      SourceMetadata.Name parent,
      String referenced,
      String onDelete,
      String onUpdate) {}

  private final Map<SourceMetadata.Name, List<Link>> byChild = new HashMap<>();
  private final Map<SourceMetadata.Name, Map<String, Integer>> referenced = new HashMap<>();

  Cascades(JdbcPool database, boolean logged) {
    if (logged) {
      return;
    }
    database
        .list(
            Sql.of(KEYS),
            row ->
                Map.entry(
                    new SourceMetadata.Name(row.getString(1), row.getString(2)),
                    new Link(
                        row.getString(4),
                        new SourceMetadata.Name(row.getString(5), row.getString(6)),
                        row.getString(7),
                        row.getString(8),
                        row.getString(9))))
        .forEach(
            link ->
                byChild
                    .computeIfAbsent(link.getKey(), child -> new ArrayList<>())
                    .add(link.getValue()));
    Set<SourceMetadata.Name> parents =
        byChild.values().stream().flatMap(List::stream).map(Link::parent).collect(toSet());
    Set<Cause> wanted =
        byChild.values().stream()
            .flatMap(List::stream)
            .map(link -> new Cause(link.parent, link.referenced.toLowerCase(Locale.ROOT)))
            .collect(toSet());
    for (SourceMetadata.Name parent : parents) {
      database
          .list(
              Sql.of(
                  "SELECT column_name, ordinal_position FROM information_schema.columns WHERE"
                      + " table_schema = ? AND table_name = ?",
                  parent.database(),
                  parent.table()),
              row -> Map.entry(row.getString(1).toLowerCase(Locale.ROOT), row.getInt(2) - 1))
          .stream()
          .filter(column -> wanted.contains(new Cause(parent, column.getKey())))
          .forEach(
              column ->
                  referenced
                      .computeIfAbsent(parent, absent -> new HashMap<>())
                      .put(column.getKey(), column.getValue()));
    }
  }

  /**
   * Returns the positions of the table's columns that such keys refer to. It is empty if the
   * account cannot see the table.
   */
  Map<String, Integer> referencedColumns(SourceMetadata.Name table) {
    return referenced.getOrDefault(table, Map.of());
  }

  /** Returns all that can change a table's rows through a chain of such keys. */
  Set<Cause> causes(SourceMetadata.Name table) {
    Set<Cause> found = new HashSet<>();
    follow(table, true, column -> true, found);
    return found;
  }

  private void follow(
      SourceMetadata.Name table, boolean deletes, Predicate<String> updates, Set<Cause> found) {
    for (Link link : byChild.getOrDefault(table, List.of())) {
      String column = link.referenced.toLowerCase(Locale.ROOT);
      boolean watched = updates.test(link.column);
      if ((link.onDelete.equals("CASCADE") ? deletes : link.onDelete.equals("SET NULL") && watched)
          && found.add(new Cause(link.parent, null))) {
        follow(link.parent, true, other -> false, found);
      }
      if (link.onUpdate.matches("CASCADE|SET NULL")
          && watched
          && found.add(new Cause(link.parent, column))) {
        follow(link.parent, false, column::equalsIgnoreCase, found);
      }
    }
  }
}
