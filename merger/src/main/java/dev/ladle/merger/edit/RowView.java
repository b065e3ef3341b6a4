package dev.ladle.merger.edit;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.rows.Vector;

/** A row being put together. Each column points at a value elsewhere; nothing is copied. */
public final class RowView {
  private final Vector[] vectors;
  private final int[] rows;

  public RowView(Schema schema) {
    vectors =
        schema.columns().stream().map(column -> new Vector(column.type())).toArray(Vector[]::new);
    rows = new int[vectors.length];
  }

  public void pointAt(Batch source, int row) {
    for (int column = 0; column < vectors.length; column++) {
      vectors[column] = source.column(column);
      rows[column] = row;
    }
  }

  public void set(int column, Vector source, int row) {
    vectors[column] = source;
    rows[column] = row;
  }

  public void set(Constant constant) {
    set(constant.column(), constant.value(), 0);
  }

  public Vector vector(int column) {
    return vectors[column];
  }

  /** Returns where the column's value lies in its {@link #vector}. */
  public int row(int column) {
    return rows[column];
  }

  public boolean isNull(int column) {
    return vectors[column].isNull(rows[column]);
  }

  public boolean holds(Constant constant) {
    return holds(constant.column(), constant.value(), 0);
  }

  public boolean holds(int column, Vector other, int row) {
    return (vectors[column] == other && rows[column] == row)
        || vectors[column].same(rows[column], other, row);
  }

  public int compare(int column, Vector other, int row) {
    return vectors[column].compare(rows[column], other, row);
  }

  public boolean sameAs(Batch other, int row) {
    for (int column = 0; column < vectors.length; column++) {
      if (!holds(column, other.column(column), row)) {
        return false;
      }
    }
    return true;
  }
}
