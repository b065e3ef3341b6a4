package dev.ladle.tables.iceberg;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Words;
import dev.ladle.common.storage.Location;
import dev.ladle.formats.dataset.DataFile;
import dev.ladle.formats.dataset.SharedFile;
import dev.ladle.tables.Partition;
import dev.ladle.tables.PeriodLayout;
import dev.ladle.tables.directory.ManifestJson;
import dev.ladle.tables.manifest.Manifest;
import dev.ladle.tables.manifest.Provenance;
import dev.ladle.tables.manifest.SyncMode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.types.Types;

/** Ladle's periods in one state of an Iceberg table: the tags whose snapshots hold a manifest. */
final class Versions {
  /** The summary field that holds the manifest, without its list of files. */
  static final String MANIFEST = "ladle.manifest";

  /**
   * The tag of the last snapshot that Ladle made current. It keeps that snapshot's files from
   * expiry.
   */
  static final String HEAD = "ladle-head";

  private final Location table;
  private final Location root;
  private final TableMetadata metadata;
  private final NavigableMap<SyncPeriod, Snapshot> tagged = new TreeMap<>();
  private final Map<Long, SnapshotFiles> files = new HashMap<>();

  private final Map<Long, SnapshotFiles> withStatistics = new HashMap<>();

  /**
   * @param table the copy's directory, which has its lock and its working files
   * @param root where its data and metadata lie, which is the same unless a catalog has chosen
   */
  Versions(Location table, Location root, TableMetadata metadata) {
    this.table = table;
    this.root = root;
    this.metadata = metadata;
    metadata
        .refs()
        .forEach(
            (name, ref) -> {
              Snapshot snapshot = metadata.snapshot(ref.snapshotId());
              if (ref.isTag() && name.equals(snapshot.summary().get("ladle.period"))) {
                tagged.put(SyncPeriod.parse(name), snapshot);
              }
            });
  }

  /** Returns the name by which messages and commands know a period. Nothing lies there. */
  static Location path(Location table, SyncPeriod period) {
    return table.parent().child(table.name() + "@" + period);
  }

  TableMetadata metadata() {
    return metadata;
  }

  Location table() {
    return table;
  }

  Location root() {
    return root;
  }

  /** Returns a file that the metadata names. */
  Location at(String address) throws IOException {
    return root.at(address);
  }

  Location dataDirectory() throws IOException {
    return at(metadata.location()).child("data");
  }

  NavigableMap<SyncPeriod, Snapshot> tagged() {
    return tagged;
  }

  /** If its tag was dropped, the tagged snapshot that was committed last stands in. */
  Optional<Snapshot> head() {
    return Optional.ofNullable(metadata.ref(HEAD))
        .map(ref -> metadata.snapshot(ref.snapshotId()))
        .or(() -> tagged.values().stream().max(Comparator.comparingLong(Snapshot::sequenceNumber)));
  }

  Manifest manifest(SyncPeriod period) {
    return ManifestJson.parse(
        requireNonNull(tagged.get(period)).summary().getOrDefault(MANIFEST, ""),
        path(table, period));
  }

  /**
   * Returns those of all of Ladle's snapshots, but for what only another engine's branch or tag
   * keeps.
   */
  NavigableMap<SyncPeriod, List<Manifest>> manifests() {
    Set<Long> pinned =
        foreignRefs().values().stream().map(SnapshotRef::snapshotId).collect(toSet());
    NavigableMap<SyncPeriod, List<Manifest>> manifests = new TreeMap<>();
    for (Snapshot snapshot : metadata.snapshots()) {
      String text = snapshot.summary().get(MANIFEST);
      if (text != null
          && (!pinned.contains(snapshot.snapshotId()) || tagged.containsValue(snapshot))) {
        SyncPeriod period =
            SyncPeriod.parse(requireNonNull(snapshot.summary().get("ladle.period")));
        manifests
            .computeIfAbsent(period, absent -> new ArrayList<>())
            .add(ManifestJson.parse(text, path(table, period)));
      }
    }
    return manifests;
  }

  /** Returns the branches and tags that are not Ladle's. */
  Map<String, SnapshotRef> foreignRefs() {
    Map<String, SnapshotRef> refs = new TreeMap<>(metadata.refs());
    refs.keySet().removeAll(Set.of(HEAD, SnapshotRef.MAIN_BRANCH));
    tagged.keySet().forEach(period -> refs.remove(period.toString()));
    return refs;
  }

  static PeriodLayout layout(Manifest manifest) {
    Provenance.Day day = manifest.provenance().day();
    return day == null
        ? PeriodLayout.DEFAULT
        : new PeriodLayout(
            day.partitionColumn(), day.dtFormat(), day.hour() == null ? null : PeriodLayout.HOUR);
  }

  /** Returns the values of a period's partition, which only a log has. */
  static List<String> partitionValues(Manifest manifest, SyncPeriod period) {
    return manifest.provenance().mode() == SyncMode.APPEND
        ? layout(manifest).values(period)
        : List.of();
  }

  SnapshotFiles files(Snapshot snapshot) throws IOException {
    SnapshotFiles found = files.get(snapshot.snapshotId());
    if (found == null) {
      found = SnapshotFiles.read(snapshot, metadata, new LocationFiles(root));
      files.put(snapshot.snapshotId(), found);
    }
    return found;
  }

  boolean isHead(SyncPeriod period) {
    return head().filter(head -> head.equals(tagged.get(period))).isPresent();
  }

