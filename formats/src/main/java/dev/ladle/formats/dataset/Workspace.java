package dev.ladle.formats.dataset;

import dev.ladle.common.storage.Location;
import java.io.IOException;

/** Where new data files are written. */
public interface Workspace {
  /** Returns where the new data files go. */
  Location directory() throws IOException;

  /** Returns a directory for working files, which is never published. */
  Location scratch(String name) throws IOException;

  /** True if the result may keep shared files of an earlier version. */
  default boolean sharesFiles() {
    return false;
  }
}
