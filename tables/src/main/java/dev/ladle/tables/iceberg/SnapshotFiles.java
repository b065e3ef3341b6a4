package dev.ladle.tables.iceberg;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.util.ContentFileUtil;

/** The files that one snapshot's manifests list. */
record SnapshotFiles(List<DataFile> data, List<DeleteFile> deletes) {
  static final SnapshotFiles NONE = new SnapshotFiles(List.of(), List.of());

  static SnapshotFiles read(Snapshot snapshot, TableMetadata table, FileIO files)
      throws IOException {
    return read(snapshot, table, files, DataFile::copyWithoutStats);
  }

  /** {@code copy} makes what is kept of each data file's entry. */
  static SnapshotFiles read(
      Snapshot snapshot, TableMetadata table, FileIO files, UnaryOperator<DataFile> copy)
      throws IOException {
    List<DataFile> data = new ArrayList<>();
    List<DeleteFile> deletes = new ArrayList<>();
    for (ManifestFile manifest : snapshot.dataManifests(files)) {
      try (ManifestReader<DataFile> in = ManifestFiles.read(manifest, files, table.specsById())) {
        in.forEach(file -> data.add(copy.apply(file)));
      }
    }
    for (ManifestFile manifest : snapshot.deleteManifests(files)) {
      try (ManifestReader<DeleteFile> in =
          ManifestFiles.readDeleteManifest(manifest, files, table.specsById())) {
        in.forEach(deletes::add);
      }
    }
    return new SnapshotFiles(data, deletes);
  }

  /** With no values, that is all of them. Ladle writes no deletes into a partitioned table. */
  SnapshotFiles inPartition(List<String> values) {
    return values.isEmpty()
        ? this
        : new SnapshotFiles(
            data.stream()
                .filter(
                    file ->
                        IntStream.range(0, values.size())
                            .allMatch(
                                i ->
                                    values
                                        .get(i)
                                        .equals(
                                            String.valueOf(file.partition().get(i, Object.class)))))
                .toList(),
            List.of());
  }

  /** In Ladle's snapshots, a data file has at most one file of deletes, which serves no other. */
  Map<String, DeleteFile> deletesByFile() {
    return deletes.stream().collect(toMap(DeleteFile::referencedDataFile, file -> file));
  }

  /** Finds the files of deletes that may list rows of a data file, whoever wrote them. */
  Function<DataFile, List<DeleteFile>> deletesOfEach() {
    Map<Optional<String>, List<DeleteFile>> byTarget =
        deletes.stream()
            .collect(
                groupingBy(
                    gone -> Optional.ofNullable(ContentFileUtil.referencedDataFileLocation(gone))));
    return file ->
        Stream.of(Optional.of(file.location()), Optional.<String>empty())
            .flatMap(target -> byTarget.getOrDefault(target, List.of()).stream())
            .toList();
  }

  Stream<String> addresses() {
    return Stream.concat(
        data.stream().map(DataFile::location), deletes.stream().map(DeleteFile::location));
  }

  long rows() {
    return data.stream().mapToLong(DataFile::recordCount).sum()
        - deletes.stream().mapToLong(DeleteFile::recordCount).sum();
  }

  SnapshotFiles without(SnapshotFiles other) {
    Set<String> addresses = other.addresses().collect(toSet());
    return new SnapshotFiles(
        data.stream().filter(file -> !addresses.contains(file.location())).toList(),
        deletes.stream().filter(file -> !addresses.contains(file.location())).toList());
  }
}
