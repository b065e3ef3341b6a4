package dev.ladle.tables.iceberg;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.run.RunContext;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Lock;
import dev.ladle.formats.dataset.DataFile;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.SharedFile;
import dev.ladle.tables.Comments;
import dev.ladle.tables.Partition;
import dev.ladle.tables.directory.ManifestJson;
import dev.ladle.tables.manifest.Manifest;
import dev.ladle.tables.manifest.SyncMode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** Makes a period's files one snapshot, and tags it. */
record PeriodCommit(Location table, Committer committer, SyncPeriod period, RunContext context) {
  /** Holds a snapshot that does not follow the current one, only until it is tagged. */
  private static final String SIDE_BRANCH = "ladle-draft";

  /** {@code staged} has the manifest's files. */
  Partition run(Manifest manifest, Dataset staged, Comments comments, Lock lock)
      throws IOException {
    Versions planned = committer.versions().orElse(null);
    Versions start = planned != null ? planned : committer.create(manifest);
    Snapshot parent = parent(start, manifest);
    List<String> values = Versions.partitionValues(manifest, period);
    Draft shaped = new Draft(start.metadata(), committer.files());
    org.apache.iceberg.Schema fields =
        IcebergSchemas.commented(schema(start, parent, manifest), comments);
    reshape(shaped, fields, manifest);
    OrphanFiles orphans = OrphanFiles.expect(start, lock);
    FileImporter importer =
        new FileImporter(start.dataDirectory(), period, shaped.current(), values);
    SnapshotFiles before =
        parent == null ? SnapshotFiles.NONE : start.files(parent).inPartition(values);
    Set<String> kept = new HashSet<>();
    SnapshotFiles added = importFiles(start, staged, manifest, fields, before, kept, importer);
    org.apache.iceberg.Schema schema = IcebergSchemas.identified(fields, manifest, added.data());
    lock.checkHeld();
    SnapshotFiles removed =
        new SnapshotFiles(
            before.data().stream().filter(file -> !kept.contains(file.location())).toList(),
            before.deletes().stream().filter(file -> !kept.contains(file.location())).toList());
    Set<String> unused = ConcurrentHashMap.newKeySet();
    Versions committed;
    try {
      committed =
          committer.commit(
              start,
              (draft, base) -> {
                boolean current = !values.isEmpty() || base.tagged().higherKey(period) == null;
                reshape(draft, schema, manifest);
                Onto onto = onto(base, current, parent, before, removed, added);
                long snapshot =
                    addSnapshot(
                        draft,
                        onto.parent,
                        current,
                        delta -> {
                          onto.removed.data().forEach(delta::removeRows);
                          onto.removed.deletes().forEach(delta::removeDeletes);
                          added.data().forEach(delta::addRows);
                          added.deletes().forEach(delta::addDeletes);
                          summary(period, manifest, manifest.rows()).forEach(delta::set);
                        });
                draft.tag(period.toString(), snapshot);
                if (!current) {
                  draft.change(
                      next ->
                          next.setCurrentSchema(base.metadata().currentSchemaId())
                              .setDefaultSortOrder(base.metadata().defaultSortOrderId()));
                }
                if (current
                    && !comments.table().isEmpty()
                    && !comments
                        .table()
                        .equals(base.metadata().properties().get(TableProperties.COMMENT))) {
                  draft.change(
                      next ->
                          next.setProperties(Map.of(TableProperties.COMMENT, comments.table())));
                }
                Superseded.expire(draft, unused);
              },
              context.reporter());
    } catch (Committer.NotCommittedException e) {
      for (Location file : importer.written()) {
        file.delete();
      }
      throw e;
    }
    for (String address : unused) {
      start.at(address).delete();
    }
    if (committed.head().orElseThrow().equals(committed.tagged().get(period))) {
      orphans.sweep(committer);
    } else {
      orphans.settle();
    }
    // After a long sleep, the table may have moved on so far that this commit is no part of it.
    lock.checkHeld();
    return committed.read(period);
  }

  /** The snapshot that a commit follows, and the files of it that go. */
  private record Onto(@Nullable Snapshot parent, SnapshotFiles removed) {}

