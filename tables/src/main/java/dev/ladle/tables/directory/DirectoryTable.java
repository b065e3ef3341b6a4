package dev.ladle.tables.directory;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Problem;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.RunContext;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Words;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Lock;
import dev.ladle.tables.Partition;
import dev.ladle.tables.PendingWrite;
import dev.ladle.tables.PeriodLayout;
import dev.ladle.tables.PeriodPartition;
import dev.ladle.tables.Remains;
import dev.ladle.tables.Rewrite;
import dev.ladle.tables.Table;
import dev.ladle.tables.TableFormat;
import dev.ladle.tables.TableState;
import dev.ladle.tables.Transaction;
import dev.ladle.tables.manifest.Manifest;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table in Hive's layout: a directory with a subdirectory such as {@code dt=DAY} for each day.
 */
public record DirectoryTable(
    Location location, List<PeriodPartition> elsewhere, @Nullable Consumer<Partition> catalog)
    implements Table {
  private static final String SNAPSHOTS = "dwd_";
  private static final String INCREMENTS = "ods_";

  public DirectoryTable(Location location) {
    this(location, List.of(), null);
  }

  public static Location increments(Location warehouse, String table) {
    return named(warehouse, INCREMENTS, table);
  }

  public static Location snapshots(Location warehouse, String table) {
    return named(warehouse, SNAPSHOTS, table);
  }

  private static Location named(Location warehouse, String prefix, String table) {
    if (table.contains("/")) {
      throw new UsageException("The table's name %s cannot name a directory.", Words.quoted(table))
          .as(Problem.TABLE_NAME_IS_PATH);
    }
    return warehouse.child(prefix + table);
  }

  /** Finds a warehouse's snapshots by table name. A table's own directory gives that table. */
  public static Map<String, Table> findSnapshots(Location directory, Table.Opener opener)
      throws IOException {
    Map<String, Table> tables = new TreeMap<>();
    List<String> names =
        directory.listIfPresent().stream()
            .filter(Location.Entry::directory)
            .map(Location.Entry::name)
            .toList();
    for (String name : names) {
      if (name.startsWith(SNAPSHOTS)) {
        tables.put(name.substring(SNAPSHOTS.length()), opener.open(directory.child(name)));
      }
    }
    for (String name : names) {
      if (name.startsWith(INCREMENTS) && !tables.containsKey(name.substring(INCREMENTS.length()))) {
        Table table = opener.open(directory.child(name));
        if (table.state().isAppended() || table.periods().isEmpty()) {
          tables.put(name.substring(INCREMENTS.length()), table);
        }
      }
    }
    if (tables.isEmpty() && !opener.open(directory).periods().isEmpty()) {
      tables.put(directory.name().replaceFirst("^" + SNAPSHOTS, ""), opener.open(directory));
    }
    return tables;
  }

  /** Returns this table with a period that a catalog has registered at another location. */
  public DirectoryTable including(PeriodPartition day) {
    return new DirectoryTable(
        location, Stream.concat(elsewhere.stream(), Stream.of(day)).toList(), catalog);
  }

  @Override
  public DirectoryTable shownThrough(Consumer<Partition> other) {
    return new DirectoryTable(location, elsewhere, other);
  }

  @Override
  public NavigableMap<SyncPeriod, PeriodPartition> periods() throws IOException {
    NavigableMap<SyncPeriod, PeriodPartition> partitions = new TreeMap<>();
    List<PeriodPartition> days = dayDirectories();
    boolean hourly = isHourly(days);
    for (PeriodPartition day : days) {
      for (PeriodPartition partition : hourly ? hoursOf(day) : List.of(day)) {
        PeriodPartition twin = partitions.put(partition.period(), partition);
        if (twin != null) {
          throw new LadleException(
              "%s has both %s and %s for one day. Move one away.",
              location, twin.location().name(), partition.location().name());
        }
      }
    }
    for (PeriodPartition other : elsewhere) {
      // Once Ladle has written the period in the table's own directory, that is the newer version.

      if (read(place(other.layout(), other.period())).isEmpty()) {
        partitions.put(other.period(), other);
      }
    }
    return partitions;
  }

  List<PeriodPartition> dayDirectories() throws IOException {
    return daysAmong(location.listIfPresent());
  }

  private List<PeriodPartition> daysAmong(List<Location.Entry> entries) {
    List<PeriodPartition> days = new ArrayList<>();
    for (Location.Entry entry : entries) {
      String[] sides = entry.name().split("=", 2);
      if (entry.directory() && sides.length == 2) {
        PeriodLayout.parse(List.of(sides[0]), List.of(sides[1]), location.child(entry.name()))
            .ifPresent(days::add);
      }
    }
    return days;
  }

  /**
   * The newest day that holds anything decides, so that a table of days need not list each of them.
   */
  private static boolean isHourly(List<PeriodPartition> days) throws IOException {
    for (int i = days.size() - 1; i >= 0; i--) {
      List<Location.Entry> entries = days.get(i).location().list();
      if (!entries.isEmpty()) {
        return entries.stream()
            .anyMatch(
                entry ->
                    PeriodLayout.isHour(entry.name().replaceFirst("^\\.(.*)\\.ladle-.*", "$1")));
      }
    }
    return false;
  }

  private static List<PeriodPartition> hoursOf(PeriodPartition day) throws IOException {
    List<PeriodPartition> hours = new ArrayList<>();
    for (Location.Entry entry : day.location().list()) {
      String[] sides = entry.name().split("=", 2);
      if (entry.directory() && sides.length == 2) {
        PeriodLayout.parse(
                List.of(day.layout().column(), sides[0]),
                List.of(day.values().get(0), sides[1]),
                day.location().child(entry.name()))
            .ifPresent(hours::add);
      }
    }
    return hours;
  }

  @Override
  public PeriodPartition place(PeriodLayout layout, SyncPeriod period) {
    return new PeriodPartition(period, layout, layout.directory(location, period));
  }

  /**
   * Hive makes an empty directory for a new partition, and a job that died leaves {@code
   * _temporary} or {@code _SUCCESS} in one. Neither is a finished day.
   */
  @Override
  public boolean isFinished(PeriodPartition day) throws IOException {
    List<Location.Entry> entries = day.location().listIfPresent();
    return !CopyReplacement.isUnfinished(entries)
        && entries.stream()
            .anyMatch(entry -> entry.isVisible() || entry.name().equals(Manifest.FILE_NAME));
  }

  @Override
  public Optional<Partition> read(PeriodPartition day) throws IOException {
    return Datasets.partitionAt(day.location());
  }

  @Override
  public TableFormat format() {
    return TableFormat.HIVE;
  }

  @Override
  public Location note(PeriodPartition place, String name) {
    return place.location().child(name);
  }

  @Override
  public Lock lock(Reporter reporter) throws IOException {
    return Staging.lockTable(
        location,
        entries -> {
          List<PeriodPartition> days = daysAmong(entries);
          return isHourly(days) ? days.stream().map(PeriodPartition::location).toList() : List.of();
        },
        catalog,
        reporter);
  }

  @Override
  public PendingWrite begin(PeriodPartition day, Reporter reporter) throws IOException {
    return Staging.begin(day.location(), catalog, reporter);
  }

  @Override
  public void expire(PeriodPartition day, Lock lock, Reporter reporter) throws IOException {
    try (Staging staging = Staging.begin(day.location(), catalog, reporter)) {
      // No other run can take the table from here on without taking this partition too.
      lock.checkHeld();
      staging.removeTarget();
    }
    if (day.period().isHour() && day.location().parent().list().isEmpty()) {
      day.location().parent().deleteEmpty();
    }
  }

  @Override
  public void rewrite(List<Rewrite> rewrites, Lock lock, RunContext context) throws IOException {
    for (Rewrite rewrite : rewrites) {
      Staging staging = Staging.begin(rewrite.place().location(), catalog, context.reporter());
      try (Transaction transaction = new Transaction(staging)) {
        lock.checkHeld();
        staging.keepJobCommitLog();
        new PartitionRewrite(rewrite, transaction).commit(context.threads());
      }
    }
  }

  @Override
  public Remains remains() throws IOException {
    return DirectoryRemains.of(this);
  }

  /**
   * Returns where a table's increments usually lie, or its snapshots if these are the increments.
   */
  public static Optional<Location> sibling(Location table) {
    String name = table.name();
    return name.startsWith(SNAPSHOTS)
        ? Optional.of(increments(table.parent(), name.substring(SNAPSHOTS.length())))
        : name.startsWith(INCREMENTS)
            ? Optional.of(snapshots(table.parent(), name.substring(INCREMENTS.length())))
            : Optional.empty();
  }

  @Override
  public String toString() {
    return location.toString();
  }

  @Override
  public boolean isInterrupted(TableState state) throws IOException {
    if (!location.renamesAtomically()) {
      return !state.periods().isEmpty()
          && !state.periods().lastEntry().getValue().equals(state.latest());
    }
    List<Location> parents = new ArrayList<>(List.of(location));
    if (state.isEmpty() || requireNonNull(state.latest()).period().isHour()) {
      dayDirectories().stream()
          .max(Comparator.comparing(PeriodPartition::period))
          .ifPresent(day -> parents.add(day.location()));
    }
    for (Location parent : location.exists() ? parents : List.<Location>of()) {
      if (parent.list().stream().anyMatch(entry -> entry.name().endsWith(".ladle-old"))) {
        return true;
      }
    }
    return false;
  }
}
