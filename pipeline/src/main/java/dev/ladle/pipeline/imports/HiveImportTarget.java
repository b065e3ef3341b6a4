package dev.ladle.pipeline.imports;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Warning;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Storage;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.source.SourceDatabase;
import dev.ladle.formats.FileFormat;
import dev.ladle.formats.registry.Formats;
import dev.ladle.tables.Partition;
import dev.ladle.tables.hive.Catalog;
import dev.ladle.tables.hive.HivePartition;
import dev.ladle.tables.hive.HiveTable;
import dev.ladle.tables.hive.PartitionValues;
import dev.ladle.tables.hive.Registrar;
import dev.ladle.tables.hive.TableDefinition;
import dev.ladle.tables.manifest.Manifest;
import java.io.IOException;
import java.time.LocalDate;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A Hive table or one of its partitions. Rows are written where it lies, in the form that it reads.
 */
public final class HiveImportTarget implements ImportTarget {
  private final HiveRequest request;
  private final Catalog catalog;
  private final Storage storage;
  private final Reporter reporter;
  private final boolean guardsUnregistered;
  private HivePartitioning partitioning;
  private @Nullable HiveTable existing;
  private @Nullable TableDefinition wanted;

  /**
   * It closes the catalog.
   *
   * @param guardsUnregistered whether rows that Hive does not know of are an error, since this run
   *     could repeat them
   */
  public HiveImportTarget(
      HiveRequest request,
      Catalog catalog,
      Storage storage,
      Reporter reporter,
      boolean guardsUnregistered) {
    this.request = request;
    this.catalog = catalog;
    this.storage = storage;
    this.reporter = reporter;
    this.guardsUnregistered = guardsUnregistered;
    this.partitioning = HivePartitioning.of(request, null);
  }

  @Override
  public ImportLayout layout(
      SourceDatabase database, Relation relation, List<String> columns, ValueEncoding asked) {
    existing =
        request.creation() == HiveRequest.Creation.DROP_FIRST
            ? null
            : catalog.find(request.name()).orElse(null);
    checkCreation();
    partitioning = HivePartitioning.of(request, existing);
    HiveLayout.Planned planned =
        new HiveLayout(request, existing, partitioning, catalog, reporter)
            .plan(database, relation, columns, asked);
    wanted = planned.table();
    if (existing != null && !request.isHCatalog()) {
      tellWhatTheTableOverrules(existing, asked.format());
    }
    return planned.rows();
  }

  private void checkCreation() {
    if (existing != null && request.creation() == HiveRequest.Creation.MUST_BE_NEW) {
      throw new LadleException(
          "The Hive table %s already exists. Leave out %s, or name another table.",
          request.name(), request.isHCatalog() ? "--create-hcatalog-table" : "--create-hive-table");
    }
    if (existing == null && request.creation() == HiveRequest.Creation.NEVER) {
      throw new LadleException(
          "Hive has no table %s. Check its name and --hcatalog-database, or add"
              + " --create-hcatalog-table.",
          request.name());
    }
    Location directory = existing == null ? newDirectory().orElse(null) : null;
    if (directory != null && !catalog.owner(directory).equals(Optional.of(request.name()))) {
      new Registrar(catalog, reporter).checkUnowned(request.name(), directory);
    }
  }

  private Optional<Location> newDirectory() {
    return Optional.ofNullable(request.externalDirectory())
        .or(() -> catalog.defaultLocation(request.name()).map(storage::resolve));
  }

  static FileFormat asDeclared(FileFormat format) {
    return format.textLayout() == null
        ? format
        : Formats.text(format.textLayout().withRaw(false)).withCompression(format.compression());
  }

