package dev.ladle.merger.csv;

import dev.ladle.common.rows.Column;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Words;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * What {@code --map-column} calls the columns of the new sides. It notes which names it has met.
 */
public final class ColumnRenames {
  private final Map<String, String> names = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final Set<String> met = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);

  public ColumnRenames(Map<String, String> names) {
    this.names.putAll(names);
  }

  public String apply(String name) {
    met.add(name);
    return renamed(name);
  }

  String renamed(String name) {
    return names.getOrDefault(name, name);
  }

  public Schema apply(Schema schema) {
    return new Schema(
        schema.columns().stream()
            .map(column -> new Column(apply(column.name()), column.type()))
            .toList());
  }

  /** Fails for a column that no new side had, or that {@code old} lacks. */
  public void checkUsed(@Nullable Schema old) {
    names.forEach(
        (from, to) -> {
          if (!met.contains(from)) {
            throw new LadleException(
                "--map-column names %s, but the new side has no such column. Write NEW=OLD, with"
                    + " one of these on the left: %s.",
                Words.quoted(from), String.join(", ", met));
          }
          if (old != null) {
            old.require(to, "--map-column");
          }
        });
  }
}