  /**
   * A compaction that came during the night is kept if it left alone every file that the night
   * changes. Otherwise it is set aside, since a delete for a file that has gone would do nothing.
   */
  private Onto onto(
      Versions base,
      boolean current,
      @Nullable Snapshot parent,
      SnapshotFiles before,
      SnapshotFiles removed,
      SnapshotFiles added)
      throws IOException {
    Snapshot newer =
        current
                && parent != null
                && !parent.equals(base.metadata().currentSnapshot())
                && parent.sequenceNumber()
                    >= base.head().map(Snapshot::sequenceNumber).orElse(Long.MAX_VALUE)
            ? Maintenance.compacted(base).orElse(null)
            : null;
    if (newer != null) {
      SnapshotFiles now = base.files(newer);
      Set<String> live =
          now.data().stream().map(org.apache.iceberg.DataFile::location).collect(toSet());
      boolean untouched =
          Stream.concat(
                  removed.data().stream().map(org.apache.iceberg.DataFile::location),
                  added.deletes().stream().map(DeleteFile::referencedDataFile))
              .allMatch(live::contains);
      if (untouched && now.without(before).deletes().isEmpty()) {
        Set<String> going = removed.addresses().collect(toSet());
        return new Onto(
            newer,
            new SnapshotFiles(
                removed.data(),
                now.deletes().stream()
                    .filter(
                        file ->
                            going.contains(file.location())
                                || !live.contains(file.referencedDataFile()))
                    .toList()));
      }
    }
    if (parent != null && base.metadata().snapshot(parent.snapshotId()) == null) {
      throw expired();
    }
    return new Onto(parent, removed);
  }

  private Committer.NotCommittedException expired() {
    return new Committer.NotCommittedException(
        "Another engine compacted "
            + table
            + " during this run, and expired the snapshot that the run began with, so nothing more"
            + " was committed. Run again.");
  }

  /** Returns the snapshot whose files are kept, or else the one whose columns are. */
  private @Nullable Snapshot parent(Versions start, Manifest manifest) throws IOException {
    if (manifest.provenance().mode() == SyncMode.APPEND) {
      return Maintenance.compacted(start).or(start::head).orElse(null);
    }
    Set<Long> shared =
        manifest.files().stream()
            .map(DataFile::shared)
            .filter(Objects::nonNull)
            .map(SharedFile::version)
            .collect(toSet());
    if (shared.size() > 1) {
      throw new IllegalStateException("a period shares files with several versions");
    }
    if (!shared.isEmpty()) {
      return Optional.ofNullable(start.metadata().snapshot(shared.iterator().next()))
          .orElseThrow(this::expired);
    }
    return Optional.ofNullable(start.tagged().floorEntry(period))
        .map(Map.Entry::getValue)
        .or(start::head)
        .orElse(null);
  }

  private org.apache.iceberg.Schema schema(
      Versions start, @Nullable Snapshot parent, Manifest manifest) {
    TableMetadata metadata = start.metadata();
    org.apache.iceberg.Schema old =
        parent == null
            ? metadata.schema()
            : requireNonNull(metadata.schemasById().get(parent.schemaId()));
    // Comments that users have added are only in the current schema.
    List<NestedField> commented =
        old.columns().stream()
            .map(
                field ->
                    metadata.schema().findField(field.fieldId()) == null
                        ? field
                        : NestedField.from(field)
                            .withDoc(metadata.schema().findField(field.fieldId()).doc())
                            .build())
            .toList();

    // A commit of retention has no manifest, and keeps the names of the one before.
    Manifest was =
        start.tagged().entrySet().stream()
            .filter(
                tag -> parent != null && tag.getValue().sequenceNumber() <= parent.sequenceNumber())
            .max(Comparator.comparingLong(tag -> tag.getValue().sequenceNumber()))
            .map(tag -> start.manifest(tag.getKey()))
            .orElse(manifest);
    return IcebergSchemas.evolve(
        new org.apache.iceberg.Schema(commented),
        metadata.lastColumnId(),
        was,
        manifest,
        context.reporter());
  }

  static void reshape(Draft draft, org.apache.iceberg.Schema schema, Manifest manifest) {
    int lastId = Math.max(draft.current().lastColumnId(), schema.highestFieldId());
    draft.change(
        next ->
            next.setCurrentSchema(schema, lastId)
                .setDefaultSortOrder(IcebergSchemas.order(schema, manifest)));
  }

