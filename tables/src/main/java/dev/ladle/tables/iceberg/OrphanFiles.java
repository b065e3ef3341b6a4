package dev.ladle.tables.iceberg;

import static java.util.stream.Collectors.toSet;

import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Lock;
import dev.ladle.tables.directory.IcebergDirectory;
import java.io.IOException;
import java.util.ArrayList;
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

  private final Location table;
  private final Lock lock;
  private final List<Location> earlierMarkers;
  private final Location marker;

  private OrphanFiles(Location table, Lock lock) throws IOException {
    this.table = table;
    this.lock = lock;
    this.earlierMarkers = lock.list(table, MARKER);
    this.marker = table.child(MARKER + "-" + UUID.randomUUID());
  }

  /** Is called before a file is written that a crash could leave behind. */
  static OrphanFiles expect(Location table, Lock lock) throws IOException {
    OrphanFiles orphans = new OrphanFiles(table, lock);
    orphans.marker.writeText("");
    return orphans;
  }

  /**
   * Is called after a commit that moved the head. No earlier commit whose outcome was unknown can
   * land after that, so its files can go.
   */
  void sweep(Committer committer) throws IOException {
    if (!earlierMarkers.isEmpty() || committer.hasLostRace()) {
      List<Location> candidates = new ArrayList<>();
      for (Location directory :
          List.of(table.child("data"), table.child(IcebergDirectory.METADATA))) {
        directory.child(OWN).abortUploads(lock);
        candidates.addAll(lock.list(directory, ""));
      }
      // The table is read after the listing, so it accounts for every listed file that is in use.
      Set<String> used = used(committer.reload().orElseThrow().metadata());
      for (Location file : candidates) {
        if (isOwn(file.name()) && !used.contains(file.name())) {
          file.delete();
        }
      }
      for (Location earlier : earlierMarkers) {
        earlier.delete();
      }
    }
    settle();
  }

  /** Is called when this run has removed all that it left. */
  void settle() throws IOException {
    marker.delete();
  }

  private static boolean isOwn(String name) {
    return name.matches(
        "(\\d+-)?"
            + OWN
            + ".*\\.(parquet|avro|json)|\\.v\\d+(\\.gz)?\\.metadata\\.json\\.[\\da-f-]{36}");
  }

  private Set<String> used(TableMetadata metadata) throws IOException {
    FileIO files = new LocationFiles(table);
    Set<String> used = new HashSet<>(Set.of(String.valueOf(metadata.metadataFileLocation())));
    metadata.previousFiles().forEach(entry -> used.add(entry.file()));
    for (Snapshot snapshot : metadata.snapshots()) {
      used.add(snapshot.manifestListLocation());
      boolean unseen = false;
      for (ManifestFile manifest : snapshot.allManifests(files)) {
        unseen |= used.add(manifest.path());
      }
      if (unseen) {
        SnapshotFiles.read(snapshot, metadata, files).addresses().forEach(used::add);
      }
    }
    return used.stream()
        .map(address -> address.substring(address.lastIndexOf('/') + 1))
        .collect(toSet());
  }
}
