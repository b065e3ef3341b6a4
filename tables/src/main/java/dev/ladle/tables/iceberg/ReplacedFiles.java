package dev.ladle.tables.iceberg;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.rows.Column;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.RunContext;
import dev.ladle.common.run.Tasks;
import dev.ladle.common.storage.Location;
import dev.ladle.formats.dataset.DataFile;
import dev.ladle.formats.dataset.SharedFile;
import dev.ladle.formats.parquet.ParquetFormat;
import dev.ladle.tables.Rewrite;
import dev.ladle.tables.manifest.Manifest;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** Writes new data files in the place of some old ones, each once however many periods have it. */
final class ReplacedFiles {
  /** {@code file} is null if no row is left. */
  @SuppressWarnings("ArrayRecordComponent") // No two are compared.
  private record Replacement(
      org.apache.iceberg.@Nullable DataFile file, int[] removed, FileImporter importer) {}

  private final Versions versions;
  private final Location staging;
  private final Map<String, Replacement> byAddress = new java.util.concurrent.ConcurrentHashMap<>();
  private final Map<String, Optional<DeleteFile>> deletes = new HashMap<>();

  ReplacedFiles(Versions versions, Location staging) {
    this.versions = versions;
    this.staging = staging;
  }

  /** It is called for the periods in their order. {@code manifest} is the period's new one. */
  void write(Rewrite rewrite, Manifest manifest, int threads) throws IOException {
    staging.makeDirectories();
    Set<String> older = inOlderColumns(rewrite.place().period());
    Tasks.run(
        rewrite.data().files().stream()
            .filter(
                file ->
                    rewrite.touches(file)
                        && !byAddress.containsKey(requireNonNull(file.shared()).address())
                        && !older.contains(requireNonNull(file.shared()).address()))
            .toList(),
        threads,
        file -> {
          byAddress.put(requireNonNull(file.shared()).address(), write(rewrite, manifest, file));
          return file;
        });
  }

  /**
   * Returns the files that were written under other columns than this period's. Only the first
   * period that has such a file sees all of it, and what a later one alone would hide is not in it.
   */
  private Set<String> inOlderColumns(SyncPeriod period) throws IOException {
    Snapshot own = requireNonNull(versions.tagged().get(period));
    for (Snapshot earlier :
        versions.metadata().spec(0).isPartitioned()
            ? List.<Snapshot>of()
            : versions.tagged().headMap(period, false).descendingMap().values()) {
      if (!types(earlier).equals(types(own))) {
        return versions.files(earlier).addresses().collect(toSet());
      }
    }
    return Set.of();
  }

  private Map<Integer, org.apache.iceberg.types.Type> types(Snapshot snapshot) {
    return requireNonNull(versions.metadata().schemasById().get(snapshot.schemaId()))
        .columns()
        .stream()
        .collect(toMap(NestedField::fieldId, NestedField::type));
  }

  private Replacement write(Rewrite rewrite, Manifest manifest, DataFile file) throws IOException {
    SyncPeriod period = rewrite.place().period();
    org.apache.iceberg.Schema schema =
        fields(storedFields(requireNonNull(file.shared())), period, manifest);
    Rewrite.Written written = rewrite.write(rewrite.data(), file, staging, file.flatName());
    FileImporter importer =
        new FileImporter(
            versions.dataDirectory(),
            period,
            versions.metadata(),
            Versions.partitionValues(manifest, period),
            schema,
            order(schema, manifest));
    org.apache.iceberg.DataFile imported =
        written.file().rows() == 0
            ? null
            : importer
                .data(
                    rewrite.shape(rewrite.data(), staging).only(List.of(written.file())),
                    IcebergSchemas.stored(manifest),
                    copy -> !file.isUnsorted(),
                    RunContext.serial(Reporter.NONE))
                .get(0);
    staging.child(written.file().name()).delete();
    return new Replacement(imported, written.removed().stream().toArray(), importer);
  }

