package dev.ladle.it.simulation;

import dev.ladle.common.storage.Location;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * A file system in memory: one that renames, as HDFS does, or an object store, which has no
 * directories.
 */
public final class MemoryStore {
  static final String SCHEME = "mem";

  final boolean renames;
  final NavigableMap<String, byte[]> files = new TreeMap<>();
  final NavigableSet<String> directories = new TreeSet<>();

  /** The holder of each lock whose lease has not lapsed. */
  final Map<String, Client> leases = new HashMap<>();

  public MemoryStore(boolean renames) {
    this.renames = renames;
  }

  /** Returns the root as a client sees it to which nothing happens. */
  public Location root() {
    return root(new Client(null));
  }

  Location root(Client client) {
    return new MemoryLocation(this, client, "");
  }

  synchronized void lapse(Client client) {
    leases.values().removeIf(client::equals);
  }

  NavigableMap<String, byte[]> filesBelow(String path) {
    return files.subMap(path + "/", true, path + "0", false);
  }

  NavigableSet<String> directoriesBelow(String path) {
    return directories.subSet(path + "/", true, path + "0", false);
  }

  boolean isDirectory(String path) {
    return path.isEmpty() || (renames ? directories.contains(path) : !filesBelow(path).isEmpty());
  }
}
