package dev.ladle.catalog;

import dev.ladle.common.table.Partition;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/**
 * Where query engines learn of tables and partitions. Every method is safe to repeat, so the run
 * after a crash only has to call it again, and none deletes a file. It serves one thread at a time.
 */
public interface Catalog extends AutoCloseable {
  /** Keeps {@link TableName#latest} as a table that shows one partition of another. */
  interface LatestTables {
    /** Fails if a table that Ladle did not make has that name. */
    void checkLatest(TableName name);

    void pointLatest(TableName name, Partition data);
  }

  /** Looks a table up, and fails if it is of a kind that Ladle cannot write. */
  Optional<HiveTable> find(TableName name);

  /** Returns what {@link #prepare} would do, or fails as it would, without changing anything. */
  WritePlan plan(TableDefinition wanted);

  /** Creates the database and the table if they are absent, or else adds and widens columns. */
  WritePlan prepare(TableDefinition wanted);

  /** Returns those of the partition values that the table lacks, in the order given. */
  List<String> missingPartitions(TableName name, Collection<String> values);

  /** Returns where a registered partition lies, which need not be below its table. */
  Optional<String> partitionLocation(TableName name, String value);

  /**
   * Adds a partition or brings it up to date. It fails if the table would misread the files.
   *
   * @return false if nothing had to change
   */
  boolean register(TableName name, String value, Partition data);

  /** Points a table without partitions at data that holds all of its rows. */
  void registerWhole(TableName name, Partition data);

  /** Forgets a partition, if it is registered. */
  void dropPartition(TableName name, String value);

  default Optional<LatestTables> latestTables() {
    return Optional.empty();
  }

  @Override
  default void close() {}
}
