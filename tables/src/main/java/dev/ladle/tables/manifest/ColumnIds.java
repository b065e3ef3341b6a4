package dev.ladle.tables.manifest;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.rows.Schema;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The permanent id of each of a table's columns. A column keeps its id under a new name, type or
 * mask, and no id is given twice.
 *
 * @param last the greatest id that the table has ever given
 */
public record ColumnIds(Map<String, Integer> byName, int last) {
  public static final ColumnIds NONE = new ColumnIds(Map.of(), 0);

  public ColumnIds {
    byName =
        Collections.unmodifiableMap(
            new LinkedHashMap<>(requireNonNull(byName, "it has no columnIds.byName")));
    if (Set.copyOf(byName.values()).size() < byName.size()
        || byName.values().stream().anyMatch(id -> id < 1 || id > last)) {
      throw new IllegalArgumentException("its columnIds repeat, or lie beyond the last");
    }
  }

  public Optional<Integer> of(String column) {
    return byName.entrySet().stream()
        .filter(entry -> entry.getKey().equalsIgnoreCase(column))
        .map(Map.Entry::getValue)
        .findFirst();
  }

  /** Returns the ids under the columns' new names. A null name leaves a column out. */
  public ColumnIds renamed(Function<String, @Nullable String> name) {
    Map<String, Integer> ids = new LinkedHashMap<>();
    byName.forEach(
        (column, id) -> Optional.ofNullable(name.apply(column)).ifPresent(now -> ids.put(now, id)));
    return new ColumnIds(ids, last);
  }

  /** Returns the ids of just these columns, and gives a new one to each that has none. */
  public ColumnIds covering(Schema columns) {
    Map<String, Integer> ids = new LinkedHashMap<>();
    int given = last;
    for (String column : columns.names()) {
      Integer known = of(column).orElse(null);
      ids.put(column, known != null ? known : ++given);
    }
    return new ColumnIds(ids, given);
  }

  /** Leaves out the columns that these files lack. */
  ColumnIds within(Schema columns) {
    return renamed(name -> columns.indexOf(name) < 0 ? null : name);
  }
}
