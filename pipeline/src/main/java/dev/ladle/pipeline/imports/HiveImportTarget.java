package dev.ladle.pipeline.imports;

import static java.util.Objects.requireNonNull;

import dev.ladle.catalog.Catalog;
import dev.ladle.catalog.HiveTable;
import dev.ladle.catalog.PartitionValues;
import dev.ladle.catalog.Registrar;
import dev.ladle.catalog.TableDefinition;
import dev.ladle.catalog.WritePlan;
import dev.ladle.common.format.FileFormat;
import dev.ladle.common.format.TextLayout;
import dev.ladle.common.format.registry.Formats;
import dev.ladle.common.manifest.Manifest;
import dev.ladle.common.rows.Column;
import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Storage;
import dev.ladle.common.table.Partition;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.RowMapping;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.SourceType;
import dev.ladle.extractor.schema.ValueStyle;
import dev.ladle.extractor.source.SourceDatabase;
import dev.ladle.pipeline.source.HiveColumns;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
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
  }

  @Override
  public ImportLayout layout(
      SourceDatabase database, Relation relation, List<String> columns, ValueEncoding asked) {
    HiveTable existing = catalog.find(request.name()).orElse(null);
    if (existing != null && request.mustBeNew()) {
      throw new LadleException(
          "The Hive table "
              + request.name()
              + " already exists. Leave out --create-hive-table, or name another table.");
    }
    ValueEncoding encoding =
        (existing == null ? asked : asked.withFormat(existing.formatFor(asked.format())))
            .withDefault(ValueStyle.Timestamps.INT96)
            .withDefaultKinds(
                sqoopsKinds(
                    columns.isEmpty() ? relation.columns() : relation.require(columns, "--columns"),
                    existing));
    ImportLayout natural = encoding.apply(database, relation, columns);
    wanted = wanted(relation, natural);
    WritePlan plan = catalog.plan(wanted);
    if (request.partitionValue() != null) {
      plan.table().checkPartitionValue(request.partitionValue());
    }
    if (existing != null) {
      tellWhatTheTableOverrules(existing, asked.format());
    }
    Map<String, ColumnType> types = new HashMap<>(natural.mapping().style().types());
    List<SourceColumn> ordered = new ArrayList<>();
    for (Column column : plan.schema().columns()) {
      int index = natural.schema().indexOf(column.name());
      ordered.add(natural.mapping().columns().get(index));
      if (!column.type().equals(natural.schema().type(index))) {
        types.put(column.name(), column.type());
      }
    }
    TextLayout text = plan.format().textLayout();
    return new ImportLayout(
        new RowMapping(ordered, natural.mapping().style().withTypes(types)),
        text == null
            ? plan.format()
            : Formats.text(text.withRaw(isRaw(asked.format())))
                .withCompression(plan.format().compression()));
  }

  /**
   * Sqoop declared an unsigned integer as the signed one of its width, and TINYINT(1) as BOOLEAN.
   * Such a column is written as it is declared, and a value that does not fit stops the run.
   */
  private Map<String, ColumnType.Kind> sqoopsKinds(
      List<SourceColumn> columns, @Nullable HiveTable existing) {
    Map<String, String> declared = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    if (existing == null) {
      declared.putAll(request.types());
    } else {
      existing.columns().forEach(column -> declared.put(column.name(), column.type()));
    }
    Map<String, ColumnType.Kind> kinds = new HashMap<>();
    for (SourceColumn column : columns) {
      SourceType type = column.type();
      for (ColumnType.Kind kind : ColumnType.Kind.values()) {
        if (kind.name().equalsIgnoreCase(declared.get(column.name()))
            && (kind == ColumnType.Kind.BOOLEAN
                ? type.isTinyInt1()
                : type.unsigned() && ColumnType.of(kind).integerBits() == type.size())) {
          kinds.put(column.name(), kind);
        }
      }
    }
    return kinds;
  }

  private static boolean isRaw(FileFormat format) {
    return format.textLayout() != null && format.textLayout().raw();
  }

  private static FileFormat asDeclared(FileFormat format) {
    return format.textLayout() == null
        ? format
        : Formats.text(format.textLayout().withRaw(false)).withCompression(format.compression());
  }

  private void tellWhatTheTableOverrules(HiveTable table, FileFormat asked) {
    if (!Objects.equals(table.format().textLayout(), asDeclared(asked).textLayout())) {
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
          "The Hive table %s lies at %s, so --external-table-dir is not used.",
          table.name(), table.location());
    }
  }

  private TableDefinition wanted(Relation relation, ImportLayout rows) {
    return new TableDefinition(
        request.name(),
        relation.comment(),
        HiveColumns.of(rows.schema(), rows.mapping().columns(), request.types()),
        asDeclared(rows.format()),
        request.externalDirectory(),
        request.partitionColumn(),
        request.externalDirectory() == null
            ? TableDefinition.Ownership.MANAGED
            : TableDefinition.Ownership.EXTERNAL,
        TableDefinition.Growth.FIXED);
  }

  @Override
  public Location prepare() throws IOException {
    Location table =
        storage.resolve(requireNonNull(catalog.prepare(requireNonNull(wanted)).table().location()));
    String value = request.partitionValue();
    if (value == null) {
      return table;
    }
    Optional<String> registered = catalog.partitionLocation(request.name(), value);
    if (registered.isPresent()) {
      return storage.resolve(registered.get());
    }
    Location partition =
        table.child(
            PartitionValues.directoryName(requireNonNull(request.partitionColumn()), value));
    if (guardsUnregistered && !discards(partition) && !ExistingData.of(partition).isEmpty()) {
      throw new LadleException(
          "%s holds rows, but is no partition of %s, as after a run that failed at its last step."
              + " Replace them with --hive-overwrite, or keep them with ALTER TABLE ... ADD"
              + " PARTITION.",
          partition, request.name());
    }
    return partition;
  }

  @Override
  public boolean discards(Location directory) {
    return request.cleared() != null && request.cleared().toString().equals(directory.toString());
  }

  @Override
  public void announce(Partition contents) {
    Manifest manifest = contents.manifest();
    Partition declared =
        new Partition(contents.location(), manifest.withFormat(asDeclared(manifest.format())));
    try {
      new Registrar(catalog, reporter).register(request.name(), request.partitionValue(), declared);
    } catch (LadleException e) {
      throw new LadleException(
          e,
          "The rows are in %s, so do not append them again, but Hive has not been told. %s",
          contents.location(),
          e.getMessage());
    }
  }

  @Override
  public void close() {
    catalog.close();
  }
}
