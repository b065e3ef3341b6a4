package dev.ladle.common.rows;

import static java.util.Objects.requireNonNull;

/** A named column. Every column may hold NULL. */
public record Column(String name, ColumnType type) {
  public Column {
    requireNonNull(name, "a column has no name");
    requireNonNull(type, "a column has no type");
  }

  @Override
  public String toString() {
    return name + " " + type;
  }
}
