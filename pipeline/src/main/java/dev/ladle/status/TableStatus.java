package dev.ladle.status;

import dev.ladle.partition.Datasets;
import dev.ladle.partition.Manifest;
import dev.ladle.partition.Provenance;
import dev.ladle.run.LadleException;
import dev.ladle.storage.Location;
import dev.ladle.table.DayTable;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.YearMonth;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The state of one table's snapshots.
 *
 * @param latest null if {@code sync} has made none
 * @param gaps the stretches of days that have no snapshot, between the first and the last
 */
public record TableStatus(
    DayTable.@Nullable Partition latest,
    @Nullable Manifest manifest,
    List<Gap> gaps,
    List<DayTable.Partition> newestFirst) {
  /** Both days are inside the gap. */
  public record Gap(LocalDate from, LocalDate to) {}

  private static final String SNAPSHOTS = "dwd_";
  private static final Duration CLOCK_SKEW = Duration.ofMinutes(5);

  /** The tables of a warehouse by name. A table's own directory stands for that table. */
  public static Map<String, DayTable> find(Location directory) throws IOException {
    Map<String, DayTable> tables = new TreeMap<>();
    for (Location.Entry entry : directory.exists() ? directory.list() : List.<Location.Entry>of()) {
      if (entry.directory() && entry.name().startsWith(SNAPSHOTS)) {
        tables.put(
            entry.name().substring(SNAPSHOTS.length()),
            new DayTable(directory.child(entry.name())));
      }
    }
    if (tables.isEmpty() && new DayTable(directory).latest().isPresent()) {
      tables.put(directory.name().replaceFirst("^" + SNAPSHOTS, ""), new DayTable(directory));
    }
    if (tables.isEmpty()) {
      throw new LadleException(
          directory
              + " holds no snapshots. Name the --warehouse-dir that sync writes to, or give"
              + " --config.");
    }
    return tables;
  }

  /** With {@code monthly}, the days after each month's last snapshot were removed on purpose. */
  public static TableStatus of(DayTable snapshots, boolean monthly) throws IOException {
    List<DayTable.Partition> newestFirst =
        List.copyOf(snapshots.finishedDays().descendingMap().values());
    if (newestFirst.isEmpty()) {
      return new TableStatus(null, null, List.of(), newestFirst);
    }
    DayTable.Partition latest = newestFirst.get(0);
    Manifest manifest = Manifest.read(latest.location()).orElse(null);
    if (manifest != null) {
      Datasets.published(latest.location(), manifest);
    }
    return new TableStatus(
        latest,
        manifest,
        gaps(newestFirst.stream().map(DayTable.Partition::day).sorted().toList(), monthly),
        newestFirst);
  }

  private static List<Gap> gaps(List<LocalDate> days, boolean monthly) {
    List<Gap> gaps = new ArrayList<>();
    boolean amongMonthly = monthly;
    for (int i = 1; i < days.size(); i++) {
      LocalDate before = days.get(i - 1);
      amongMonthly &= !YearMonth.from(before).equals(YearMonth.from(days.get(i)));
      if (!amongMonthly && before.plusDays(1).isBefore(days.get(i))) {
        gaps.add(new Gap(before.plusDays(1), days.get(i).minusDays(1)));
      }
    }
    return gaps;
  }

  /** The moment up to which the latest snapshot holds every change. */
  public Optional<OffsetDateTime> completeUntil() {
    return Optional.ofNullable(manifest).flatMap(found -> found.provenance().completeUntil());
  }

  /** The moment that the latest snapshot claims, if a wrong clock has put that in the future. */
  public Optional<OffsetDateTime> futureClaim() {
    return window()
        .map(Provenance.Window::completeUntil)
        .filter(claimed -> claimed.toInstant().isAfter(Instant.now().plus(CLOCK_SKEW)));
  }

  public Optional<String> heldBackBy() {
    return window().map(Provenance.Window::heldBackBy);
  }

  private Optional<Provenance.Window> window() {
    return Optional.ofNullable(manifest).map(found -> found.provenance().window());
  }
}
