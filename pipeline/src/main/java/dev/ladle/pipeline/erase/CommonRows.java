package dev.ladle.pipeline.erase;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.rows.Vector;
import dev.ladle.formats.FileFormat;
import dev.ladle.tables.manifest.Manifest;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Shows one batch after another in the {@link CommonColumns}. It serves one thread. */
final class CommonRows {
  private final CommonColumns common;
  private final Schema stored;
  private final StoredValues values;
  private final Map<String, Integer> positions = new LinkedHashMap<>();
  private final Map<String, String> masks = new HashMap<>();
  private final Set<String> toHash = new HashSet<>();
  private final List<String> key;
  private final Map<String, Vector> decoded = new HashMap<>();
  private IntFunction<Vector> batch;

  /** {@code own} is null for another tool's rows. */
  CommonRows(CommonColumns common, @Nullable Manifest own, Schema stored, FileFormat format) {
    this.common = common;
    this.stored = stored;
    this.values = new StoredValues(own, format);
    this.batch = new Batch(stored)::column;
    UnaryOperator<String> names = CommonColumns.names(own, common.latest());
    for (int i = 0; i < stored.size(); i++) {
      String name = names.apply(stored.name(i));
      String mask = own == null ? null : own.maskOf(stored.name(i)).orElse(null);
      // The columns that a merge adds are not the source's, and say nothing about a person.
      if (own == null || !own.provenance().rules().addedColumns().contains(stored.name(i))) {
        masks.put(name, requireNonNullElse(mask, common.hashed().contains(name) ? "hash" : ""));
      }
      positions.put(name, i);
      if (mask == null && common.hashed().contains(name)) {
        toHash.add(name);
      }
    }
    List<String> wanted = CommonColumns.keyOf(own, common.latest());
    key = positions.keySet().containsAll(wanted) ? wanted : List.of();
  }

  void open(IntFunction<Vector> columns) {
    batch = columns;
    decoded.clear();
  }

  CommonColumns common() {
    return common;
  }

  StoredValues values() {
    return values;
  }

  /** Returns the columns that came from the source, each with its mask or an empty text. */
  Map<String, String> masks() {
    return masks;
  }

  /** Returns nothing if the rows have no versions. */
  List<String> key() {
    return key;
  }

  boolean has(String column) {
    return positions.containsKey(column);
  }

  int position(String column) {
    return requireNonNull(positions.get(column));
  }

  ColumnType type(String column) {
    return common.hashed().contains(column)
        ? ColumnType.of(ColumnType.Kind.STRING)
        : has(column)
            ? stored.type(position(column))
            : common.all().type(common.all().indexOf(column));
  }

  Vector column(String name) {
    Vector column = decoded.get(name);
    if (column == null) {
      column = batch.apply(position(name));
      if (toHash.contains(name)) {
        column = values.masked(stored.name(position(name)), column, requireNonNull(common.hash()));
      }
      decoded.put(name, column);
    }
    return column;
  }

  @Nullable Object value(String column, int row) {
    return values.comparable(column(column), row);
  }

  List<@Nullable Object> values(List<String> columns, int row) {
    List<@Nullable Object> found = new ArrayList<>(columns.size());
    for (String column : columns) {
      found.add(value(column, row));
    }
    return found;
  }
}
