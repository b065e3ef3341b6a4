package dev.ladle.extractor.mysql.binlog;

import static java.util.stream.Collectors.toSet;

import dev.ladle.common.model.LoggedTable;
import dev.ladle.extractor.jdbc.connection.JdbcPool;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.source.SourceMetadata;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.stream.Stream;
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
        AND (r.delete_rule IN ('CASCADE', 'SET NULL') OR r.update_rule IN ('CASCADE', 'SET NULL'))
      ORDER BY k.table_schema, k.table_name, k.constraint_name, k.ordinal_position\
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
      String constraint,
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
                        row.getString(3),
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

  /** All that can change a table's rows through a chain of such keys. */
  final class Lineage {
    private final Set<Cause> causes = new HashSet<>();
    private final Map<SourceMetadata.Name, Set<String>> constraints = new HashMap<>();

    Set<Cause> causes() {
      return causes;
    }

    private void follow(SourceMetadata.Name table, boolean deletes, Predicate<String> updates) {
      for (Link link : byChild.getOrDefault(table, List.of())) {
        String column = link.referenced.toLowerCase(Locale.ROOT);
        // SET NULL reaches every column of its key.
        boolean watched =
            links(table, link.constraint).stream().map(Link::column).anyMatch(updates);
        boolean byDelete =
            link.onDelete.equals("CASCADE") ? deletes : link.onDelete.equals("SET NULL") && watched;
        boolean byUpdate = link.onUpdate.matches("CASCADE|SET NULL") && watched;
        if (byDelete || byUpdate) {
          constraints.computeIfAbsent(table, absent -> new TreeSet<>()).add(link.constraint);
        }
        if (byDelete && causes.add(new Cause(link.parent, null))) {
          follow(link.parent, true, other -> false);
        }
        if (byUpdate && causes.add(new Cause(link.parent, column))) {
          follow(link.parent, false, column::equalsIgnoreCase);
        }
      }
    }

    private Stream<List<Link>> keys(SourceMetadata.Name table) {
      return constraints.getOrDefault(table, Set.of()).stream().map(name -> links(table, name));
    }

    List<LoggedTable.ForeignKey> keysOf(SourceMetadata.Name table) {
      return keys(table)
          .map(
              links ->
                  new LoggedTable.ForeignKey(
                      links.stream().map(Link::column).toList(),
                      links.get(0).parent.database() + "." + links.get(0).parent.table(),
                      links.stream().map(Link::referenced).toList(),
                      action(links.get(0).onDelete),
                      action(links.get(0).onUpdate)))
          .toList();
    }

    /** Returns the tables above one, parents first. It is empty if several form a ring. */
    Optional<List<SourceMetadata.Name>> ancestors(SourceMetadata.Name table) {
      List<SourceMetadata.Name> sorted = new ArrayList<>();
      return sort(table, new HashSet<>(), sorted)
          ? Optional.of(
              sorted.stream()
                  .filter(name -> causes.stream().anyMatch(cause -> cause.table.equals(name)))
                  .toList())
          : Optional.empty();
    }

    private boolean sort(
        SourceMetadata.Name table,
        Set<SourceMetadata.Name> begun,
        List<SourceMetadata.Name> sorted) {
      return sorted.contains(table)
          || (begun.add(table)
              && keys(table)
                  .map(links -> links.get(0).parent)
                  .allMatch(parent -> parent.equals(table) || sort(parent, begun, sorted))
              && sorted.add(table));
    }
  }

  private List<Link> links(SourceMetadata.Name table, String constraint) {
    return byChild.getOrDefault(table, List.of()).stream()
        .filter(link -> link.constraint.equals(constraint))
        .toList();
  }

  private static LoggedTable.Action action(String rule) {
    return rule.equals("CASCADE")
        ? LoggedTable.Action.CASCADE
        : rule.equals("SET NULL") ? LoggedTable.Action.SET_NULL : LoggedTable.Action.NONE;
  }

  Lineage lineage(SourceMetadata.Name table) {
    Lineage lineage = new Lineage();
    lineage.follow(table, true, column -> true);
    return lineage;
  }

  Set<Cause> causes(SourceMetadata.Name table) {
    return lineage(table).causes;
  }

  Set<SourceMetadata.Name> ancestorsOf(BiPredicate<String, String> tables) {
    return byChild.keySet().stream()
        .filter(child -> tables.test(child.database(), child.table()))
        .flatMap(child -> causes(child).stream())
        .map(Cause::table)
        .collect(toSet());
  }
}
