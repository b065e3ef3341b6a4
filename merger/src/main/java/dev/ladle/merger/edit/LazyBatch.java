package dev.ladle.merger.edit;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.Key;
import dev.ladle.common.rows.Projection;
import dev.ladle.common.rows.Vector;
import dev.ladle.formats.RowGroup;
import dev.ladle.formats.dataset.PartWriter;
import java.io.IOException;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Consecutive rows, which are decoded only if somebody asks for them. */
public final class LazyBatch {
  private final @Nullable RowGroup stored;
  private final @Nullable Projection projection;
  private @Nullable Batch rows;

  public LazyBatch(Batch rows) {
    this.stored = null;
    this.projection = null;
    this.rows = rows;
  }

  public LazyBatch(RowGroup stored, Projection projection) {
    this.stored = stored;
    this.projection = projection;
  }

  public int size() {
    return stored != null ? stored.rows() : rows().size();
  }

  public Batch rows() {
    if (rows == null) {
      rows = requireNonNull(projection).apply(requireNonNull(stored).decodeAll());
    }
    return rows;
  }

  /** True for a whole row group, whose decoded rows nothing else holds. */
  boolean isRowGroup() {
    return stored != null;
  }

  /** Returns two rows: the first key and the last. */
  public Batch bounds(Key key) {
    if (stored != null) {
      return stored.keyBounds(key.schema());
    }
    Batch keys = key.of(rows());
    Batch bounds = keys.copy(0, 1);
    bounds.addRow(keys, size() - 1);
    return bounds;
  }

  /** Writes the batch in place of itself, as bytes but for the {@code changed} columns. */
  boolean copyTo(PartWriter out, int columns, BitSet changed) throws IOException {
    if (stored == null
        || projection == null
        || !out.canCopy(stored)
        || (!changed.isEmpty() && !out.copiesColumns())) {
      return false;
    }
    Map<Integer, Vector> replaced = new HashMap<>();
    for (int column = 0; column < columns; column++) {
      if (changed.get(column) || !projection.keeps(column)) {
        replaced.put(
            column,
            rows != null
                ? rows.column(column)
                : projection.column(column, stored.rows(), stored::decode));
      }
    }
    out.copy(stored, replaced);
    return true;
  }
}
