package dev.ladle.sync;

import static java.util.Objects.requireNonNull;

import dev.ladle.hive.HiveCatalog;
import dev.ladle.hive.HiveColumn;
import dev.ladle.hive.HiveTable;
import dev.ladle.hive.MetastoreSite;
import dev.ladle.hive.TableName;
import dev.ladle.hive.WantedColumns;
import dev.ladle.hive.WantedTable;
import dev.ladle.hive.WritePlan;
import dev.ladle.mapping.RowMapping;
import dev.ladle.mapping.ValueStyle;
import dev.ladle.partition.FileFormat;
import dev.ladle.partition.ForeignText;
import dev.ladle.partition.Published;
import dev.ladle.rows.Column;
import dev.ladle.rows.ColumnType;
import dev.ladle.rows.Schema;
import dev.ladle.run.Reporter;
import dev.ladle.storage.Storage;
import dev.ladle.table.DayLayout;
import dev.ladle.table.DayTable;
import dev.ladle.table.SourceTable;
import java.io.IOException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** A table's {@code ods_} and {@code dwd_} tables in Hive. */
public final class HiveTables implements Registry {
  private final TableName increments;
  private final TableName snapshots;
  private final HiveCatalog catalog;
  private final Storage storage;
  private final Reporter reporter;
  private final Map<TableName, DayTable> directories = new HashMap<>();

  /** Returns the interface, so that a caller which never gets here loads nothing of Hive. */
  public static Registry connect(
      MetastoreSite site, String database, String table, Storage storage, Reporter reporter) {
    return new HiveTables(site, database, table, storage, reporter);
  }

  private HiveTables(
      MetastoreSite site, String database, String table, Storage storage, Reporter reporter) {
    this.increments = new TableName(database, "ods_" + table.replace('.', '_'));
    this.snapshots = new TableName(database, "dwd_" + table.replace('.', '_'));
    storage.loadSite();
    this.catalog = HiveCatalog.connect(site);
    this.storage = storage;
    this.reporter = reporter;
  }

  @Override
  public boolean isHive() {
    return true;
  }

  @Override
  public SyncRequest.Target locate(SyncRequest.Target asked) {
    Optional<HiveTable> existing = catalog.find(snapshots);
    String declared = existing.map(HiveTable::partitionColumn).map(HiveColumn::name).orElse(null);
    return new SyncRequest.Target(
        directory(increments, catalog.find(increments), asked.increments()),
        directory(snapshots, existing, asked.snapshots()),
        asked.partitionColumn() == null ? declared : asked.partitionColumn(),
        asked.dtFormat());
  }

  private DayTable directory(TableName name, Optional<HiveTable> table, DayTable asked) {
    DayTable directory =
        table.map(HiveTable::location).map(storage::resolve).map(DayTable::new).orElse(asked);
    if (!directory.toString().equals(asked.toString())) {
      reporter.notice(
          "Writing to "
              + directory
              + ", where the Hive table "
              + name
              + " lies, instead of "
              + asked
              + ".");
    }
    directories.put(name, directory);
    return directory;
  }

  @Override
  public ForeignText describe(ForeignText given) {
    HiveTable table = catalog.find(snapshots).orElse(null);
    if (given.schema() != null || table == null || table.text() == null) {
      return given;
    }
    return new ForeignText(
        new Schema(
            table.columns().stream()
                .map(column -> new Column(column.name(), ColumnType.parse(column.type())))
                .toList()),
        table.text());
  }

  @Override
  public Form snapshotForm(SourceTable table, Form wanted, DayLayout layout) {
    HiveTable existing = catalog.find(snapshots).orElse(null);
    Form own =
        existing == null || (existing.text() == null) == wanted.format().isParquet()
            ? wanted
            : fromSource(existing, table, wanted);
    return form(catalog.plan(wanted(snapshots, table, own, layout)));
  }

  @Override
  public Form incrementForm(SourceTable table, Form wanted, DayLayout layout) {
    Form own =
        catalog
            .find(increments)
            .map(existing -> fromSource(existing, table, wanted))
            .orElse(wanted);
    return form(catalog.plan(wanted(increments, table, own, layout)));
  }

