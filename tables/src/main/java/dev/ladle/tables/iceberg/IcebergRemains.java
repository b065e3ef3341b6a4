package dev.ladle.tables.iceberg;

import static java.util.stream.Collectors.toSet;

import dev.ladle.common.run.LadleException;
import dev.ladle.common.storage.Location;
import dev.ladle.tables.Remains;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.FileIO;

/** Finds where an Iceberg table may hold rows, or their bounds, that none of its periods shows. */
final class IcebergRemains {
  private IcebergRemains() {}

  static Remains of(Location table, Versions versions) throws IOException {
    TableMetadata metadata = versions.metadata();
    if (!metadata.propertyAsBoolean(TableProperties.GC_ENABLED, true)) {
      throw new LadleException(
          "The Iceberg table at %s sets gc.enabled to false, which forbids removing its files."
              + " Unset it.",
          table);
    }
    Remains files =
        OrphanFiles.unlisted(
            table, versions.root(), OrphanFiles.reachable(versions, metadata.snapshots()));
    List<String> own = new ArrayList<>(files.own());
    List<String> foreign = new ArrayList<>(files.foreign());
    Set<Long> tagged =
        versions.tagged().values().stream().map(Snapshot::snapshotId).collect(toSet());
    Set<Long> pinned = new HashSet<>();
    versions
        .foreignRefs()
        .forEach(
            (name, ref) -> {
              pinned.add(ref.snapshotId());
              foreign.add(
                  (ref.isTag() ? "the tag " : "the branch ")
                      + name
                      + " of "
                      + table
                      + ", which keeps its files");
            });
    for (Snapshot snapshot : metadata.snapshots()) {
      if (tagged.contains(snapshot.snapshotId())
          ? describesFormerFiles(snapshot, tagged, metadata, new LocationFiles(versions.root()))
          : !pinned.contains(snapshot.snapshotId())
              || snapshot.equals(metadata.currentSnapshot())) {
        own.add("snapshot " + snapshot.snapshotId() + " of " + table);
      }
    }
    DroppedColumns.find(versions).values().stream()
        .flatMap(List::stream)
        .forEach(file -> own.add("a dropped column in " + file.in(table)));
    return new Remains(own, foreign);
  }

  /** A manifest keeps the bounds of a file that its snapshot removed, after that file is gone. */
  private static boolean describesFormerFiles(
      Snapshot snapshot, Set<Long> tagged, TableMetadata metadata, FileIO files) {
    return snapshot.dataManifests(files).stream()
        .filter(ManifestFile::hasDeletedFiles)
        .map(manifest -> metadata.snapshot(manifest.snapshotId()))
        .anyMatch(
            remover ->
                remover == null
                    || !tagged.contains(remover.parentId())
                    || metadata.spec(0).isPartitioned());
  }
}
