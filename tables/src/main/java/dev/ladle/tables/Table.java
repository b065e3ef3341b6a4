package dev.ladle.tables;

import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Lock;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.FileLayout;
import dev.ladle.formats.dataset.ForeignText;
import dev.ladle.tables.manifest.SyncMode;
import java.io.IOException;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * A stored table with a partition for each day or hour: a source table's snapshots, or its
 * increments.
 */
public interface Table {
  /** Opens the table that lies in a directory. */
  interface Opener {
    Table open(Location directory) throws IOException;
  }

  Location location();

  /** Returns this table with a day that a catalog has registered at another location. */
  Table including(PeriodPartition elsewhere);

  /** Returns every day that has a place, including those that a failed job left unfinished. */
  NavigableMap<SyncPeriod, PeriodPartition> periods() throws IOException;

  /** Returns the place that a day has, or would have. */
  PeriodPartition place(PeriodLayout layout, SyncPeriod period);

  /** True if the day holds a finished partition, whoever wrote it. */
  boolean isFinished(PeriodPartition day) throws IOException;

  /** Returns empty unless Ladle wrote the day. */
  Optional<Partition> read(PeriodPartition day) throws IOException;

  /** Opens a day that another tool wrote. */
  Dataset openForeign(PeriodPartition day, ForeignText description) throws IOException;

  /**
   * Keeps other writers out until the lock is closed, and first recovers from any crash.
   *
   * @throws LadleException if another run holds the table
   */
  Lock lock(Reporter reporter) throws IOException;

  /** Starts to write a day. The caller holds the {@link #lock}. */
  PendingWrite begin(PeriodPartition day, Reporter reporter) throws IOException;

  /** Removes a day in one step, unless the table's {@code lock} has been lost. */
  void expire(PeriodPartition day, Lock lock, Reporter reporter) throws IOException;

  /** Returns a hidden directory that outlives a run, so that a killed full load can resume. */
  Location loadDirectory();

  /**
   * Returns a small file that belongs to a period and is no part of its data. Its directory may not
   * exist yet.
   */
  default Location note(PeriodPartition day, String name) {
    return day.location().child(name);
  }

  /**
   * Returns this table with a catalog that is told where a period's files lie while they are being
   * moved.
   */
  default Table shownThrough(Consumer<Partition> catalog) {
    return this;
  }

  /** True if a period can keep files of an earlier one. They are then all in the default format. */
  default boolean sharesFiles() {
    return false;
  }

  /** Fails if it could not hold periods like these. */
  default void checkAccepts(FileLayout files, PeriodLayout layout, SyncMode mode)
      throws IOException {}

  /** False for a period in another table format, which it only reads. */
  default boolean owns(PeriodPartition day) {
    return true;
  }

  /**
   * Fails if another engine has changed the table since Ladle's last commit.
   *
   * @param mayDiscard whether the next commit may undo that change instead
   */
  default void checkUntouched(boolean mayDiscard, Reporter reporter) throws IOException {}

  /**
   * Takes over the periods that were stored here in another table format, and says whether there
   * were any. The caller holds the {@link #lock}.
   */
  default boolean adopt(Reporter reporter) throws IOException {
    return false;
  }

  default NavigableMap<SyncPeriod, PeriodPartition> finishedPeriods() throws IOException {
    NavigableMap<SyncPeriod, PeriodPartition> finished = new TreeMap<>();
    for (PeriodPartition day : periods().values()) {
      if (isFinished(day)) {
        finished.put(day.period(), day);
      }
    }
    return finished;
  }

  /** Returns the latest finished day. */
  default Optional<PeriodPartition> latest() throws IOException {
    for (PeriodPartition day : periods().descendingMap().values()) {
      if (isFinished(day)) {
        return Optional.of(day);
      }
    }
    return Optional.empty();
  }

  /** True if {@code sync} keeps it in the append mode. */
  default boolean isAppended() throws IOException {
    PeriodPartition latest = latest().orElse(null);
    return latest != null
        && read(latest)
            .filter(partition -> partition.provenance().mode() == SyncMode.APPEND)
            .isPresent();
  }
}
