package dev.ladle.pipeline.run;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.run.Reporter;
import dev.ladle.common.storage.Location;
import dev.ladle.formats.dataset.ForeignText;
import dev.ladle.pipeline.hive.HiveLocator;
import dev.ladle.pipeline.hive.HiveNames;
import dev.ladle.pipeline.plan.HiveLayouts;
import dev.ladle.pipeline.plan.Plan;
import dev.ladle.pipeline.plan.SyncTarget;
import dev.ladle.pipeline.source.LatestSnapshot;
import dev.ladle.tables.Partition;
import dev.ladle.tables.PeriodLayout;
import dev.ladle.tables.PeriodPartition;
import dev.ladle.tables.Table;
import dev.ladle.tables.TableState;
import dev.ladle.tables.hive.Catalog;
import dev.ladle.tables.hive.HiveColumn;
import dev.ladle.tables.hive.HiveTable;
import dev.ladle.tables.hive.Registrar;
import dev.ladle.tables.hive.TableName;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table's increments and snapshots as tables in a catalog. Without a catalog, it does nothing.
 */
public final class SyncCatalog {
  /** One of the two tables, and where its partitions are stored. */
  private record Entry(Catalog catalog, TableName name, Table stored) {
    HiveLayouts.Declared declared() {
      return new HiveLayouts.Declared(
          name, stored.location(), find().orElse(null), catalog.planner(name));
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
    if (name == null) {
      return null;
    }
    Table stored = hive.forWriting(name, asked);
    return new Entry(
        hive.catalog(),
        name,
        stored.shownThrough(
            data -> new Registrar(hive.catalog(), hive.reporter()).follow(name, latest, data)));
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

  /** Adds what the catalog knows about another tool's partition. */
  public ForeignText describe(LatestSnapshot stored, ForeignText given) {
    Entry entry = entryOf(stored.table());
    HiveTable table =
        given.schema() != null || stored.manifest() != null || entry == null
            ? null
            : entry.find().orElse(null);
    return table == null
        ? given
        : requireNonNull(entry)
            .catalog
            .partition(table.name(), stored.partition().values())
            .orElse(table.whole())
            .description();
  }

  private @Nullable Entry entryOf(Table table) {
    return table.equals(target.snapshots())
        ? snapshots
        : table.equals(target.increments()) ? increments : null;
  }

  /**
   * Brings the figures of the registered partitions up to date after an erasure, and registers no
   * other.
   */
  public void refreshErased() throws IOException {
    for (Entry entry : entries()) {
      Set<List<String>> registered =
          entry.find().isEmpty() ? Set.of() : Set.copyOf(entry.catalog.partitions(entry.name));
      TableState state = entry.stored.state();
      for (PeriodPartition place : state.readFinished().values()) {
        Partition data =
            registered.contains(place.values()) ? entry.stored.read(place).orElse(null) : null;
        if (data != null && data.provenance().erasedAt() != null) {
          entry.catalog.refresh(entry.name, place.values(), data);
          TableName shown = latest;
          if (entry.equals(snapshots) && shown != null && place.equals(state.latest())) {
            entry
                .catalog
                .latestTables()
                .ifPresent(tables -> tables.pointLatest(entry.name, shown, data));
          }
        }
      }
    }
  }

  HiveLayouts layouts() {
    return new HiveLayouts(
        snapshots == null ? null : snapshots.declared(),
        increments == null ? null : increments.declared());
  }

  /** Fails if the name for the latest partition is another table's. */
  void checkLatest() {
    if (snapshots != null && latest != null) {
      snapshots
          .catalog
          .latestTables()
          .ifPresent(tables -> tables.checkLatest(snapshots.name, latest));
    }
  }

  /** Creates or alters the tables. */
  void prepare(Night night) {
    HiveLayouts hive = night.seen().hive();
    Plan.Shape shape = night.shape();
    for (Entry entry : entries()) {
      boolean ofSnapshots = entry.equals(snapshots);
      entry.catalog.prepare(
          requireNonNull(ofSnapshots ? hive.snapshots() : hive.increments())
              .wanted(
                  night.table(),
                  ofSnapshots ? shape.snapshot() : shape.increment(),
                  shape.layout(),
                  List.of()));
    }
  }

  /** Makes the tables show what has been published. */
  void update(Reporter reporter) throws IOException {
    if (!isUsed()) {
      return;
    }
    LatestSnapshot newest = requireNonNull(LatestSnapshot.of(target.snapshots().state()));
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
    Entry entry = entryOf(table);
    if (entry != null) {
      entry.catalog.dropPartition(entry.name, day.values());
    }
  }
}
