package dev.ladle.pipeline.sync;

import static java.util.Objects.requireNonNull;

import dev.ladle.catalog.Catalog;
import dev.ladle.catalog.HiveColumn;
import dev.ladle.catalog.HiveTable;
import dev.ladle.catalog.Registrar;
import dev.ladle.catalog.TableDefinition;
import dev.ladle.catalog.TableName;
import dev.ladle.catalog.WritePlan;
import dev.ladle.common.dataset.FileLayout;
import dev.ladle.common.dataset.ForeignText;
import dev.ladle.common.format.FileFormat;
import dev.ladle.common.format.TextLayout;
import dev.ladle.common.rows.Column;
import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.storage.Storage;
import dev.ladle.common.table.DayLayout;
import dev.ladle.common.table.DayPartition;
import dev.ladle.common.table.Table;
import dev.ladle.extractor.schema.RowMapping;
import dev.ladle.extractor.schema.ValueStyle;
import dev.ladle.pipeline.source.HiveColumns;
import dev.ladle.pipeline.source.LatestSnapshot;
import dev.ladle.pipeline.source.SourceTable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A table's increments and snapshots as tables in a catalog. Without a catalog, it does nothing.
 */
public final class SyncCatalog {
  /** One of the two tables, and where its partitions are stored. */
  record Entry(Catalog catalog, TableName name, Table stored) {
    TableDefinition wanted(SourceTable table, FileLayout fileLayout, DayLayout layout) {
      return new TableDefinition(
          name,
          table.first().relation().comment(),
          HiveColumns.of(fileLayout.schema(), table.first().mapping().columns(), Map.of()),
          fileLayout.format(),
          stored.location(),
          layout.column(),
          TableDefinition.Ownership.EXTERNAL,
          TableDefinition.Growth.FOLLOW_SOURCE);
    }

    FileLayout plan(SourceTable table, FileLayout fileLayout, DayLayout layout) {
      WritePlan plan = catalog.plan(wanted(table, fileLayout, layout));
      return new FileLayout(plan.format(), plan.schema());
    }

    Optional<HiveTable> find() {
      return catalog.find(name);
    }
  }

  private final SyncRequest.Target target;
  private final @Nullable Entry increments;
  private final @Nullable Entry snapshots;

  private SyncCatalog(
      SyncRequest.Target target, @Nullable Entry increments, @Nullable Entry snapshots) {
    this.target = target;
    this.increments = increments;
    this.snapshots = snapshots;
  }

  public static SyncCatalog none(SyncRequest.Target target) {
    return new SyncCatalog(target, null, null);
  }

  /** Tables that exist already keep their locations, whatever {@code asked} says. */
  public static SyncCatalog of(
      Catalog catalog,
      String database,
      String table,
      SyncRequest.Target asked,
      Storage storage,
      Reporter reporter) {
    String name = table.replace('.', '_');
    Entry increments =
        locate(
            new Entry(catalog, new TableName(database, "ods_" + name), asked.increments()),
            storage,
            reporter);
    Entry snapshots =
        locate(
            new Entry(catalog, new TableName(database, "dwd_" + name), asked.snapshots()),
            storage,
            reporter);
    String column =
        asked.partitionColumn() != null
            ? asked.partitionColumn()
            : snapshots.find().map(HiveTable::partitionColumn).map(HiveColumn::name).orElse(null);
    return new SyncCatalog(
        new SyncRequest.Target(increments.stored, snapshots.stored, column, asked.dtFormat()),
        increments,
        snapshots);
  }

  private static Entry locate(Entry asked, Storage storage, Reporter reporter) {
    Table stored =
        asked
            .find()
            .map(HiveTable::location)
            .map(storage::resolve)
            .map(asked.stored::at)
            .orElse(asked.stored);
    if (!stored.toString().equals(asked.stored.toString())) {
      reporter.notice(
          "Writing to %s, where the Hive table %s lies, instead of %s.",
          stored, asked.name, asked.stored);
    }
    return new Entry(asked.catalog, asked.name, stored);
  }

  SyncRequest.Target target() {
    return target;
  }

  boolean isUsed() {
    return snapshots != null;
  }

  /** Adds what the catalog knows about another tool's text snapshot. */
  ForeignText describe(ForeignText given) {
    HiveTable table = snapshots == null ? null : snapshots.find().orElse(null);
    TextLayout text = table == null ? null : table.format().textLayout();
    if (given.schema() != null || table == null || text == null) {
      return given;
    }
    return new ForeignText(
        new Schema(
            table.columns().stream()
                .map(column -> new Column(column.name(), ColumnType.parse(column.type())))
                .toList()),
        text);
  }

  /** Returns the layout in which the table of snapshots can show the wanted one. */
  FileLayout snapshotLayout(SourceTable table, FileLayout wanted, DayLayout layout) {
    if (snapshots == null) {
      return wanted;
    }
    FileLayout own =
        snapshots
            .find()
            .filter(existing -> !existing.format().isSameKind(wanted.format()))
            .map(existing -> fromSource(existing, table, wanted))
            .orElse(wanted);
    return snapshots.plan(table, own, layout);
  }

  FileLayout incrementLayout(SourceTable table, FileLayout wanted, DayLayout layout) {
    if (increments == null) {
      return wanted;
    }
    FileLayout own =
        increments.find().map(existing -> fromSource(existing, table, wanted)).orElse(wanted);
    return increments.plan(table, own, layout);
  }

  /**
   * Returns the wanted columns with the types that the source's values have in this table's format.
   * The types in {@code wanted} were chosen for another format, or for the table of snapshots.
   */
  private static FileLayout fromSource(HiveTable existing, SourceTable table, FileLayout wanted) {
    RowMapping mapping = table.first().mapping();
    ValueStyle.Timestamps timestamps = mapping.style().timestamps();
    FileFormat format =
        existing
            .formatFor(wanted.format())
            .withInt96Zone(timestamps == ValueStyle.Timestamps.INT96 ? table.zone().name() : null);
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
    return new FileLayout(format, new Schema(columns));
  }

  /** Creates or alters both tables, after every check that could refuse either. */
  void prepare(SyncPlan plan) {
    if (increments == null || snapshots == null) {
      return;
    }
    Catalog catalog = snapshots.catalog;
    catalog.latestTables().ifPresent(latest -> latest.checkLatest(snapshots.name));
    for (Entry entry : List.of(increments, snapshots)) {
      entry
          .find()
          .ifPresent(
              table ->
                  plan.periods()
                      .forEach(
                          period -> table.checkPartitionValue(plan.layout().value(period.day()))));
    }
    catalog.prepare(increments.wanted(plan.table(), plan.increment(), plan.layout()));
    catalog.prepare(snapshots.wanted(plan.table(), plan.snapshot(), plan.layout()));
  }

  /** Makes the tables show what has been published. */
  void update(Reporter reporter) throws IOException {
    if (increments == null || snapshots == null) {
      return;
    }
    LatestSnapshot latest = requireNonNull(LatestSnapshot.find(snapshots.stored));
    for (Entry entry : List.of(increments, snapshots)) {
      new Registrar(entry.catalog, reporter).registerDays(entry.name, entry.stored, latest.day());
    }
    snapshots
        .catalog
        .latestTables()
        .ifPresent(tables -> tables.pointLatest(snapshots.name, latest.published()));
  }

  void forget(Table table, DayPartition day) {
    Entry entry = table.equals(target.snapshots()) ? snapshots : increments;
    if (entry != null) {
      entry.catalog.dropPartition(entry.name, day.value());
    }
  }
}
