package dev.ladle.tables.directory;

import dev.ladle.common.storage.Location;
import dev.ladle.tables.Partition;
import java.io.IOException;

/** Puts a finished directory in a partition's place. The caller holds that partition's lock. */
interface Replacement {
  /** Returns where the files that will be published go, within a run's hidden directory. */
  Location filesIn(Location staging);

  /**
   * Returns once the target holds the files, and says whether {@code staging} is all that is left
   * to clear up.
   */
  boolean publish(Location staging, Partition files) throws IOException;

  void remove(Location staging) throws IOException;

  /** Finishes or undoes what a crash left. */
  void recover() throws IOException;

  /** True if a run's hidden directory must not be deleted yet. */
  boolean needs(Location staging) throws IOException;
}
