package dev.ladle.tables.iceberg;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Lock;
import dev.ladle.tables.Remains;
import dev.ladle.tables.directory.IcebergDirectory;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.FileIO;

/**
 * Removes the files that a run wrote and no snapshot has. Finding them reads every manifest, so a
 * marker says when there can be any.
 */
final class OrphanFiles {
  /** Starts the name of every data file and manifest that Ladle writes. It deletes no other. */
  static final String OWN = "ladle-";

  private static final String MARKER = ".ladle-unswept";

  private final Location root;
  private final Lock lock;
  private final List<Location> earlierMarkers;
  private final Location marker;
  private List<String> others = List.of();

  private OrphanFiles(Location table, Location root, Lock lock) throws IOException {
    this.root = root;
    this.lock = lock;
    this.earlierMarkers = lock.list(table, MARKER);
    this.marker = table.child(MARKER + "-" + UUID.randomUUID());
  }

  /** Is called before a file is written that a crash could leave behind. */
  static OrphanFiles expect(Versions state, Lock lock) throws IOException {
    OrphanFiles orphans = new OrphanFiles(state.table(), state.root(), lock);
    orphans.marker.writeText("");
    return orphans;
  }

  /** Is called before a commit that lets go of these files, which may be another engine's. */
  void expectUnused(Set<String> addresses) throws IOException {
    others = addresses.stream().filter(address -> !isOwn(nameOf(address))).toList();
    marker.writeText(others.stream().map(address -> address + "\n").collect(joining()));
  }

  /**
   * Is called after a commit that moved the head. No earlier commit whose outcome was unknown can
   * land after that, so its files can go.
   */
  void sweep(Committer committer) throws IOException {
    if (!earlierMarkers.isEmpty() || committer.hasLostRace()) {
      sweepAll(committer);
    } else {
      settle();
    }
  }

  void sweepAll(Committer committer) throws IOException {
    List<Location> candidates = new ArrayList<>();
    for (Location directory : directories(root)) {
      directory.child(OWN).abortUploads(lock);
      lock.list(directory, "").stream().filter(file -> isOwn(file.name())).forEach(candidates::add);
    }
    List<String> named = new ArrayList<>(others);
    for (Location earlier : earlierMarkers) {
      // A line that a crash cut short could name a directory.
      named.addAll(
          earlier.readTextIfPresent().orElse("").replaceFirst("[^\n]*\\z", "").lines().toList());
    }
    for (String address : named) {
      candidates.add(root.at(address));
    }
    // The table is read after the listing, so it accounts for every listed file that is in use.
    Versions now = committer.reload().orElseThrow();
    Set<String> used = names(reachable(now, now.metadata().snapshots()));
    for (Location file : candidates) {
      if (!used.contains(file.name())) {
        file.delete();
      }
    }
    for (Location earlier : earlierMarkers) {
      earlier.delete();
    }
    settle();
  }

  private static List<Location> directories(Location root) {
    return List.of(root.child("data"), root.child(IcebergDirectory.METADATA));
  }

  /** Returns the data files and manifests that are not among the {@code used}. */
  static Remains unlisted(Location table, Location root, Set<String> used) throws IOException {
    Remains found = new Remains(new ArrayList<>(), new ArrayList<>());
    Set<String> names = names(used);
    Deque<Location> left = new ArrayDeque<>(directories(root));
    for (Location directory = left.poll(); directory != null; directory = left.poll()) {
      for (Location.Entry entry : directory.listIfPresent()) {
        if (entry.directory()) {
          left.add(directory.child(entry.name()));
        } else if (!names.contains(entry.name())
            && entry.bytes() > 0
            && !entry
                .name()
                .matches(
                    ".*\\.metadata\\.json.*|.*\\.crc|version-hint\\.text|"
                        + IcebergDirectory.POINTER)) {
          (isOwn(entry.name()) ? found.own() : found.foreign())
              .add(directory.child(entry.name()).toString());
        }
      }
    }
    for (Location.Entry entry : used.isEmpty() ? List.<Location.Entry>of() : table.list()) {
      if (entry.name().startsWith(MARKER)) {
        found.own().add(table.child(entry.name()).toString());
      }
    }
    return found;
  }

  /** Is called when this run has removed all that it left. */
  void settle() throws IOException {
    marker.delete();
  }

  static boolean isOwn(String name) {
    return name.matches(
        "(\\d+-)?"
            + OWN
            + ".*\\.(parquet|avro|json)|\\.v\\d+(\\.gz)?\\.metadata\\.json\\.[\\da-f-]{36}");
  }

  /** Returns the addresses of the files that these snapshots need, and of the table's metadata. */
  static Set<String> reachable(Versions state, List<Snapshot> snapshots) throws IOException {
    TableMetadata metadata = state.metadata();
    FileIO files = new LocationFiles(state.root());
    Set<String> used = new HashSet<>(Set.of(String.valueOf(metadata.metadataFileLocation())));
    metadata.previousFiles().forEach(entry -> used.add(entry.file()));
    metadata.statisticsFiles().forEach(file -> used.add(file.path()));
    metadata.partitionStatisticsFiles().forEach(file -> used.add(file.path()));
    for (Snapshot snapshot : snapshots) {
      used.add(snapshot.manifestListLocation());
      boolean unseen = false;
      for (ManifestFile manifest : snapshot.allManifests(files)) {
        unseen |= used.add(manifest.path());
      }
      if (unseen) {
        SnapshotFiles.read(snapshot, metadata, files).addresses().forEach(used::add);
      }
    }
    return used;
  }

  private static Set<String> names(Set<String> addresses) {
    return addresses.stream().map(OrphanFiles::nameOf).collect(toSet());
  }

  static String nameOf(String address) {
    return address.substring(address.lastIndexOf('/') + 1);
  }
}
