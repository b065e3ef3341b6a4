package dev.ladle.tables.iceberg;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.RunContext;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Warning;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Lock;
import dev.ladle.formats.dataset.FileLayout;
import dev.ladle.formats.registry.Formats;
import dev.ladle.tables.Comments;
import dev.ladle.tables.ForeignChange;
import dev.ladle.tables.Partition;
import dev.ladle.tables.PendingWrite;
import dev.ladle.tables.PeriodLayout;
import dev.ladle.tables.PeriodPartition;
import dev.ladle.tables.Remains;
import dev.ladle.tables.Rewrite;
import dev.ladle.tables.Table;
import dev.ladle.tables.TableFormat;
import dev.ladle.tables.TableState;
import dev.ladle.tables.directory.DirectoryTable;
import dev.ladle.tables.directory.FormerDirectories;
import dev.ladle.tables.manifest.Manifest;
import dev.ladle.tables.manifest.SyncMode;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.jspecify.annotations.Nullable;

/**
 * An Iceberg table with a tag for each period. Until its first commit, it shows the {@code dt=}
 * partitions in its directory.
 */
public final class IcebergTable implements Table {
  private final Location location;
  private final IcebergCatalog catalog;
  private final Committer committer;
  private final Table directories;
  private @Nullable Lock lock;

  public IcebergTable(Location location, IcebergCatalog catalog) {
    this.location = location;
    this.catalog = catalog;
    this.committer = new Committer(location, catalog);
    this.directories = new DirectoryTable(location);
  }

  /** Opens a table by its directory alone. One that is in a catalog can then only be read. */
  public static Table at(Location directory) throws IOException {
    return new IcebergTable(
        directory,
        CatalogPointer.read(directory)
            .<IcebergCatalog>map(pointer -> pointer)
            .orElseGet(() -> new DirectoryCatalog(directory)));
  }

  /** Returns how to reach the catalog of a table that lies outside this directory of its copy. */
  public static Optional<String> catalogAccess(Location directory) throws IOException {
    return CatalogPointer.read(directory)
        .map(CatalogPointer::access)
        .filter(line -> !line.isEmpty());
  }

  /**
   * True if a run has set out to create the directory's table in a catalog, and has noted no
   * commit.
   */
  public static boolean awaitsFirstCommit(Location directory) throws IOException {
    return CatalogPointer.read(directory)
        .filter(pointer -> pointer.metadata().isEmpty())
        .isPresent();
  }

  private Optional<Versions> versions() throws IOException {
    return committer.versions().filter(found -> found.head().isPresent());
  }

  @Override
  public Location location() {
    return location;
  }

  @Override
  public NavigableMap<SyncPeriod, PeriodPartition> periods() throws IOException {
    Versions versions = versions().orElse(null);
    if (versions == null) {
      return directories.periods();
    }
    NavigableMap<SyncPeriod, PeriodPartition> periods = new TreeMap<>();
    if (!versions.tagged().isEmpty()) {
      PeriodLayout layout = Versions.layout(versions.manifest(versions.tagged().lastKey()));
      versions.tagged().keySet().forEach(period -> periods.put(period, place(layout, period)));
    }
    return periods;
  }

  @Override
  public PeriodPartition place(PeriodLayout layout, SyncPeriod period) {
    return new PeriodPartition(period, layout, Versions.path(location, period));
  }

  private boolean owns(PeriodPartition day) {
    return day.location().equals(Versions.path(location, day.period()));
  }

  @Override
  public boolean isFinished(PeriodPartition day) throws IOException {
    return !owns(day)
        ? directories.isFinished(day)
        : versions().filter(found -> found.tagged().containsKey(day.period())).isPresent();
  }

  @Override
  public Optional<Partition> read(PeriodPartition day) throws IOException {
    return !owns(day)
        ? directories.read(day)
        : isFinished(day)
            ? Optional.of(versions().orElseThrow().read(day.period()))
            : Optional.empty();
  }

