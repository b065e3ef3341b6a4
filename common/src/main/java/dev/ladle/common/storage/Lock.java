package dev.ladle.common.storage;

import java.io.Closeable;
import java.io.IOException;
import java.util.List;

/** An exclusive lock that the death of its holder frees. */
public interface Lock extends Closeable {
  /** Fails if another run has taken the lock over, as it may from a long-paused holder. */
  void checkHeld() throws IOException;

  /**
   * Returns the entries whose names start so, as they were while this lock was held. A run may
   * sleep past its lease at any moment. What it listed before then is not the next holder's, so it
   * can still delete those whose names are never used again.
   */
  default List<Location> list(Location directory, String prefix) throws IOException {
    List<Location> found =
        directory.listIfPresent().stream()
            .map(Location.Entry::name)
            .filter(name -> name.startsWith(prefix))
            .map(directory::child)
            .toList();
    if (!found.isEmpty()) {
      checkHeld();
    }
    return found;
  }
}