  /** A log's file may be older than any name that the table now has, so its own ids count. */
  private static org.apache.iceberg.Schema storedFields(SharedFile file) throws IOException {
    List<Integer> ids =
        file.fieldIds().isEmpty() ? ParquetFormat.fieldIds(file.location()) : file.fieldIds();
    return new org.apache.iceberg.Schema(
        IntStream.range(0, ids.size())
            .mapToObj(
                i ->
                    NestedField.optional(
                        ids.get(i),
                        file.columns().name(i),
                        IcebergSchemas.of(file.columns().type(i))))
            .toList());
  }

  /** A column that has become text takes the id that it has had since it was masked. */
  org.apache.iceberg.Schema fields(
      org.apache.iceberg.Schema old, SyncPeriod period, Manifest manifest) {
    Map<String, String> latestNames =
        manifest.namesIn(versions.manifest(versions.tagged().lastKey()));
    List<NestedField> fields = new ArrayList<>();
    for (Column column : IcebergSchemas.stored(manifest).columns()) {
      NestedField field = old.asStruct().field(column.name());
      if (field == null || !field.type().equals(IcebergSchemas.of(column.type()))) {
        field =
            versions
                .metadata()
                .schema()
                .asStruct()
                .field(latestNames.getOrDefault(column.name(), column.name()));
      }
      if (field == null || !field.type().equals(IcebergSchemas.of(column.type()))) {
        throw new LadleException(
            "The Iceberg table %s has no column for the masked values of %s in %s. Run ladle sync"
                + " first.",
            versions.table(), column.name(), period);
      }
      fields.add(NestedField.from(field).withName(column.name()).build());
    }
    return new org.apache.iceberg.Schema(fields);
  }

  /** A file can only claim an order that the table has. */
  private SortOrder order(org.apache.iceberg.Schema schema, Manifest manifest) {
    SortOrder order = IcebergSchemas.order(schema, manifest);
    return versions.metadata().sortOrders().stream()
        .filter(known -> known.isSorted() && known.sameOrder(order))
        .findFirst()
        .map(
            known -> IcebergSchemas.ordering(schema, manifest).withOrderId(known.orderId()).build())
        .orElse(SortOrder.unsorted());
  }

  /** Returns a snapshot's files with the new ones in place of the old. */
  SnapshotFiles apply(SnapshotFiles old) throws IOException {
    Map<String, DeleteFile> oldDeletes = old.deletesByFile();
    SnapshotFiles files = new SnapshotFiles(new ArrayList<>(), new ArrayList<>());
    for (org.apache.iceberg.DataFile file : old.data()) {
      Replacement replacement = byAddress.get(file.location());
      DeleteFile gone = oldDeletes.get(file.location());
      org.apache.iceberg.DataFile now = replacement == null ? file : replacement.file;
      if (now != null) {
        files.data().add(now);
        if (gone != null) {
          (replacement == null ? Optional.of(gone) : moved(gone, replacement, now))
              .ifPresent(files.deletes()::add);
        }
      }
    }
    return files;
  }

  /** Returns the deletes at the positions that their rows have in the new file. */
  private Optional<DeleteFile> moved(
      DeleteFile old, Replacement replacement, org.apache.iceberg.DataFile file)
      throws IOException {
    Optional<DeleteFile> moved = deletes.get(old.location());
    if (moved == null) {
      SharedFile shared =
          new SharedFile(
              versions.at(file.location()),
              file.location(),
              0,
              SharedFile.POSITIONS,
              file.recordCount(),
              versions.at(old.location()),
              List.of(),
              List.of(),
              true);
      BitSet positions = new BitSet();
      shared.deleted().stream()
          .forEach(
              position -> {
                int found = Arrays.binarySearch(replacement.removed, position);
                if (found < 0) {
                  positions.set(position + found + 1);
                }
              });
      moved =
          positions.isEmpty()
              ? Optional.empty()
              : Optional.of(
                  replacement.importer.deletes(
                      shared.withDeleted(positions, staging.child(UUID.randomUUID().toString()))));
      deletes.put(old.location(), moved);
    }
    return moved;
  }
}
