package dev.ladle.pipeline.erase;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.run.Closer;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.RunContext;
import dev.ladle.common.run.Tasks;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Lock;
import dev.ladle.common.storage.TemporaryFiles;
import dev.ladle.extractor.read.SavedLoad;
import dev.ladle.formats.dataset.ForeignText;
import dev.ladle.pipeline.run.SyncCatalog;
import dev.ladle.pipeline.source.LatestSnapshot;
import dev.ladle.pipeline.source.SourceTable;
import dev.ladle.pipeline.status.FailureRecord;
import dev.ladle.tables.Partition;
import dev.ladle.tables.PeriodPartition;
import dev.ladle.tables.Rewrite;
import dev.ladle.tables.Table;
import dev.ladle.tables.TableFormat;
import dev.ladle.tables.TableState;
import dev.ladle.tables.registry.LinkStore;
import dev.ladle.tables.registry.Tables;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** All that is stored of one source table. */
final class StoredCopy {
  private final SyncCatalog catalog;
  private final ForeignText text;
  private final RunContext context;
  private final Map<Location, Lock> locks = new HashMap<>();
  private List<Table> tables;

  StoredCopy(SyncCatalog catalog, ForeignText text, RunContext context) {
    this.catalog = catalog;
    this.text = text;
    this.context = context;
    this.tables = catalog.target().tables();
  }

  Table snapshots() {
    return catalog.target().snapshots();
  }

  List<Table> tables() {
    return tables;
  }

  /**
   * Finds its tables, and returns the latest snapshot if there is one.
   *
   * @param held gets their locks; null to take none
   */
  @Nullable LatestSnapshot open(@Nullable Closer held) throws IOException {
    lock(held);
    tables = Tables.ofCopy(snapshots(), catalog.target().increments());
    lock(held);
    for (Table table : tables) {
      // The caller decides on another engine's change of rows.
      if (table.foreignChange().isEmpty()) {
        table.checkUntouched(false, context.reporter());
      }
    }
    LatestSnapshot latest = LatestSnapshot.of(snapshots().state());
    if (latest != null && latest.source() == null) {
      throw SourceTable.notMadeBySync(latest.location());
    }
    return latest;
  }

  private void lock(@Nullable Closer held) throws IOException {
    for (Table table : tables) {
      if (held != null && !locks.containsKey(table.location())) {
        locks.put(table.location(), held.add(table.lock(context.reporter())));
      }
    }
  }

  Lock lockOf(Table table) {
    return requireNonNull(locks.get(table.location()));
  }

  List<StoredPeriod> periods() throws IOException {
    return periods(place -> true);
  }

  /** Another tool's files may need a description, so a caller can pass over some. */
  List<StoredPeriod> periods(Tasks.Work<PeriodPartition, Boolean> wantsForeign) throws IOException {
    List<StoredPeriod> periods = new ArrayList<>();
    for (Table table : tables) {
      TableState state = table.state();
      for (PeriodPartition place : state.readFinished().values()) {
        Partition partition = state.owns(place) ? table.read(place).orElse(null) : null;
        if (partition != null) {
          periods.add(
              new StoredPeriod(
                  table,
                  place,
                  partition.manifest(),
                  partition.data(),
                  partition.removals().stream().map(partition::keys).toList()));
        } else if (state.owns(place) && wantsForeign.run(place)) {
          periods.add(
              new StoredPeriod(
                  table,
                  place,
                  null,
                  Tables.data(
                      place.location(),
                      "The partition",
                      catalog.describe(new LatestSnapshot(table, place, null), text)),
                  List.of()));
        }
      }
    }
    return periods;
  }

  /** Applies the rewrites that {@code plan} gives for some periods. */
  void rewrite(List<StoredPeriod> periods, Function<StoredPeriod, @Nullable Rewrite> plan)
      throws IOException {
    for (Table table : tables) {
      List<Rewrite> rewrites =
          periods.stream()
              .filter(period -> period.table().equals(table))
              .flatMap(period -> Stream.ofNullable(plan.apply(period)))
              .toList();
      if (!rewrites.isEmpty()) {
        table.rewrite(rewrites, lockOf(table), context);
      }
    }
  }

  /** Removes what may hold any row and is no part of a period, and then fails if any is left. */
  void removeRemains() throws IOException {
    TemporaryFiles.removeAbandoned();
    for (Table table : tables) {
      lockOf(table).checkHeld();
      SavedLoad.in(table.location()).discard();
      LinkStore.of(table).directory().delete();
      FailureRecord.dropMessage(table);
      table.rewrite(List.of(), lockOf(table), context);
      List<String> left = table.remains().own();
      if (!left.isEmpty()) {
        throw new LadleException(
            "The erasure is not finished, because %s is still there. Run it again.", left.get(0));
      }
    }
    catalog.refreshErased();
  }

  /** Returns what may hold the table's rows, and is not Ladle's to change. */
  List<String> beyondReach() throws IOException {
    Set<String> found = new LinkedHashSet<>();
    for (Table table : tables) {
      found.addAll(table.remains().foreign());
      TableState state = table.state();
      state.periods().values().stream()
          .filter(place -> table.format() == TableFormat.HIVE && !state.owns(place))
          .forEach(place -> found.add(place.location().toString()));
      if (table.location().exists()) {
        table.location().keeperOfDeleted().ifPresent(found::add);
      }
    }
    Location sibling = Tables.sibling(snapshots()).orElse(null);
    if (sibling != null
        && tables.stream().noneMatch(table -> table.location().equals(sibling))
        && sibling.exists()
        && !sibling.visibleEntries().isEmpty()) {
      found.add(sibling + ", which this table's mode does not use");
    }
    return List.copyOf(found);
  }
}