  private void tellWhatTheTableOverrules(HiveTable table, FileFormat asked) {
    if (!table.format().isSameKind(asked)
        || !Objects.equals(table.format().textLayout(), asDeclared(asked).textLayout())) {
      reporter.notice(
          "Writing %s, as the Hive table %s declares.",
          table.format().textLayout() == null
              ? table.format().name()
              : "text with its delimiter and NULL marker",
          table.name());
    }
    Location directory = request.externalDirectory();
    if (directory != null
        && !storage
            .resolve(requireNonNull(table.location()))
            .toString()
            .equals(directory.toString())) {
      reporter.warning(
          Warning.IGNORED_OPTION,
          "The Hive table %s lies at %s, so --external-table-dir is not used.",
          table.name(),
          table.location());
    }
  }

  @Override
  public Optional<Location> preview() throws IOException {
    Location table =
        existing != null
            ? storage.resolve(requireNonNull(existing.location()))
            : newDirectory().orElse(null);
    return table == null ? Optional.empty() : Optional.of(directory(table));
  }

  @Override
  public Location prepare() throws IOException {
    if (existing == null && request.creation() == HiveRequest.Creation.DROP_FIRST) {
      catalog.drop(request.name());
    }
    existing = catalog.prepare(requireNonNull(wanted)).table();
    return preview().orElseThrow();
  }

  /** Returns the table's own directory while some partition column has no value. */
  private Location directory(Location table) throws IOException {
    if (partitioning.columns().isEmpty() || !partitioning.open().isEmpty()) {
      return table;
    }
    Optional<HivePartition> registered =
        existing == null
            ? Optional.empty()
            : catalog.partition(request.name(), partitioning.values());
    if (registered.isPresent()) {
      return storage.resolve(registered.get().location());
    }
    Location partition =
        PartitionValues.directory(table, partitioning.columns(), partitioning.values());
    if (guardsUnregistered && !discards(partition) && !ExistingData.of(partition).isEmpty()) {
      throw new LadleException(
          "%s holds rows, but is no partition of %s, as after a run that failed at its last step."
              + " %s, or keep them with ALTER TABLE ... ADD PARTITION.",
          partition,
          request.name(),
          request.isHCatalog() ? "Delete them" : "Replace them with --hive-overwrite");
    }
    return partition;
  }

  @Override
  public ImportTarget partition(List<String> values) {
    HiveImportTarget one =
        new HiveImportTarget(request, catalog, storage, reporter, guardsUnregistered);
    one.partitioning = partitioning.with(values);
    one.existing = existing;
    requireNonNull(existing).checkPartitionValues(one.partitioning.values());
    return one;
  }

  private boolean discards(Location directory) {
    return partitioning.ofDay()
        || (request.cleared() != null && request.cleared().toString().equals(directory.toString()));
  }

  @Override
  public IfExists rule(IfExists asked, Location directory) throws IOException {
    if (discards(directory)
        || (existing == null && request.creation() == HiveRequest.Creation.DROP_FIRST)) {
      return IfExists.REPLACE;
    }
    LocalDate day = request.day();
    if (day != null && asked.equals(IfExists.APPEND) && ExistingData.of(directory).endsWith(day)) {
      throw new LadleException(
          "The last import into %s was of %s too, so this one would double its rows. Replace all of"
              + " its rows with --hive-overwrite, or add these with --append.",
          directory, day);
    }
    return asked;
  }

  @Override
  public List<String> catalogChanges() {
    String verb =
        existing != null
            ? "keep the table "
            : request.creation() == HiveRequest.Creation.DROP_FIRST
                ? "drop and create the table "
                : "create the table ";
    return List.of(
        verb
            + request.name()
            + (partitioning.columns().isEmpty() ? "" : ", and register " + partitioning));
  }

  @Override
  public void announce(Partition contents) {
    Manifest manifest = contents.manifest();
    Partition declared =
        new Partition(contents.location(), manifest.withFormat(asDeclared(manifest.format())));
    try {
      new Registrar(catalog, reporter).register(request.name(), partitioning.values(), declared);
    } catch (LadleException e) {
      throw new LadleException(
              e,
              "The rows are in %s, so do not append them again, but Hive has not been told. %s",
              contents.location(),
              e.getMessage())
          .like(e);
    }
  }

  @Override
  public void close() {
    catalog.close();
  }
}
