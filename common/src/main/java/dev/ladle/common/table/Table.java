package dev.ladle.common.table;

import dev.ladle.common.dataset.Dataset;
import dev.ladle.common.dataset.ForeignText;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Lock;
import java.io.IOException;
import java.time.LocalDate;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/** A stored table with a partition for each day: a source table's snapshots, or its increments. */
public interface Table {
  Location location();

  /** Returns this table with a day that a catalog has registered at another location. */
  Table including(DayPartition elsewhere);

  /** Returns every day that has a place, including those that a failed job left unfinished. */
  NavigableMap<LocalDate, DayPartition> days() throws IOException;

  /** Returns the place that a day has, or would have. */
  DayPartition day(DayLayout layout, LocalDate day);

  /** True if the day holds a finished partition, whoever wrote it. */
  boolean isFinished(DayPartition day) throws IOException;

  /** Returns empty unless Ladle wrote the day. */
  Optional<Partition> read(DayPartition day) throws IOException;

  /** Opens a day that another tool wrote. */
  Dataset openForeign(DayPartition day, ForeignText description) throws IOException;

  /**
   * Keeps other writers out until the lock is closed, and first recovers from any crash.
   *
   * @throws LadleException if another run holds the table
   */
  Lock lock(Reporter reporter) throws IOException;

  /** Starts to write a day. The caller holds the {@link #lock}. */
  PendingWrite begin(DayPartition day, Reporter reporter) throws IOException;

  /** Removes a day in one step. The caller holds the {@link #lock}. */
  void expire(DayPartition day, Reporter reporter) throws IOException;

  /** Returns a hidden directory that outlives a run, so that a killed full load can resume. */
  Location loadDirectory();

  default NavigableMap<LocalDate, DayPartition> finishedDays() throws IOException {
    NavigableMap<LocalDate, DayPartition> finished = new TreeMap<>();
    for (DayPartition day : days().values()) {
      if (isFinished(day)) {
        finished.put(day.day(), day);
      }
    }
    return finished;
  }

  /** Returns the latest finished day. */
  default Optional<DayPartition> latest() throws IOException {
    for (DayPartition day : days().descendingMap().values()) {
      if (isFinished(day)) {
        return Optional.of(day);
      }
    }
    return Optional.empty();
  }
}
