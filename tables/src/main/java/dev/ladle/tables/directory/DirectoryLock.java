package dev.ladle.tables.directory;

import dev.ladle.common.run.LadleException;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Lock;
import dev.ladle.common.storage.Storage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** A lock on one name in a directory, which is created for it and removed again if left empty. */
public final class DirectoryLock implements Lock {
  private final Lock lock;
  private final List<Location> created;

  private DirectoryLock(Lock lock, List<Location> created) {
    this.lock = lock;
    this.created = created;
  }

  public static DirectoryLock take(Location lockFile) {
    List<Location> created = new ArrayList<>();
    Location directory = lockFile.parent();
    boolean taken = false;
    try {
      for (Location above = directory;
          directory.renamesAtomically() && !above.exists();
          above = above.parent()) {
        created.add(above);
      }
      directory.makeDirectories();
      DirectoryLock lock = new DirectoryLock(lockFile.lock(), created);
      taken = true;
      return lock;
    } catch (IOException e) {
      throw new LadleException(
          e,
          "Cannot write to %s: %s. Check the path, that this user may write there, and that space"
              + " and quota are left.",
          directory,
          Storage.reason(e));
    } finally {
      if (!taken) {
        removeIfEmpty(created);
      }
    }
  }

  @Override
  public void checkHeld() throws IOException {
    lock.checkHeld();
  }

  private static void removeIfEmpty(List<Location> directories) {
    try {
      for (Location directory : directories) {
        directory.deleteEmpty();
      }
    } catch (IOException inUse) {
      // The directory holds what this run published, or another run's work.
    }
  }

  @Override
  public void close() throws IOException {
    lock.close();
    removeIfEmpty(created);
  }
}
