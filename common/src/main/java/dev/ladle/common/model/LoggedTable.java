package dev.ladle.common.model;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What is needed to read a table's rows in a log, which names no columns.
 *
 * @param columns all of the table's, copied or not
 * @param cascades the tables whose changes reach it through foreign keys, with no trace in the log
 * @param traits what its database must know to follow an ALTER; absent before format 3
 * @param foreignKeys those through which a change can reach it
 * @param ancestors the tables above it, each after its own parents; absent if their changes cannot
 *     be followed
 */
public record LoggedTable(
    List<LoggedColumn> columns,
    List<String> cascades,
    @Nullable Map<String, String> traits,
    @Nullable List<ForeignKey> foreignKeys,
    @Nullable List<Ancestor> ancestors) {
  /** {@code type} is as the database declares it. */
  public record LoggedColumn(
      String name, String type, String collation, @Nullable Map<String, String> traits) {
    /** The server keeps such a column for itself. */
    public static final String HIDDEN = "hidden";

    /** Its value is the expression, if that is known. */
    public static final String GENERATED = "generated";

    public LoggedColumn {
      requireNonNull(name, "a logged column has no name");
      requireNonNull(type, "a logged column has no type");
      requireNonNull(collation, "a logged column has no collation");
      traits = traits == null || traits.isEmpty() ? null : new TreeMap<>(traits);
    }

    public boolean is(String trait) {
      return traits != null && traits.containsKey(trait);
    }

    public String trait(String trait) {
      return traits == null ? "" : traits.getOrDefault(trait, "");
    }

    public LoggedColumn named(String other) {
      return new LoggedColumn(other, type, collation, traits);
    }
  }

  /** What a change of a parent's row does to its children. */
  public enum Action {
    NONE,
    CASCADE,
    SET_NULL
  }

  /** {@code parent} is an {@link Ancestor#name}. */
  public record ForeignKey(
      List<String> columns,
      String parent,
      List<String> referenced,
      Action onDelete,
      Action onUpdate) {
    public ForeignKey renamed(UnaryOperator<String> name) {
      return new ForeignKey(
          columns.stream().map(name).toList(), parent, referenced, onDelete, onUpdate);
    }
  }

  /** {@code key} is empty unless changes pass through it. */
  public record Ancestor(String database, String table, List<String> key, LoggedTable definition) {
    public String name() {
      return database + "." + table;
    }

    public Ancestor with(LoggedTable other) {
      return new Ancestor(database, table, key, other);
    }
  }

  public LoggedTable {
    columns = List.copyOf(columns);
    cascades = List.copyOf(cascades);
    traits = traits == null ? null : new TreeMap<>(traits);
  }

  public static LoggedTable of(List<LoggedColumn> columns) {
    return new LoggedTable(columns, List.of(), null, null, null);
  }

  public Optional<LoggedColumn> find(String name) {
    return columns.stream().filter(column -> column.name.equalsIgnoreCase(name)).findFirst();
  }

  public String trait(String trait) {
    return traits == null ? "" : traits.getOrDefault(trait, "");
  }

  public List<ForeignKey> keys() {
    return requireNonNullElse(foreignKeys, List.of());
  }

  public LoggedTable withColumns(List<LoggedColumn> others) {
    return new LoggedTable(others, cascades, traits, foreignKeys, ancestors);
  }

  public LoggedTable withTrait(String trait, String value) {
    Map<String, String> all = new TreeMap<>(requireNonNullElse(traits, Map.of()));
    all.put(trait, value);
    return new LoggedTable(columns, cascades, all, foreignKeys, ancestors);
  }

  public LoggedTable withAncestors(@Nullable List<Ancestor> others) {
    return new LoggedTable(columns, cascades, traits, foreignKeys, others);
  }

  /** Returns it for a reader to whom a cascade is no gap. */
  public LoggedTable withoutCascades() {
    return new LoggedTable(columns, List.of(), traits, foreignKeys, ancestors);
  }
}
