package dev.ladle.extractor.schema;

import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Words;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * A table, a view or a query, and what is known about it.
 *
 * @param from what follows FROM
 * @param keyParts the columns of a query that belong to some table's primary key
 * @param rowBytes an estimate
 */
public record Relation(
    String database,
    String name,
    String from,
    List<SourceColumn> columns,
    List<Index> indexes,
    List<String> keyParts,
    Kind kind,
    long rowBytes,
    String comment) {
  /** A query counts as a view. Only a transactional table offers snapshots and rollback. */
  public enum Kind {
    VIEW,
    TABLE,
    TRANSACTIONAL_TABLE
  }

  /**
   * An index, as far as its columns are plain ones. A deferred one may be checked only at the
   * commit.
   */
  public record Index(
      String name, boolean unique, boolean sorted, List<String> columns, boolean deferred) {
    public Index(String name, boolean unique, boolean sorted, List<String> columns) {
      this(name, unique, sorted, columns, false);
    }
  }

  /** Fails for names that differ only in case, which files and Hive take for one. */
  public Relation requireDistinctColumns() {
    Set<String> seen = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    for (SourceColumn column : columns) {
      if (!seen.add(column.name())) {
        throw new LadleException(
            "%s has several columns called %s, if case is ignored, as it is in Hive. Give them"
                + " different names with AS, in a view or query.",
            name, Words.quoted(column.name()));
      }
    }
    return this;
  }

  public boolean isTable() {
    return kind != Kind.VIEW;
  }

  public boolean isQuery() {
    return database.isEmpty() && kind == Kind.VIEW;
  }

  public boolean isTransactional() {
    return kind == Kind.TRANSACTIONAL_TABLE;
  }

  /**
   * Returns it with other columns. {@code renamed} gives the new name of each that an index has.
   */
  public Relation withColumns(List<SourceColumn> others, UnaryOperator<String> renamed) {
    return new Relation(
        database,
        name,
        from,
        others,
        indexes.stream()
            .map(
                index ->
                    new Index(
                        index.name,
                        index.unique,
                        index.sorted,
                        index.columns.stream().map(renamed).toList(),
                        index.deferred))
            .toList(),
        keyParts,
        kind,
        rowBytes,
        comment);
  }

  /** As {@link #withColumns}, but without the indexes of columns that it then lacks. */
  public Relation formerly(List<SourceColumn> others, UnaryOperator<String> renamed) {
    return new Relation(
        database,
        name,
        from,
        others,
        withColumns(others, renamed).indexes.stream()
            .filter(index -> names(others).containsAll(index.columns))
            .toList(),
        keyParts,
        kind,
        rowBytes,
        comment);
  }

  public Optional<SourceColumn> find(String column) {
    return columns.stream().filter(each -> each.name().equalsIgnoreCase(column)).findFirst();
  }

  /** Returns the columns that {@code option} named. */
  public List<SourceColumn> require(List<String> names, String option) {
    return names.stream()
        .map(column -> find(column).orElseThrow(() -> noSuchColumn(column, option)))
        .toList();
  }

  private LadleException noSuchColumn(String column, String option) {
    return new LadleException(
        "%s names %s, but %s has no such column. Choose from: %s.",
        option, Words.quoted(column), name, String.join(", ", names(columns)));
  }

  public static List<String> names(List<SourceColumn> columns) {
    return columns.stream().map(SourceColumn::name).toList();
  }

  public List<String> primaryKey() {
    return indexes.stream()
        .filter(index -> index.name().equals("PRIMARY"))
        .findFirst()
        .map(Index::columns)
        .orElse(List.of());
  }

  /** Returns the primary key, else a unique key that cannot be NULL, else nothing. */
  public List<String> naturalKey() {
    return primaryKey().isEmpty()
        ? identifying().findFirst().map(Index::columns).orElse(List.of())
        : primaryKey();
  }

  /** True if an index ensures that no two rows agree in these columns. */
  public boolean isUnique(List<String> key) {
    return identifying().anyMatch(index -> key.containsAll(index.columns()));
  }

  private Stream<Index> identifying() {
    return indexes.stream()
        .filter(
            index ->
                index.unique()
                    && require(index.columns(), index.name()).stream()
                        .noneMatch(SourceColumn::nullable));
  }

  /** True if an index starts with this column. */
  public boolean isIndexed(String column) {
    return indexes.stream().anyMatch(index -> index.columns().get(0).equalsIgnoreCase(column));
  }

  /** True if an index yields the rows in the order of these columns. */
  public boolean isSortedBy(List<String> key) {
    return indexes.stream()
        .anyMatch(index -> index.sorted() && Collections.indexOfSubList(index.columns(), key) == 0);
  }

  /** Returns it with another way to reach its rows, or some of them. */
  public Relation readFrom(String other) {
    return new Relation(database, name, other, columns, indexes, keyParts, kind, rowBytes, comment);
  }
}