  @Override
  public Optional<Partition> readCompacted(PeriodPartition day) throws IOException {
    Versions versions =
        versions().filter(found -> owns(day) && found.isHead(day.period())).orElse(null);
    Snapshot compacted = versions == null ? null : Maintenance.compacted(versions).orElse(null);
    return versions == null || compacted == null
        ? Optional.empty()
        : Optional.of(versions.read(day.period(), compacted));
  }

  @Override
  public Optional<Partition> acceptForeignChange(PeriodPartition day, Reporter reporter)
      throws IOException {
    Versions versions = versions().orElse(null);
    String change =
        versions == null ? null : ForeignChanges.find(versions, Reporter.NONE).orElse(null);
    if (versions == null || change == null) {
      return Optional.empty();
    }
    if (!Maintenance.mayKeepChange(versions) || !versions.isHead(day.period())) {
      throw new LadleException(
          "Ladle cannot go on from what another engine has made of the Iceberg table %s: %s. Undo"
              + " that with ladle sync --full.",
          catalog, change);
    }
    committer.checkUntouched(versions, true, Reporter.NONE);
    reporter.warning(
        Warning.FOREIGN_CHANGE,
        "This run goes on from another engine's change: %s. No increment holds it, and the audit"
            + " still makes each row that the source has equal to the source.",
        change);
    return Optional.of(versions.read(day.period(), versions.metadata().currentSnapshot()));
  }

  @Override
  public Location note(PeriodPartition day, String name) {
    return location.child(".ladle-notes").child(day.period().toString()).child(name);
  }

  @Override
  public TableFormat format() {
    return TableFormat.ICEBERG;
  }

  @Override
  public void checkAccepts(FileLayout files, PeriodLayout layout, SyncMode mode)
      throws IOException {
    if (!files.format().isSameKind(Formats.DEFAULT)) {
      throw new UsageException(
          "Ladle writes Iceberg tables in Parquet only. Leave out %s.", files.format().option());
    }
    if (location.toString().matches("(?s).*[#?].*")) {
      throw new UsageException(
          "Some of Iceberg's readers would cut the path %s at its # or ?. Choose a directory"
              + " without one.",
          location);
    }
    if (mode == SyncMode.APPEND && versions().isEmpty()) {
      for (PeriodPartition day : directories.state().readFinished().values()) {
        if (adoptable(day)
            .filter(
                found ->
                    layout.columns().stream()
                        .allMatch(column -> found.manifest().schema().indexOf(column) < 0))
            .isEmpty()) {
          throw new LadleException(
              "%s is not Parquet that ladle sync wrote, or has a column named like its partition,"
                  + " so an Iceberg table of this log would lack its rows. Choose another"
                  + " --increment-dir, and fill it with ladle rebuild.",
              day.location());
        }
      }
    }
    for (String column : layout.columns()) {
      if (mode == SyncMode.APPEND && files.schema().indexOf(column) >= 0) {
        throw new LadleException(
            "The rows have a column %s, which is also the name of their partition's. Give it"
                + " another with --rename-column.",
            column);
      }
    }
  }

  @Override
  public void checkUntouched(boolean mayDiscard, Reporter reporter) throws IOException {
    if (catalog instanceof CatalogPointer) {
      reporter.notice(
          "Without its catalog, %s is read as Ladle last left it, and changes by other engines are"
              + " not seen.",
          location);
    }
    Versions versions = committer.versions().orElse(null);
    if (versions != null) {
      versions.checkLogIsTagged();
      committer.checkUntouched(versions, mayDiscard, reporter);
    }
  }

  @Override
  public Optional<ForeignChange> foreignChange() throws IOException {
    Versions versions = versions().orElse(null);
    return versions == null ? Optional.empty() : ChangedRows.of(versions);
  }

