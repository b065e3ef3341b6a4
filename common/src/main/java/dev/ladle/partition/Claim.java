package dev.ladle.partition;

import dev.ladle.run.LadleException;
import dev.ladle.storage.Location;
import dev.ladle.storage.Lock;
import dev.ladle.storage.Storage;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** A lock on one name in a directory, which is created for it and removed again if left empty. */
public final class Claim implements Closeable {
  private final Lock lock;
  private final List<Location> created;

  private Claim(Lock lock, List<Location> created) {
    this.lock = lock;
    this.created = created;
  }

  public static Claim take(Location lockFile) {
    List<Location> created = new ArrayList<>();
    Location directory = lockFile.parent();
    boolean taken = false;
    try {
      for (Location above = directory; !above.exists(); above = above.parent()) {
        created.add(above);
      }
      directory.makeDirectories();
      Claim claim = new Claim(lockFile.lock(), created);
      taken = true;
      return claim;
    } catch (IOException e) {
      throw new LadleException(
          "Cannot write to "
              + directory
              + ": "
              + Storage.reason(e)
              + ". Check the path, that this user may write there, and that space and quota are"
              + " left.",
          e);
    } finally {
      if (!taken) {
        removeIfEmpty(created);
      }
    }
  }

  public void checkHeld() throws IOException {
    lock.checkHeld();
  }

  private static void removeIfEmpty(List<Location> directories) {
    try {
      for (Location directory : directories) {
        directory.deleteEmpty();
      }
    } catch (IOException inUse) {
      // It holds what we published, or another run's work.
    }
  }

  @Override
  public void close() throws IOException {
    lock.close();
    removeIfEmpty(created);
  }
}
