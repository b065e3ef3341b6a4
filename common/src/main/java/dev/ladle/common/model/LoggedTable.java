package dev.ladle.common.model;

import static java.util.Objects.requireNonNull;

import java.util.List;

/**
 * What is needed to read a table's rows in a log, which names no columns.
 *
 * @param columns all of the table's, copied or not
 * @param cascades the tables whose changes reach it through foreign keys, with no trace in the log
 */
public record LoggedTable(List<LoggedColumn> columns, List<String> cascades) {
  /** {@code type} is as the database declares it. */
  public record LoggedColumn(String name, String type, String collation) {
    public LoggedColumn {
      requireNonNull(name, "a logged column has no name");
      requireNonNull(type, "a logged column has no type");
      requireNonNull(collation, "a logged column has no collation");
    }
  }

  public LoggedTable {
    columns = List.copyOf(columns);
    cascades = List.copyOf(cascades);
  }
}