  @Override
  public Lock lock(Reporter reporter) throws IOException {
    if (catalog instanceof CatalogPointer pointer) {
      throw pointer.refusal();
    }
    Lock taken = directories.lock(reporter);
    try {
      committer.reload();
      committer.point();
      for (Location staging : taken.list(location, IcebergWrite.STAGING)) {
        staging.delete();
      }
      lock = taken;
      return taken;
    } catch (IOException | RuntimeException e) {
      try (taken) {
        throw e;
      }
    }
  }

  /**
   * A log needs all of its partitions, and a snapshot only the latest. Other files wait for the
   * next merge.
   */
  @Override
  public boolean adopt(Reporter reporter) throws IOException {
    Versions versions = versions().orElse(null);
    List<PeriodPartition> days;
    if (versions != null) {
      // A run may have died while it copied a log.
      days =
          state().isAppended()
              ? List.copyOf(
                  directories
                      .state()
                      .readFinished()
                      .tailMap(versions.tagged().lastKey(), false)
                      .values())
              : List.of();
    } else {
      TableState found = directories.state();
      days =
          found.isAppended()
              ? List.copyOf(found.readFinished().values())
              : Stream.ofNullable(found.latest()).toList();
    }
    boolean adopted = false;
    for (PeriodPartition day : days) {
      Partition stored = adoptable(day).orElse(null);
      if (stored != null) {
        reporter.notice(
            "Copied %s to %s.",
            day.location(),
            commit(day.period(), stored, Comments.NONE, RunContext.serial(reporter)).location());
        adopted = true;
      }
    }
    if (versions().isPresent() && committer.root().equals(location)) {
      FormerDirectories.hide(location, requireNonNull(lock), reporter);
    }
    return adopted;
  }

  private Optional<Partition> adoptable(PeriodPartition day) throws IOException {
    return directories
        .read(day)
        .filter(
            found ->
                found.provenance().day() != null
                    && found.manifest().format().isSameKind(Formats.DEFAULT));
  }

  @Override
  public PendingWrite begin(PeriodPartition day, Reporter reporter) {
    return new IcebergWrite(
        this, day, location.child(IcebergWrite.STAGING + UUID.randomUUID()), reporter);
  }

  Partition commit(SyncPeriod period, Partition staged, Comments comments, RunContext context)
      throws IOException {
    return new PeriodCommit(location, committer, period, context)
        .run(staged.manifest(), staged.data(), comments, requireNonNull(lock));
  }

  @Override
  public void expire(PeriodPartition day, Lock held, Reporter reporter) throws IOException {
    held.checkHeld();
    new Expiry(location, committer, held, reporter).remove(day.period());
    note(day, "any").parent().delete();
  }

  @Override
  public void rewrite(List<Rewrite> rewrites, Lock held, RunContext context) throws IOException {
    Versions versions = versions().orElse(null);
    if (versions == null) {
      // Only a first commit that died can have left these, and none may land once they are gone.
      if (!OrphanFiles.unlisted(location, committer.root(), Set.of()).own().isEmpty()) {
        throw new LadleException(
            "%s has the files of a first commit that did not finish. Run ladle sync first.",
            location);
      }
    } else if (!rewrites.isEmpty() || !remains().own().isEmpty()) {
      Location staging = location.child(IcebergWrite.STAGING + UUID.randomUUID());
      try {
        new HistoryRewrite(committer, versions, staging).run(rewrites, held, context);
      } finally {
        staging.delete();
      }
    }
  }

  @Override
  public Remains remains() throws IOException {
    Versions versions = versions().orElse(null);
    return versions == null
        ? OrphanFiles.unlisted(location, committer.root(), Set.of())
        : IcebergRemains.of(location, versions);
  }

  @Override
  public Map<PeriodPartition, List<Manifest>> manifests() throws IOException {
    Map<PeriodPartition, List<Manifest>> manifests = new LinkedHashMap<>();
    versions()
        .ifPresent(
            versions ->
                versions
                    .manifests()
                    .forEach(
                        (period, all) ->
                            manifests.put(place(Versions.layout(all.get(0)), period), all)));
    return manifests;
  }

  @Override
  public String toString() {
    return location.toString();
  }
}
