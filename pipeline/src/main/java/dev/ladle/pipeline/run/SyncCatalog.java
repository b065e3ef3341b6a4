package dev.ladle.pipeline.run;

import dev.ladle.pipeline.plan.SyncTarget;
import static java.util.Objects.requireNonNull;

import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.storage.Location;
import dev.ladle.extractor.schema.RowMapping;
import dev.ladle.extractor.schema.ValueStyle;
import dev.ladle.formats.FileFormat;
import dev.ladle.formats.dataset.FileLayout;
import dev.ladle.formats.dataset.ForeignText;
import dev.ladle.pipeline.hive.HiveLocator;
import dev.ladle.pipeline.hive.HiveNames;
import dev.ladle.pipeline.source.HiveColumns;
import dev.ladle.pipeline.source.LatestSnapshot;
import dev.ladle.pipeline.source.SourceTable;
import dev.ladle.tables.Partition;
import dev.ladle.tables.PeriodLayout;
import dev.ladle.tables.PeriodPartition;
import dev.ladle.tables.Table;
import dev.ladle.tables.hive.Catalog;
import dev.ladle.tables.hive.HiveColumn;
import dev.ladle.tables.hive.HiveTable;
import dev.ladle.tables.hive.Registrar;
import dev.ladle.tables.hive.TableDefinition;
import dev.ladle.tables.hive.TableName;
import dev.ladle.tables.hive.WritePlan;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table's increments and snapshots as tables in a catalog. Without a catalog, it does nothing.
 */
public final class SyncCatalog {
  /** One of the two tables, and where its partitions are stored. */
  private record Entry(Catalog catalog, TableName name, Table stored) {
    TableDefinition wanted(
        SourceTable table, FileLayout files, PeriodLayout layout, List<String> convertible) {
      return new TableDefinition(
          name,
          table.first().relation().comment(),
          HiveColumns.of(files.schema(), table.first().mapping().columns(), Map.of(), convertible),
          files.format(),
          stored.location(),
          layout.columns(),
          TableDefinition.Ownership.EXTERNAL,
          TableDefinition.Growth.FOLLOW_SOURCE,
          Map.of());
    }

    FileLayout plan(
        SourceTable table, FileLayout files, PeriodLayout layout, List<String> convertible) {
      WritePlan plan = catalog.plan(wanted(table, files, layout, convertible));
      return new FileLayout(plan.format(), plan.schema());
    }

    Optional<HiveTable> find() {
      return catalog.find(name);
    }
  }

  private final SyncTarget target;
  private final @Nullable Entry increments;
  private final @Nullable Entry snapshots;
  private final @Nullable TableName latest;

  private SyncCatalog(
      SyncTarget target,
      @Nullable Entry increments,
      @Nullable Entry snapshots,
      @Nullable TableName latest) {
    this.target = target;
    this.increments = increments;
    this.snapshots = snapshots;
    this.latest = latest;
  }

  /** {@code snapshots} lies in the directory that is asked for. */
  public static SyncCatalog none(SyncTarget.Asked asked, Table snapshots, Table.Opener tables)
      throws IOException {
    return new SyncCatalog(
        new SyncTarget(
            asked.increments() == null ? null : tables.open(asked.increments()),
            snapshots,
            asked.partitionColumn(),
            asked.dtFormat(),
            null),
        null,
        null,
        null);
  }

  /**
   * A directory must be named where there is no Hive table to have one.
   *
   * @param unregistered the snapshots, if {@code names} has no table for them
   */
  public static SyncCatalog of(
      HiveLocator hive, HiveNames names, SyncTarget.Asked asked, @Nullable Table unregistered)
      throws IOException {
    Entry increments = entry(hive, names.increments(), null, asked.increments());
    Entry snapshots = entry(hive, names.snapshots(), names.latest(), asked.snapshots());
    List<HiveColumn> columns =
        Stream.of(snapshots, increments)
            .filter(Objects::nonNull)
            .flatMap(entry -> entry.find().stream())
            .map(HiveTable::partitionColumns)
            .findFirst()
            .orElse(List.of());
    HiveColumn declared = columns.isEmpty() ? null : columns.get(0);
    String hours =
        columns.size() == 2 && PeriodLayout.isHour(columns.get(1).name() + "=00")
            ? columns.get(1).name()
            : null;
    String column =
        asked.partitionColumn() == null && declared != null
            ? declared.name()
            : asked.partitionColumn();
    String pattern =
        asked.dtFormat() == null && declared != null && declared.type().endsWith("int")
            ? "yyyyMMdd"
            : asked.dtFormat();
    return new SyncCatalog(
        new SyncTarget(
            increments != null
                ? increments.stored
                : asked.increments() == null ? null : hive.tables().open(asked.increments()),
            snapshots == null ? requireNonNull(unregistered) : snapshots.stored,
            column,
            pattern,
            hours),
        increments,
        snapshots,
        names.latest());
  }

