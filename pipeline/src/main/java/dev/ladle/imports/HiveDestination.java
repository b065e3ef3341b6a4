package dev.ladle.imports;

import static java.util.Objects.requireNonNull;

import dev.ladle.hive.HiveCatalog;
import dev.ladle.hive.HiveTable;
import dev.ladle.hive.MetastoreSite;
import dev.ladle.hive.PartitionValues;
import dev.ladle.hive.WantedColumns;
import dev.ladle.hive.WantedTable;
import dev.ladle.hive.WritePlan;
import dev.ladle.mapping.RowMapping;
import dev.ladle.mapping.ValueStyle;
import dev.ladle.mysql.Database;
import dev.ladle.mysql.MySqlType;
import dev.ladle.mysql.Relation;
import dev.ladle.mysql.SourceColumn;
import dev.ladle.partition.FileFormat;
import dev.ladle.partition.Manifest;
import dev.ladle.partition.Published;
import dev.ladle.rows.Column;
import dev.ladle.rows.ColumnType;
import dev.ladle.run.LadleException;
import dev.ladle.run.Reporter;
import dev.ladle.storage.Location;
import dev.ladle.storage.Storage;
import dev.ladle.text.TextLayout;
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
public final class HiveDestination implements Destination {
  private final HiveRequest request;
  private final HiveCatalog catalog;
  private final Storage storage;
  private final Reporter reporter;
  private final boolean guardsUnregistered;
  private @Nullable WantedTable wanted;

  private HiveDestination(
      HiveRequest request,
      HiveCatalog catalog,
      Storage storage,
      Reporter reporter,
      boolean guardsUnregistered) {
    this.request = request;
    this.catalog = catalog;
    this.storage = storage;
    this.reporter = reporter;
    this.guardsUnregistered = guardsUnregistered;
  }

  /**
   * Returns the interface, so that a caller which never gets here loads nothing of Hive.
   *
   * @param guardsUnregistered whether rows that Hive does not know of are an error, since this run
   *     could repeat them
   */
  public static Destination connect(
      HiveRequest request,
      MetastoreSite site,
      Storage storage,
      Reporter reporter,
      boolean guardsUnregistered) {
    storage.loadSite();
    return new HiveDestination(
        request, HiveCatalog.connect(site), storage, reporter, guardsUnregistered);
  }

  @Override
  public Rows shape(Database database, Relation relation, List<String> columns, Encoding asked) {
    HiveTable existing = catalog.find(request.name()).orElse(null);
    if (existing != null && request.mustBeNew()) {
      throw new LadleException(
          "The Hive table "
              + request.name()
              + " already exists. Leave out --create-hive-table, or name another table.");
    }
    Encoding encoding =
        (existing == null ? asked : asked.withFormat(formatOf(existing, asked.format())))
            .withDefault(ValueStyle.Timestamps.INT96)
            .withDefaultKinds(
                sqoopsKinds(
                    columns.isEmpty() ? relation.columns() : relation.require(columns, "--columns"),
                    existing));
    Rows natural = encoding.apply(database, relation, columns);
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
    TextLayout text = plan.format().text();
    return new Rows(
        new RowMapping(ordered, natural.mapping().style().withTypes(types)),
        text == null
            ? plan.format()
            : FileFormat.text(text.withRaw(isRaw(asked.format())))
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
      MySqlType type = column.type();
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

  private static FileFormat formatOf(HiveTable table, FileFormat asked) {
    FileFormat format = table.text() == null ? FileFormat.PARQUET : FileFormat.text(table.text());
    return format.isParquet() == asked.isParquet()
        ? format.withCompression(asked.compression())
        : format;
  }

  private static boolean isRaw(FileFormat format) {
    return format.text() != null && format.text().raw();
  }

  private static FileFormat asDeclared(FileFormat format) {
    return format.text() == null
        ? format
        : FileFormat.text(format.text().withRaw(false)).withCompression(format.compression());
  }

  private void tellWhatTheTableOverrules(HiveTable table, FileFormat asked) {
    if (!Objects.equals(table.text(), asDeclared(asked).text())) {
      reporter.notice(
          "Writing "
              + (table.text() == null ? "Parquet" : "text with its delimiter and NULL marker")
              + ", as the Hive table "
              + table.name()
              + " declares.");
    }
    Location directory = request.externalDirectory();
    if (directory != null
        && !storage
            .resolve(requireNonNull(table.location()))
            .toString()
            .equals(directory.toString())) {
      reporter.warning(
          "The Hive table "
              + table.name()
              + " lies at "
              + table.location()
              + ", so --external-table-dir is not used.");
    }
  }

  private WantedTable wanted(Relation relation, Rows rows) {
    return new WantedTable(
        request.name(),
        relation.comment(),
        WantedColumns.of(rows.schema(), rows.mapping().columns(), request.types()),
        asDeclared(rows.format()),
        request.externalDirectory(),
        request.partitionColumn(),
        request.externalDirectory() == null
            ? WantedTable.Ownership.MANAGED
            : WantedTable.Ownership.EXTERNAL,
        WantedTable.Growth.FIXED);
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
    if (guardsUnregistered && !discards(partition) && !Contents.of(partition).isEmpty()) {
      throw new LadleException(
          partition
              + " holds rows, but is no partition of "
              + request.name()
              + ", as after a run that failed at its last step. Replace them with --hive-overwrite,"
              + " or keep them with ALTER TABLE ... ADD PARTITION.");
    }
    return partition;
  }

  @Override
  public boolean discards(Location directory) {
    return request.cleared() != null && request.cleared().toString().equals(directory.toString());
  }

  @Override
  public void announce(Published contents) {
    Manifest manifest = contents.manifest();
    Published declared =
        new Published(
            contents.location(),
            new Manifest(
                manifest.formatVersion(),
                asDeclared(manifest.format()),
                manifest.columns(),
                manifest.sortedBy(),
                manifest.counts(),
                manifest.files(),
                manifest.provenance()));
    try {
      if (request.partitionValue() == null) {
        catalog.registerWhole(request.name(), declared);
      } else {
        catalog.register(request.name(), request.partitionValue(), declared);
      }
    } catch (LadleException e) {
      throw new LadleException(
          "The rows are in "
              + contents.location()
              + ", so do not append them again, but Hive has not been told. "
              + e.getMessage(),
          e);
    }
  }

  @Override
  public void close() {
    catalog.close();
  }
}