  /** Returns the new files, and adds the addresses of the old ones that stay to {@code kept}. */
  private SnapshotFiles importFiles(
      Versions start,
      Dataset staged,
      Manifest manifest,
      org.apache.iceberg.Schema fields,
      SnapshotFiles before,
      Set<String> kept,
      FileImporter importer)
      throws IOException {
    SnapshotFiles added = new SnapshotFiles(new ArrayList<>(), new ArrayList<>());
    Set<String> listed = before.addresses().collect(toSet());
    Map<Location, String> deletes = new HashMap<>();
    for (DeleteFile file : before.deletes()) {
      deletes.put(start.at(file.location()), file.location());
    }
    List<DataFile> copied = new ArrayList<>();
    for (DataFile file : staged.files()) {
      SharedFile shared = file.shared();
      if (shared != null
          && listed.contains(shared.address())
          && readsAlike(shared, fields, start.metadata().lastColumnId())) {
        kept.add(shared.address());
        if (!shared.foreignDeletes().isEmpty()) {
          BitSet deleted = shared.deleted();
          shared =
              deleted.isEmpty()
                  ? shared.withDeletes(null)
                  : shared.withDeleted(deleted, staged.directory().child("." + UUID.randomUUID()));
        }
        if (deletes.containsKey(shared.deletes())) {
          kept.add(deletes.get(shared.deletes()));
        } else if (shared.deletes() != null) {
          added.deletes().add(importer.deletes(shared));
        }
      } else if (file.rows() > 0) {
        copied.add(file);
      }
    }
    added
        .data()
        .addAll(
            importer.data(
                staged.only(copied),
                IcebergSchemas.stored(manifest),
                file -> !file.isUnsorted(),
                context));
    return added;
  }

  /**
   * True if Iceberg's readers, who go by these fields' ids, find in a file just what the merge did.
   */
  private static boolean readsAlike(SharedFile file, org.apache.iceberg.Schema fields, int lastId) {
    return file.fieldIds().isEmpty()
        || fields.columns().stream()
            .allMatch(
                field -> {
                  int column = file.columns().indexOf(field.name());
                  int id = column < 0 ? SharedFile.NEW_FIELD : file.fieldIds().get(column);
                  return id == SharedFile.NEW_FIELD
                      ? field.fieldId() > lastId
                      : id == field.fieldId();
                });
  }

  static Map<String, String> summary(SyncPeriod period, Manifest manifest, long rows) {
    Map<String, String> summary =
        new HashMap<>(
            Map.of(
                Versions.MANIFEST,
                ManifestJson.compact(manifest.withFiles(List.of())),
                "ladle.period",
                period.toString(),
                "ladle.rows",
                Long.toString(rows)));
    manifest
        .provenance()
        .completeUntil()
        .ifPresent(moment -> summary.put("ladle.complete-until", moment.toString()));
    return summary;
  }

  /**
   * The new snapshot takes the place of whatever has followed {@code parent}.
   *
   * @param current whether it becomes the table's current snapshot
   */
  static long addSnapshot(
      Draft draft, @Nullable Snapshot parent, boolean current, Consumer<RowDelta> files) {
    String branch =
        current && Objects.equals(parent, draft.current().currentSnapshot())
            ? SnapshotRef.MAIN_BRANCH
            : SIDE_BRANCH;
    if (branch.equals(SIDE_BRANCH) && parent != null) {
      draft.change(next -> next.setBranchSnapshot(parent.snapshotId(), branch));
    }
    RowDelta delta = draft.table().newRowDelta().toBranch(branch);
    if (parent != null) {
      delta.validateFromSnapshot(parent.snapshotId());
    } else if (draft.current().currentSnapshot() != null) {
      throw new Committer.NotCommittedException(
          "The Iceberg table at "
              + draft.current().location()
              + " has lost all of Ladle's tags. Drop it, or name another directory.");
    }
    files.accept(delta);
    delta.commit();
    long snapshot = requireNonNull(draft.current().ref(branch)).snapshotId();
    draft.change(next -> next.removeRef(SIDE_BRANCH));
    if (current) {
      draft.change(next -> next.setBranchSnapshot(snapshot, SnapshotRef.MAIN_BRANCH));
      draft.tag(Versions.HEAD, snapshot);
    }
    return snapshot;
  }
}
