package dev.ladle.pipeline.files;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.rows.Column;
import dev.ladle.common.rows.Mask;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.RunContext;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Lock;
import dev.ladle.extractor.read.SavedLoad;
import dev.ladle.formats.dataset.Counts;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.ForeignText;
import dev.ladle.merger.condition.HiddenValues;
import dev.ladle.merger.update.RowEdit;
import dev.ladle.tables.Partition;
import dev.ladle.tables.PeriodPartition;
import dev.ladle.tables.Table;
import dev.ladle.tables.TableState;
import dev.ladle.tables.Transaction;
import dev.ladle.tables.directory.Datasets;
import dev.ladle.tables.directory.DirectoryTable;
import dev.ladle.tables.directory.IcebergDirectory;
import dev.ladle.tables.directory.Staging;
import dev.ladle.tables.manifest.Manifest;
import dev.ladle.tables.manifest.Provenance;
import dev.ladle.tables.registry.Tables;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The {@code update} and {@code delete} commands. Every partition is read before any is written, so
 * a bad row or column changes nothing.
 */
public record EditJob(RowEdit edit, ForeignText text, boolean dryRun, RunContext context) {
  /** What happened, or would happen, to one partition. */
  public record Report(Location partition, Counts counts) {
    public boolean changes() {
      return counts.updated() + counts.deleted() > 0;
    }
  }

  /** One partition to edit. */
  private interface Target {
    Location location();

    /** Returns empty unless Ladle wrote it. */
    Optional<Partition> described() throws IOException;

    Transaction begin() throws IOException;
  }

  /** Edits a partition or, with {@code all}, each partition of a table. */
  public List<Report> run(Location path, boolean all) throws IOException {
    Table iceberg = Tables.icebergAround(path).orElse(null);
    if (iceberg != null) {
      if (all && !path.equals(iceberg.location())) {
        throw new UsageException(
            "%s is one period. Name the table's directory, or leave out --all-partitions.", path);
      }
      return run(iceberg, all ? null : Tables.periodAt(iceberg, path).period());
    }
    IcebergDirectory.refuseAround(path);
    if (!path.isDirectory()) {
      Staging.recoverIfInterrupted(path, context.reporter());
      if (!path.isDirectory()) {
        throw new LadleException(
            path + " is not a directory. Name a partition, or a table with --all-partitions.");
      }
    }
    if (!all) {
      try (Staging staging = dryRun ? null : Staging.beginBesideOthers(path, context.reporter())) {
        return edit(
            directories(path, false).stream()
                .map(each -> directory(each, () -> requireNonNull(staging)))
                .toList());
      }
    }
    // A night that is merging onto the latest snapshot would carry the old rows forward.
    try (Lock lock = dryRun ? null : new DirectoryTable(path).lock(context.reporter())) {
      List<Report> reports =
          edit(
              directories(path, true).stream()
                  .map(
                      each ->
                          directory(
                              each,
                              () ->
                                  Staging.beginUnder(
                                      requireNonNull(lock), each, context.reporter())))
                  .toList());
      dropSavedLoad(path, lock);
      return reports;
    }
  }

  /** Edits one period of an Iceberg table, or all of them if that is null. */
  public List<Report> run(Table table, @Nullable SyncPeriod only) throws IOException {
    try (Lock lock = dryRun ? null : table.lock(context.reporter())) {
      table.checkUntouched(false, context.reporter());
      TableState state = table.state();
      if (state.latest() == null || !state.owns(state.latest())) {
        throw new LadleException("%s is not an Iceberg table yet. Run ladle sync first.", table);
      }
      // The newest go last, so that a run which stops half way has not yet changed the table's
      // current rows.
      List<Report> reports =
          edit(
              state.periods().values().stream()
                  .filter(place -> only == null || place.period().equals(only))
                  .map(place -> period(table, place, lock))
                  .toList());
      if (lock != null && state.isAppended()) {
        // Each tag of a log also shows the periods before its own.
        table.rewrite(List.of(), lock, context);
      }
      dropSavedLoad(table.location(), only == null ? lock : null);
      return reports;
    }
  }

  /** An unfinished load may hold the rows that were to be removed. */
  private static void dropSavedLoad(Location table, @Nullable Lock lock) throws IOException {
    if (lock != null) {
      lock.checkHeld();
      SavedLoad.in(table).discard();
    }
  }