  private static @Nullable Entry entry(
      HiveLocator hive,
      @Nullable TableName name,
      @Nullable TableName latest,
      @Nullable Location asked)
      throws IOException {
    return name == null
        ? null
        : new Entry(
            hive.catalog(),
            name,
            hive.forWriting(name, asked)
                .shownThrough(
                    data ->
                        new Registrar(hive.catalog(), hive.reporter()).follow(name, latest, data)));
  }

  public SyncTarget target() {
    return target;
  }

  private List<Entry> entries() {
    return Stream.of(increments, snapshots).filter(Objects::nonNull).toList();
  }

  boolean isUsed() {
    return !entries().isEmpty();
  }

  /** Returns the table of snapshots, if it exists already. */
  Optional<HiveTable> snapshotTable() {
    return snapshots == null ? Optional.empty() : snapshots.find();
  }

  /** Adds what the catalog knows about another tool's snapshot. */
  ForeignText describe(LatestSnapshot previous, ForeignText given) {
    HiveTable table =
        given.schema() != null || previous.manifest() != null ? null : snapshotTable().orElse(null);
    return table == null
        ? given
        : requireNonNull(snapshots)
            .catalog
            .partition(table.name(), previous.partition().values())
            .orElse(table.whole())
            .description();
  }

  /** Returns the most characters that both tables show of some columns. */
  Map<String, Long> maxLengths() {
    Map<String, Long> lengths = new TreeMap<>();
    entries()
        .forEach(
            entry ->
                entry
                    .find()
                    .ifPresent(
                        table ->
                            table
                                .maxLengths()
                                .forEach(
                                    (column, most) -> lengths.merge(column, most, Math::min))));
    return lengths;
  }

  /** Returns the layout in which the table of snapshots can show the wanted one. */
  FileLayout snapshotLayout(
      SourceTable table, FileLayout wanted, PeriodLayout layout, List<String> convertible) {
    return snapshots == null ? wanted : snapshots.plan(table, wanted, layout, convertible);
  }

  FileLayout incrementLayout(
      SourceTable table, FileLayout wanted, PeriodLayout layout, List<String> convertible) {
    if (increments == null) {
      return wanted;
    }
    FileLayout own =
        increments.find().map(existing -> fromSource(existing, table, wanted)).orElse(wanted);
    return increments.plan(table, own, layout, convertible);
  }

  /**
   * Returns the source's columns with the types that their values have in this table's format. The
   * types in {@code wanted} were chosen for the table of snapshots.
   */
  private static FileLayout fromSource(HiveTable existing, SourceTable table, FileLayout wanted) {
    RowMapping mapping = table.first().mapping();
    ValueStyle.Timestamps timestamps = mapping.style().timestamps();
    FileFormat format =
        existing
            .formatFor(wanted.format())
            .withInt96Zone(timestamps == ValueStyle.Timestamps.INT96 ? table.zone().name() : null);
    return new FileLayout(
        format,
        new RowMapping(mapping.columns(), SourceTable.style(format, timestamps, table.zone()))
            .schema());
  }

  /** Makes every check that could refuse a table, and changes nothing. */
  void check(SyncPlan plan) {
    if (snapshots != null && latest != null) {
      snapshots
          .catalog
          .latestTables()
          .ifPresent(tables -> tables.checkLatest(snapshots.name, latest));
    }
    for (Entry entry : entries()) {
      // The first hour of a day is the one that a column of numbers would spell differently.

      entry
          .find()
          .ifPresent(
              table ->
                  plan.periods()
                      .forEach(
                          period ->
                              table.checkPartitionValues(
                                  plan.layout()
                                      .values(
                                          SyncPeriod.containing(
                                              period.when().day().atStartOfDay(),
                                              period.when().isHour())))));
    }
  }

  /** Creates or alters the tables. */
  void prepare(SyncPlan plan) {
    for (Entry entry : entries()) {
      entry.catalog.prepare(
          entry.wanted(
              plan.table(),
              entry.equals(snapshots) ? plan.snapshot() : plan.increment(),
              plan.layout(),
              List.of()));
    }
  }

  /** Makes the tables show what has been published. */
  void update(Reporter reporter) throws IOException {
    if (!isUsed()) {
      return;
    }
    LatestSnapshot newest = requireNonNull(LatestSnapshot.find(target.snapshots()));
    for (Entry entry : entries()) {
      new Registrar(entry.catalog, reporter)
          .registerDays(entry.name, entry.stored, newest.period());
    }
    if (snapshots != null && latest != null) {
      snapshots
          .catalog
          .latestTables()
          .ifPresent(tables -> tables.pointLatest(snapshots.name, latest, newest.published()));
    }
  }

  /** Registers a partition that was written again, if the table exists. */
  void refresh(PeriodPartition place, Partition data) {
    if (snapshots != null && snapshots.find().isPresent()) {
      snapshots.catalog.register(snapshots.name, place.values(), data);
    }
  }

  void forget(Table table, PeriodPartition day) {
    Entry entry = table.equals(target.snapshots()) ? snapshots : increments;
    if (entry != null) {
      entry.catalog.dropPartition(entry.name, day.values());
    }
  }
}
