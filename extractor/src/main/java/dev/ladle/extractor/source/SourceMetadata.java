package dev.ladle.extractor.source;

import dev.ladle.common.model.TableVersion;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.schema.Zone;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Describes a server and its tables. */
public interface SourceMetadata {
  /** A table's full name. */
  record Name(String database, String table) {}

  /** Returns the database that the URL names, or fails. */
  String currentDatabase();

  List<String> databases();

  /** Returns what {@code --shard-databases} chooses, under the names that {@link #tables} takes. */
  default List<String> databasesMatching(Predicate<String> pattern) {
    return databases().stream().filter(pattern).toList();
  }

  /** Lists the tables that Sqoop would, which in MySQL includes the views. */
  List<String> tables(String database);

  /** Lists what a copy of the whole database takes, as {@link #resolve} reads it. */
  default List<String> allTables() {
    return tables(currentDatabase());
  }

  /**
   * Names the tables that will soon be described, so that the catalog can be read once for them.
   */
  default void expect(Collection<String> typed) {}

  /** Reads a name as the user typed it: a table of the URL's database, or DATABASE.TABLE. */
  Name resolve(String typed);

  Relation table(String database, String name);

  default Relation table(String typed) {
    Name name = resolve(typed);
    return table(name.database, name.table);
  }

  /**
   * Describes a query as a derived table, so that no OR inside it can escape a split's condition.
   */
  Relation query(String written) throws IOException;

  /** Fails if one of the columns has changed its type, since rows may then mix old and new. */
  void checkUnchanged(Relation relation, List<SourceColumn> read);

  TableVersion version(Relation relation);

  /** Narrows a selection to some of the partitions that the table's version names. */
  default Selection inPartitions(Selection rows, List<String> partitions) {
    return rows;
  }

  /** True if another table's rows include this one's. */
  default boolean isChild(Relation relation) {
    return false;
  }

  /** Selects the rows in which one of these dates or times is infinity. */
  default Sql infinite(List<SourceColumn> columns) {
    return Sql.FALSE;
  }

  /** Returns a number that changes with each commit to the table, or null if that is unknown. */
  @Nullable Long lastWrite(Relation relation);

  Zone zone();

  long count(Selection rows);

  default boolean exists(Selection rows) {
    return count(rows) > 0;
  }

  /** Returns about how many rows the server must look at. */
  long estimate(Selection rows);

  /** Returns the greatest of a numeric column's first 1,000 values, or 0. */
  double sampleMaximum(Relation relation, SourceColumn column);

  /** Returns a column that has the same text in every row. */
  SourceColumn constant(String name, String value);

  /** Returns a column that is NULL in every row, and can be stored as any type. */
  SourceColumn nullColumn(String name);

  /** Returns a column for SQL that the user wrote over the relation's columns. */
  SourceColumn expression(Relation relation, String name, String written) throws IOException;

  /** Returns a column for the integer that {@link Checksums#select} adds to each row. */
  SourceColumn integerColumn(String name);

  /** Returns a time column without its time of day. */
  SourceColumn dateOf(SourceColumn column);
}
