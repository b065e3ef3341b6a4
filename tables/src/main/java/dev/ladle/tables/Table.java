package dev.ladle.tables;

import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.RunContext;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Lock;
import dev.ladle.formats.dataset.FileLayout;
import dev.ladle.tables.manifest.Manifest;
import dev.ladle.tables.manifest.SyncMode;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * A stored table with a partition for each period: a source table's snapshots, or its increments. A
 * {@link Transaction} writes to it.
 */
public interface Table {
  /** Opens the table that lies in a directory. */
  interface Opener {
    Table open(Location directory) throws IOException;
  }

  Location location();

  TableFormat format();

  /**
   * Reads its periods and its latest manifest. Under the {@link #lock}, nothing else changes them.
   */
  default TableState state() throws IOException {
    return TableState.read(this);
  }

  /** Returns every period that has a place, including those that a failed job left unfinished. */
  NavigableMap<SyncPeriod, PeriodPartition> periods() throws IOException;

  /** Returns the place that a period has, or would have. */
  PeriodPartition place(PeriodLayout layout, SyncPeriod period);

  /** True if the place holds a finished partition, whoever wrote it. */
  boolean isFinished(PeriodPartition place) throws IOException;

  /** Returns empty unless Ladle wrote the period. */
  Optional<Partition> read(PeriodPartition place) throws IOException;

  /**
   * Keeps other writers out until the lock is closed, and first recovers from any crash.
   *
   * @throws LadleException if another run holds the table
   */
  Lock lock(Reporter reporter) throws IOException;

  /**
   * True if a crash may have hidden the latest period, which taking the {@link #lock} brings back.
   */
  default boolean isInterrupted(TableState state) throws IOException {
    return false;
  }

  /** Starts to write a period. The caller holds the {@link #lock}. */
  PendingWrite begin(PeriodPartition place, Reporter reporter) throws IOException;

  /** Removes a period in one step, unless the table's {@code lock} has been lost. */
  void expire(PeriodPartition place, Lock lock, Reporter reporter) throws IOException;

  /**
   * Replaces files of its periods, and then removes every other version of them that it has. Each
   * period changes in one step, and a repeat finishes what a crash has left.
   */
  void rewrite(List<Rewrite> rewrites, Lock lock, RunContext context) throws IOException;

  /** Fails if the table forbids Ladle to remove its own. */
  Remains remains() throws IOException;

  /**
   * Returns the manifest of every stored version of each finished period. One that another tool
   * wrote has none.
   */
  default Map<PeriodPartition, List<Manifest>> manifests() throws IOException {
    Map<PeriodPartition, List<Manifest>> manifests = new LinkedHashMap<>();
    for (PeriodPartition place : state().readFinished().values()) {
      manifests.put(place, read(place).map(Partition::manifest).stream().toList());
    }
    return manifests;
  }

  /**
   * Returns a small file that belongs to a period and is no part of its data. Its directory may not
   * exist yet.
   */
  Location note(PeriodPartition place, String name);

  /** Fails if it could not hold periods like these. */
  default void checkAccepts(FileLayout files, PeriodLayout layout, SyncMode mode)
      throws IOException {}

  /**
   * Fails if another engine has changed the table since Ladle's last commit.
   *
   * @param mayDiscard whether the next commit may undo that change instead
   */
  default void checkUntouched(boolean mayDiscard, Reporter reporter) throws IOException {}

  /**
   * Returns the files in which other engines now keep a period's rows, if they have compacted it. A
   * merge that starts from those keeps their work.
   */
  default Optional<Partition> readCompacted(PeriodPartition place) throws IOException {
    return Optional.empty();
  }

  /**
   * Returns the latest period as another engine has changed its rows, which the next commit may
   * then follow.
   */
  default Optional<Partition> acceptForeignChange(PeriodPartition latest, Reporter reporter)
      throws IOException {
    return Optional.empty();
  }

  /**
   * Returns empty unless another engine has changed rows, and nothing else, in a way that Ladle can
   * read.
   */
  default Optional<ForeignChange> foreignChange() throws IOException {
    return Optional.empty();
  }

  /**
   * Takes over the periods that were stored here in another table format, and says whether there
   * were any. The caller holds the {@link #lock}.
   */
  default boolean adopt(Reporter reporter) throws IOException {
    return false;
  }

  /**
   * Returns this table with a catalog that is told where a period's files lie while a commit moves
   * them.
   */
  default Table shownThrough(Consumer<Partition> catalog) {
    return this;
  }
}
