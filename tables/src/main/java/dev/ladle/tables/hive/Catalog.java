package dev.ladle.tables.hive;

import dev.ladle.common.storage.Location;
import dev.ladle.tables.Partition;
import dev.ladle.tables.iceberg.IcebergCatalog;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * Where query engines learn of tables and partitions. Every method is safe to repeat, so the run
 * after a crash only has to call it again. It serves one thread at a time. A partition is named by
 * one value for each partition column.
 */
public interface Catalog extends AutoCloseable {
  /** Keeps a table that shows one partition of another. */
  interface LatestTables {
    /** Fails if a table that Ladle did not make for {@code name} is called {@code latest}. */
    void checkLatest(TableName name, TableName latest);

    void pointLatest(TableName name, TableName latest, Partition data);
  }

  /** Looks a table up, and fails if it is of a kind that Ladle cannot write. */
  Optional<HiveTable> find(TableName name);

  /** Looks a table up, and fails if it is of a kind that Ladle cannot read. */
  default Optional<HiveTable> findToRead(TableName name) {
    return find(name);
  }

  /** Returns a table whose directory is this one, or lies inside or around it. */
  Optional<TableName> owner(Location directory);

  /** Returns where the catalog would put a new table, if its database exists. */
  default Optional<String> defaultLocation(TableName name) {
    return Optional.empty();
  }

  /** Returns what {@link #prepare} would do, or fails as it would, without changing anything. */
  default WritePlan plan(TableDefinition wanted) {
    return planner(wanted.name()).apply(wanted);
  }

  /** Looks a table up once, and returns what plans for it without asking the catalog again. */
  Function<TableDefinition, WritePlan> planner(TableName name);

  /** Creates the database and the table if they are absent, or else adds and widens columns. */
  WritePlan prepare(TableDefinition wanted);

  /** Drops a table if it exists. The files of a managed table go with it. */
  void drop(TableName name);

  List<List<String>> partitions(TableName name);

  Optional<HivePartition> partition(TableName name, List<String> values);

  /**
   * Adds a partition or brings it up to date. It fails if the table would misread the files.
   *
   * @return false if nothing had to change
   */
  boolean register(TableName name, List<String> values, Partition data);

  /**
   * Points a registered partition at a new version of its files, which may be of an older layout.
   */
  default void refresh(TableName name, List<String> values, Partition data) {
    register(name, values, data);
  }

  /** Points a table without partitions at data that holds all of its rows. */
  void registerWhole(TableName name, Partition data);

  /** Forgets a partition, if it is registered, and leaves its files. */
  void dropPartition(TableName name, List<String> values);

  /** Returns the directory of a table, if it exists and is an Iceberg table. */
  default Optional<String> icebergLocation(TableName name) {
    return Optional.empty();
  }

  /** Returns where an Iceberg table of this name is committed. It outlives this catalog. */
  default IcebergCatalog iceberg(TableName name) {
    throw new UnsupportedOperationException("this catalog keeps no Iceberg tables");
  }

  default Optional<LatestTables> latestTables() {
    return Optional.empty();
  }

  @Override
  default void close() {}
}