  /**
   * The wanted columns with the types that MySQL's values have in this table's format. Those of
   * {@code wanted} were chosen for another format, or for the snapshots' table.
   */
  private static Form fromSource(HiveTable existing, SourceTable table, Form wanted) {
    RowMapping mapping = table.first().mapping();
    ValueStyle.Timestamps timestamps = mapping.style().timestamps();
    FileFormat format =
        existing.text() != null
            ? FileFormat.text(existing.text())
            : FileFormat.PARQUET.withInt96Zone(
                timestamps == ValueStyle.Timestamps.INT96 ? table.zone().name() : null);
    if (format.isParquet() == wanted.format().isParquet()) {
      format = format.withCompression(wanted.format().compression());
    }
    Schema source =
        new RowMapping(mapping.columns(), SourceTable.style(format, timestamps, table.zone()))
            .schema();
    List<Column> columns = new ArrayList<>();
    for (Column column : wanted.schema().columns()) {
      int index = source.indexOf(column.name());
      if (index >= 0) {
        columns.add(new Column(column.name(), source.type(index)));
      } else if (existing.columns().stream()
          .noneMatch(kept -> kept.name().equalsIgnoreCase(column.name()))) {
        columns.add(column);
      }
    }
    return new Form(format, new Schema(columns));
  }

  private static Form form(WritePlan plan) {
    return new Form(plan.format(), plan.schema());
  }

  private WantedTable wanted(TableName name, SourceTable table, Form form, DayLayout layout) {
    return new WantedTable(
        name,
        table.first().relation().comment(),
        WantedColumns.of(form.schema(), table.first().mapping().columns(), Map.of()),
        form.format(),
        requireNonNull(directories.get(name)).directory(),
        layout.column(),
        WantedTable.Ownership.EXTERNAL,
        WantedTable.Growth.FOLLOW_SOURCE);
  }

  @Override
  public void prepare(SyncPlan plan) {
    catalog.checkLatest(snapshots);
    for (TableName name : List.of(increments, snapshots)) {
      catalog
          .find(name)
          .ifPresent(
              table ->
                  plan.nights()
                      .forEach(
                          night -> table.checkPartitionValue(plan.layout().value(night.day()))));
    }
    catalog.prepare(wanted(increments, plan.table(), plan.increment(), plan.layout()));
    catalog.prepare(wanted(snapshots, plan.table(), plan.snapshot(), plan.layout()));
  }

  @Override
  public void update(SyncPlan plan) throws IOException {
    Prior latest = requireNonNull(Prior.find(plan.request().target().snapshots()));
    register(increments, latest.day());
    register(snapshots, latest.day());
    catalog.pointLatest(snapshots, latest.partition().published().orElseThrow());
  }

  /** Registers the days that Hive lacks, and the latest, which a run may have replaced. */
  private void register(TableName name, LocalDate latest) throws IOException {
    Map<String, DayTable.Partition> byValue = new TreeMap<>();
    requireNonNull(directories.get(name))
        .partitions()
        .values()
        .forEach(partition -> byValue.put(valueOf(partition), partition));
    Set<String> missing = Set.copyOf(catalog.missingPartitions(name, byValue.keySet()));
    for (DayTable.Partition partition : byValue.values()) {
      boolean isLatest = partition.day().equals(latest);
      Published data =
          isLatest || missing.contains(valueOf(partition))
              ? partition.published().orElse(null)
              : null;
      if (data != null
          && (isLatest || catalog.find(name).orElseThrow().readsOrWarns(data, reporter))) {
        catalog.register(name, valueOf(partition), data);
      }
    }
  }

  @Override
  public void forget(DayTable directory, DayTable.Partition partition) {
    catalog.dropPartition(
        directory.equals(directories.get(snapshots)) ? snapshots : increments, valueOf(partition));
  }

  private static String valueOf(DayTable.Partition partition) {
    return partition.layout().value(partition.day());
  }

  @Override
  public void close() {
    catalog.close();
  }
}
