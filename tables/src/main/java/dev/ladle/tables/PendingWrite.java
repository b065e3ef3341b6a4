package dev.ladle.tables;

import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.RunContext;
import dev.ladle.common.storage.Location;
import dev.ladle.formats.dataset.Workspace;
import dev.ladle.tables.manifest.Manifest;
import java.io.Closeable;
import java.io.IOException;
import java.util.Optional;

/**
 * A partition being written. Readers see nothing of it before the commit, and closing it without
 * one leaves the target as it was.
 */
public interface PendingWrite extends Workspace, Closeable {
  /** Returns where the partition will be. */
  Location target();

  /** Returns the partition that the commit will replace, if Ladle wrote one there. */
  Optional<Partition> previous() throws IOException;

  /**
   * Publishes the manifest's files. After a failure at any step, the next writer finds either the
   * old partition or the new one, whole.
   *
   * @throws LadleException if the files differ from the manifest, or another run took the lock
   */
  Partition commit(Manifest manifest) throws IOException;

  /** The same, for a table that keeps comments or has tasks to run as it commits. */
  default Partition commit(Manifest manifest, Comments comments, RunContext context)
      throws IOException {
    return commit(manifest);
  }
}
