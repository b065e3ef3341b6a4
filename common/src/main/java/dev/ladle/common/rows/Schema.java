package dev.ladle.common.rows;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Columns in order. Names match without regard to case, as in the source and Hive. */
public record Schema(List<Column> columns) {
  private static final Pattern COMMA_BETWEEN_COLUMNS = Pattern.compile(",(?![^(`]*\\))");
  private static final Pattern DEFINITION =
      Pattern.compile("\\s*(?:`([^`]+)`\\s*|([^\\s`]+)\\s+)(\\S.*)", Pattern.DOTALL);

  public Schema {
    columns = List.copyOf(columns);
    Set<String> seen = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    for (Column column : columns) {
      if (!seen.add(column.name())) {
        throw new UsageException(
            "The column " + column.name() + " is named twice. Name each column once.");
      }
    }
  }

  /** Reads a list such as {@code id int, price decimal(8,2), `unit name` string}. */
  public static Schema parse(String text) {
    List<Column> columns = new ArrayList<>();
    for (String definition : COMMA_BETWEEN_COLUMNS.split(text, -1)) {
      Matcher column = DEFINITION.matcher(definition);
      if (!column.matches()) {
        throw new UsageException(
            "--schema has "
                + Words.quoted(definition.strip())
                + " where it needs a name and a type, as in 'id int, name string'.");
      }
      columns.add(
          new Column(
              requireNonNullElse(column.group(1), column.group(2)),
              ColumnType.parse(column.group(3))));
    }
    return new Schema(columns);
  }

  public int size() {
    return columns.size();
  }

  public ColumnType type(int column) {
    return columns.get(column).type();
  }

  public String name(int column) {
    return columns.get(column).name();
  }

  public List<String> names() {
    return columns.stream().map(Column::name).toList();
  }

  /** Returns the column's position, or -1. */
  public int indexOf(String name) {
    for (int i = 0; i < columns.size(); i++) {
      if (name(i).equalsIgnoreCase(name)) {
        return i;
      }
    }
    return -1;
  }

  /** Returns the position of a column that {@code option} named. */
  public int require(String name, String option) {
    int index = indexOf(name);
    if (index < 0) {
      throw new LadleException(
          "%s names %s, but there is no such column. Choose from: %s.",
          option, Words.quoted(name), String.join(", ", names()));
    }
    return index;
  }

  @Override
  public String toString() {
    return columns.stream().map(Column::toString).collect(joining(", "));
  }
}
