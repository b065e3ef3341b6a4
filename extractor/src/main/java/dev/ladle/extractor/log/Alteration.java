package dev.ladle.extractor.log;

import static java.util.stream.Collectors.toMap;

import dev.ladle.common.model.LoggedTable;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * DDL whose effect on a table's rows is known.
 *
 * @param order its place in the log, which no row shares
 * @param origins the former name of each column that was there before
 * @param fills the value that the old rows have in a new column, unless that is NULL
 * @param uniques the columns of each new unique index. Before it, two rows may have agreed in them
 */
public record Alteration(
    long order,
    LoggedTable after,
    Map<String, String> origins,
    Map<String, Fill> fills,
    List<List<String>> uniques,
    Loss loss) {
  /** A constant in the source's SQL, and its declared type. */
  public record Fill(String sql, String type) {}

  /** Which rows it removes. */
  public enum Loss {
    NONE,
    SOME,
    ALL
  }

  /** Returns one that leaves the columns as they are. */
  public static Alteration keeping(
      long order, LoggedTable table, List<List<String>> uniques, Loss loss) {
    return new Alteration(
        order,
        table,
        table.columns().stream()
            .collect(toMap(LoggedTable.LoggedColumn::name, LoggedTable.LoggedColumn::name)),
        Map.of(),
        uniques,
        loss);
  }

  /** Returns the old and new names of the columns that are not as they were. */
  public Set<String> touched(LoggedTable before) {
    Set<String> touched = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    before.columns().stream()
        .map(LoggedTable.LoggedColumn::name)
        .filter(name -> !name.equals(origins.get(name)))
        .forEach(touched::add);
    for (LoggedTable.LoggedColumn column : after.columns()) {
      if (before
          .find(column.name())
          .filter(
              was ->
                  was.name().equals(origins.get(column.name()))
                      && was.type().equals(column.type())
                      && was.collation().equals(column.collation()))
          .isEmpty()) {
        touched.add(column.name());
      }
    }
    return touched;
  }

  /** True if the rows before it and after it can be read alike. */
  public boolean isNeutral(LoggedTable before) {
    return loss == Loss.NONE
        && uniques.isEmpty()
        && touched(before).isEmpty()
        && before.columns().stream()
            .map(LoggedTable.LoggedColumn::name)
            .toList()
            .equals(after.columns().stream().map(LoggedTable.LoggedColumn::name).toList());
  }
}
