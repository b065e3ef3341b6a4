package dev.ladle.tables.directory;

import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Lock;
import dev.ladle.tables.Partition;
import dev.ladle.tables.manifest.Manifest;
import java.io.IOException;

/** Replaces by two renames: the old partition to a hidden backup, then the new one into place. */
record RenameReplacement(Location target, Lock lock, Reporter reporter) implements Replacement {
  Location backup() {
    return Staging.hidden(target, "old");
  }

  @Override
  public Location filesIn(Location staging) {
    return staging;
  }

  @Override
  public boolean publish(Location staging, Partition files) throws IOException {
    boolean replaces = target.exists();
    lock.checkHeld();
    if (replaces) {
      target.renameTo(backup());
    }
    try {
      staging.renameTo(target);
    } catch (IOException e) {
      // A run that slept past its lease has lost its directory, and has just moved its successor's.
      if (replaces && !target.exists()) {
        backup().renameTo(target);
      }
      throw e;
    }
    return !replaces;
  }

  /** One rename removes it, so that no reader sees part of it. */
  @Override
  public void remove(Location staging) throws IOException {
    lock.checkHeld();
    target.renameTo(staging.child(".removed"));
  }

  @Override
  public void recover() throws IOException {
    if (!backup().exists()) {
      return;
    }
    boolean replaced = target.child(Manifest.FILE_NAME).exists();
    lock.checkHeld();
    if (replaced) {
      // The backup is renamed first, because a half-deleted one could later be restored.
      backup().renameTo(Staging.newName(target));
    } else {
      clearForBackup();
      backup().renameTo(target);
      reporter.notice("Restored " + target + ", which an interrupted run was replacing.");
    }
  }

  // Hive creates the directory of a missing partition, and that must not count as a replacement.
  private void clearForBackup() throws IOException {
    if (target.exists()) {
      if (!target.list().isEmpty()) {
        throw new LadleException(
            "An interrupted run left the former %s at %s, and something else has written in its"
                + " place since. Remove the one you do not want.",
            target, backup());
      }
      target.deleteEmpty();
    }
  }

  @Override
  public boolean needs(Location staging) {
    return false;
  }
}
