package dev.ladle.tables.directory;

import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Words;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Lock;
import dev.ladle.tables.PeriodPartition;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import org.apache.commons.io.IOUtils;

/**
 * The {@code dt=} directories that a copy had before it became an Iceberg table. Other engines
 * delete every visible file below such a table that it does not list.
 */
public final class FormerDirectories {
  private FormerDirectories() {}

  /** Returns the hidden directory that keeps them. */
  public static Location of(Location table) {
    return table.child("_directories");
  }

  /** A repeat finishes what a crash has left. */
  public static void hide(Location table, Lock lock, Reporter reporter) throws IOException {
    List<PeriodPartition> days = new DirectoryTable(table).dayDirectories();
    for (PeriodPartition day : days) {
      Location target = of(table).child(day.location().name());
      lock.checkHeld();
      of(table).makeDirectories();
      if (table.renamesAtomically() && !target.exists()) {
        day.location().renameTo(target);
      } else {
        copy(day.location(), target);
        lock.checkHeld();
        day.location().delete();
      }
    }
    if (!days.isEmpty()) {
      reporter.notice(
          "Moved the directories of %s to %s, where Iceberg's remove_orphan_files leaves them"
              + " alone. Delete them once nothing reads them.",
          Words.count(days.size(), "day"), of(table));
    }
  }

  private static void copy(Location from, Location to) throws IOException {
    to.makeDirectories();
    for (Location.Entry entry : from.list()) {
      Location file = from.child(entry.name());
      Location copy = to.child(entry.name());
      if (entry.directory()) {
        copy(file, copy);
      } else if (!copy.exists()) {
        file.copyTo(copy);
      } else {
        try (InputStream one = file.read();
            InputStream other = copy.read()) {
          if (!IOUtils.contentEquals(one, other)) {
            throw new LadleException(
                "%s lies in an Iceberg table, where another engine may delete it, and differs from"
                    + " %s. Stop the job that writes it, and move it away.",
                file, copy);
          }
        }
      }
    }
  }
}