  private List<Report> edit(List<Target> targets) throws IOException {
    Manifest latest =
        targets.isEmpty()
            ? null
            : targets
                .get(targets.size() - 1)
                .described()
                .map(Partition::manifest)
                .filter(manifest -> manifest.provenance().day() != null)
                .orElse(null);
    List<Dataset> inputs = new ArrayList<>();
    List<Report> reports = new ArrayList<>();
    for (Target target : targets) {
      try {
        inputs.add(open(target));
        reports.add(
            new Report(
                target.location(),
                statement(target, latest).count(inputs.get(inputs.size() - 1), context)));
      } catch (LadleException e) {
        throw targets.size() > 1 && !(e instanceof UsageException)
            ? new LadleException("In " + target.location() + ": " + e.getMessage(), e).like(e)
            : e;
      }
    }
    text.warnIfUnused(inputs, context.reporter());
    for (int i = 0; i < targets.size(); i++) {
      if (!dryRun && reports.get(i).changes()) {
        reports.set(i, rewrite(targets.get(i), latest));
      }
    }
    return reports;
  }

  /** A column is known by the name that it has in the latest partition. */
  private RowEdit statement(Target target, @Nullable Manifest latest) throws IOException {
    Manifest own =
        target
            .described()
            .map(Partition::manifest)
            .filter(manifest -> manifest.provenance().day() != null)
            .orElse(null);
    if (own == null) {
      return edit;
    }
    Map<String, String> names = latest == null ? Map.of() : own.namesIn(latest);
    Map<String, Function<String, List<String>>> spellings = new HashMap<>();
    for (Column column : own.columns()) {
      String name = names.getOrDefault(column.name(), column.name());
      own.maskOf(column.name())
          .filter(mask -> !mask.equals("null") && column.type().isText())
          .ifPresent(mask -> spellings.put(name, typed -> List.of(asMasked(typed, name, mask))));
    }
    return edit.on(names, new HiddenValues(Set.of(), Set.of(), spellings));
  }

  /** A clear value would match no row, and the user would take the rows for gone. */
  private static String asMasked(String typed, String column, String mask) {
    if (mask.equals("hash") ? !Mask.isHash(typed) : !typed.startsWith("****")) {
      throw new LadleException(
          "--where gives a clear value for %s, which is stored masked by %s, so no row would match."
              + " Give the stored value, or remove a person with ladle erase.",
          column, mask);
    }
    return typed;
  }

  private Dataset open(Target target) throws IOException {
    Partition described = target.location().exists() ? null : target.described().orElse(null);
    return described != null
        ? described.data()
        : Datasets.open(target.location(), "The directory", text);
  }

  private Report rewrite(Target target, @Nullable Manifest latest) throws IOException {
    Instant startedAt = context.clock().instant();
    try (Transaction transaction = target.begin()) {
      Manifest old = transaction.partition().previous().map(Partition::manifest).orElse(null);
      RowEdit.Result result =
          statement(target, latest)
              .apply(open(target), transaction.partition().files().directory(), context);
      // The partition keeps its place in its table, and the record of the night that made it.
      if (old != null) {
        transaction.commit(
            result.data(),
            old.counts(),
            old.provenance().edited(context.clock().instant()),
            old.columnIds());
      } else {
        transaction.commit(
            result.data(),
            result.counts(),
            Provenance.of(edit.command(), startedAt, context.clock(), List.of(target.location())),
            null);
      }
      return new Report(target.location(), result.counts());
    }
  }

  private interface Stager {
    Staging begin() throws IOException;
  }

  private static Target directory(Location location, Stager stager) {
    return new Target() {
      @Override
      public Location location() {
        return location;
      }

      @Override
      public Optional<Partition> described() throws IOException {
        return Datasets.partitionAt(location);
      }

      @Override
      public Transaction begin() throws IOException {
        return new Transaction(stager.begin().keepingSideFiles());
      }
    };
  }

  private Target period(Table table, PeriodPartition place, @Nullable Lock lock) {
    return new Target() {
      @Override
      public Location location() {
        return place.location();
      }

      @Override
      public Optional<Partition> described() throws IOException {
        return table.read(place);
      }

      @Override
      public Transaction begin() throws IOException {
        return Transaction.begin(table, place, requireNonNull(lock), context.reporter());
      }
    };
  }

  private static List<Location> directories(Location directory, boolean all) throws IOException {
    List<Location.Entry> entries = directory.visibleEntries();
    long directories = entries.stream().filter(Location.Entry::directory).count();
    if (all ? directories == 0 || directories < entries.size() : directories > 0) {
      throw new UsageException(
          directory
              + (all
                  ? " must hold partitions and nothing else. Name a table's directory, or leave out"
                      + " --all-partitions."
                  : " holds partitions. Name one, or add --all-partitions."));
    }
    return all ? Datasets.partitionDirectories(directory) : List.of(directory);
  }
}