  /** Returns the snapshot that has a period's partition of a log as Ladle wrote it. */
  private Snapshot holderOf(SyncPeriod period, List<String> values) throws IOException {
    // The head holds each period as it was last written, so one reading serves all that nobody has
    // compacted.
    Snapshot head = head().orElseThrow();
    return files(head).inPartition(values).data().stream().allMatch(FileImporter::isOwnSorted)
        ? head
        : requireNonNull(tagged.get(period));
  }

  /** Returns a log's files for a period, with the bounds of their columns. */
  SnapshotFiles partition(SyncPeriod period) throws IOException {
    List<String> values = partitionValues(manifest(period), period);
    Snapshot holder = holderOf(period, values);
    SnapshotFiles all = withStatistics.get(holder.snapshotId());
    if (all == null) {
      all =
          SnapshotFiles.read(
              holder, metadata, new LocationFiles(root), org.apache.iceberg.DataFile::copy);
      withStatistics.put(holder.snapshotId(), all);
    }
    return all.inPartition(values);
  }

  long liveRows(Snapshot snapshot) throws IOException {
    return list(snapshot, files(snapshot), new Schema(List.of()), List.of()).stream()
        .mapToLong(DataFile::rows)
        .sum();
  }

  /** Returns a period's manifest with the files of another engine's later snapshot. */
  Partition read(SyncPeriod period, Snapshot snapshot) throws IOException {
    Manifest manifest = manifest(period);
    Schema columns = IcebergSchemas.stored(manifest);
    Types.StructType fields =
        requireNonNull(metadata.schemasById().get(requireNonNull(tagged.get(period)).schemaId()))
            .asStruct();
    // A log's files are read as their own period wrote them, under names that its table may have
    // lost.
    List<Integer> ids =
        metadata.spec(0).isPartitioned()
            ? List.of()
            : columns.names().stream().map(name -> fields.field(name).fieldId()).toList();
    return new Partition(
        path(table, period),
        manifest.withFiles(
            list(
                snapshot,
                files(snapshot).inPartition(partitionValues(manifest, period)),
                columns,
                ids)));
  }

  private List<DataFile> list(
      Snapshot snapshot, SnapshotFiles found, Schema columns, List<Integer> ids)
      throws IOException {
    List<DataFile> listed = new ArrayList<>();
    Function<org.apache.iceberg.DataFile, List<DeleteFile>> deletesOf = found.deletesOfEach();
    for (org.apache.iceberg.DataFile file : found.data()) {
      DeleteFile own = null;
      List<Location> others = new ArrayList<>();
      for (DeleteFile deletes : deletesOf.apply(file)) {
        if (own == null && OrphanFiles.isOwn(OrphanFiles.nameOf(deletes.location()))) {
          own = deletes;
        } else {
          others.add(at(deletes.location()));
        }
      }
      Location location = at(file.location());
      SharedFile shared =
          new SharedFile(
              location,
              file.location(),
              snapshot.snapshotId(),
              columns,
              file.recordCount(),
              own == null ? null : at(own.location()),
              others,
              ids,
              FileImporter.isOwnSorted(file));
      long deleted =
          !others.isEmpty() ? shared.deleted().cardinality() : own == null ? 0 : own.recordCount();
      listed.add(
          new DataFile(
              location.name(), file.fileSizeInBytes(), file.recordCount() - deleted, shared));
    }
    listed.sort(Comparator.comparing(DataFile::name));
    return listed;
  }

  Partition read(SyncPeriod period) throws IOException {
    List<String> values = partitionValues(manifest(period), period);
    Snapshot own = requireNonNull(tagged.get(period));
    Manifest whole = read(period, values.isEmpty() ? own : holderOf(period, values)).manifest();
    if (!Long.toString(whole.rows()).equals(own.summary().get("ladle.rows"))) {
      throw new LadleException(
          "%s has %s, and was committed with %s. Restore the table's metadata.",
          path(table, period), Words.count(whole.rows(), "row"), own.summary().get("ladle.rows"));
    }
    return new Partition(path(table, period), whole);
  }

  /**
   * A log's rows outlive their tag, and a period that Ladle does not know would be read twice or
   * replaced.
   */
  void checkLogIsTagged() throws IOException {
    Snapshot head = head().orElse(null);
    if (head == null || metadata.spec(0).isUnpartitioned()) {
      return;
    }
    for (org.apache.iceberg.DataFile file : files(head).data()) {
      List<String> values =
          IntStream.range(0, file.partition().size())
              .mapToObj(i -> String.valueOf(file.partition().get(i, Object.class)))
              .toList();
      SyncPeriod period =
          PeriodLayout.parse(
                  List.of("dt", PeriodLayout.HOUR).subList(0, values.size()), values, table)
              .orElseThrow()
              .period();
      if (!tagged.containsKey(period)) {
        throw new LadleException(
            "The append table %s has rows of %s, whose tag was dropped. %s",
            table,
            period,
            metadata.snapshots().stream()
                .filter(
                    snapshot -> period.toString().equals(snapshot.summary().get("ladle.period")))
                .max(Comparator.comparingLong(Snapshot::sequenceNumber))
                .map(
                    snapshot -> "Create that tag again, on snapshot " + snapshot.snapshotId() + ".")
                .orElse("Its snapshot has expired too, so start a new table."));
      }
    }
  }
}
