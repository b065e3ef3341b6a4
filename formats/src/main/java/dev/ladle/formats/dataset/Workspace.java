package dev.ladle.formats.dataset;

import dev.ladle.common.storage.Location;
import java.io.IOException;
import java.util.UUID;

/** Where new data files are written. */
public interface Workspace {
  /** Returns one for working files alone. */
  static Workspace in(Location directory) {
    return new Workspace() {
      @Override
      public Location directory() {
        return directory;
      }

      @Override
      public Location scratch(String name) throws IOException {
        directory.child(name).makeDirectories();
        return directory.child(name);
      }
    };
  }

  /** Returns where the new data files go. */
  Location directory() throws IOException;

  /** Returns a directory for working files, which is never published. */
  Location scratch(String name) throws IOException;

  /** True if the result may keep shared files of an earlier version. */
  default boolean sharesFiles() {
    return false;
  }

  /** Returns a place for a result that is itself only a working file. */
  default Workspace aside() {
    String name = UUID.randomUUID().toString();
    Workspace outer = this;
    return new Workspace() {
      @Override
      public Location directory() throws IOException {
        return outer.scratch(name);
      }

      @Override
      public Location scratch(String other) throws IOException {
        return outer.scratch(name + "-" + other);
      }
    };
  }
}
