package dev.ladle.common.table.iceberg;

import static java.util.stream.Collectors.toSet;

import dev.ladle.common.storage.Location;
import dev.ladle.common.table.directory.IcebergDirectory;
import java.io.IOException;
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
final class Leftovers {
  /** Starts the name of every data file and manifest that Ladle writes. It deletes no other. */
  static final String OWN = "ladle-";

  private final Location table;
  private final Location marker;
  private boolean earlier;

  Leftovers(Location table) {
    this.table = table;
    this.marker = table.child(".ladle-unswept");
  }

  /** Is called before a file is written that a crash could leave behind. */
  void expect() throws IOException {
    earlier = !marker.createIfAbsent(UUID.randomUUID().toString());
  }

  /**
   * Is called after a commit that moved the head. No earlier commit whose outcome was unknown can
   * land after that, so its files can go.
   */
  void sweep(TableMetadata metadata, boolean leftOwn) throws IOException {
    if (earlier || leftOwn) {
      Set<String> used = used(metadata);
      Location root = table.at(metadata.location());
      for (Location directory :
          List.of(root.child("data"), root.child(IcebergDirectory.METADATA))) {
        directory.child(OWN).abortUploads();
        for (Location.Entry entry :
            directory.exists() ? directory.list() : List.<Location.Entry>of()) {
          if (isOwn(entry.name()) && !used.contains(entry.name())) {
            directory.child(entry.name()).delete();
          }
        }
      }
    }
    marker.delete();
  }

  /** Is called when this run has removed all that it left. */
  void settle() throws IOException {
    if (!earlier) {
      marker.delete();
    }
  }

  private static boolean isOwn(String name) {
    return name.matches(
        "(\\d+-)?" + OWN + ".*\\.(parquet|avro|json)|\\.v\\d+\\.metadata\\.json\\.[\\da-f-]{36}");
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
