package dev.ladle.pipeline.status;

import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.run.Reporter;
import dev.ladle.pipeline.logged.SlotPins;
import dev.ladle.pipeline.plan.RememberedSettings;
import dev.ladle.pipeline.source.LatestSnapshot;
import dev.ladle.tables.PeriodPartition;
import dev.ladle.tables.Table;
import dev.ladle.tables.TableState;
import dev.ladle.tables.manifest.Manifest;
import dev.ladle.tables.manifest.Provenance;
import dev.ladle.tables.registry.Tables;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.YearMonth;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The state of one table's snapshots.
 *
 * @param latest null if {@code sync} has made none
 * @param clearPeriods how many hold values that the table now masks or excludes
 * @param gaps the stretches of days that have no snapshot, between the first and the last
 */
public record TableStatus(
    @Nullable LatestSnapshot latest,
    List<Gap> gaps,
    List<PeriodPartition> newestFirst,
    @Nullable FailureRecord failure,
    int clearPeriods,
    Map<String, List<String>> settings,
    List<SlotPins.Status> slots) {
  /** Both days are inside the gap. */
  public record Gap(SyncPeriod from, SyncPeriod to) {}

  private static final Duration CLOCK_SKEW = Duration.ofMinutes(5);

  /** With {@code monthly}, the days after each month's last snapshot were removed on purpose. */
  public static TableStatus of(Table snapshots, boolean monthly, Reporter reporter)
      throws IOException {
    snapshots.checkUntouched(false, reporter);
    TableState state = snapshots.state();
    LatestSnapshot latest = LatestSnapshot.of(state);
    if (latest != null && latest.manifest() != null) {
      // Opening the data checks the files against the manifest.
      latest.published().data();
    }
    NavigableMap<SyncPeriod, PeriodPartition> days = state.readFinished();
    Map<String, List<String>> settings = RememberedSettings.of(state).values();
    return new TableStatus(
        latest,
        gaps(
            days.keySet().stream().filter(day -> !day.isUnstamped()).toList(),
            monthly || settings.containsKey("keep-monthly")),
        List.copyOf(days.descendingMap().values()),
        FailureRecord.read(snapshots).orElse(null),
        state.manifest() == null || !state.manifest().choices().hidesValues()
            ? 0
            : new ClearValues(state.manifest()).periods(Tables.ofCopy(snapshots, null)).size(),
        settings,
        SlotPins.of(snapshots).statusOf(snapshots));
  }

  public @Nullable Manifest manifest() {
    return latest == null ? null : latest.manifest();
  }

  private static List<Gap> gaps(List<SyncPeriod> days, boolean monthly) {
    List<Gap> gaps = new ArrayList<>();
    boolean amongMonthly = monthly;
    for (int i = 1; i < days.size(); i++) {
      SyncPeriod before = days.get(i - 1);
      amongMonthly &= !YearMonth.from(before.day()).equals(YearMonth.from(days.get(i).day()));
      if (!amongMonthly && before.plus(1).isBefore(days.get(i))) {
        gaps.add(new Gap(before.plus(1), days.get(i).plus(-1)));
      }
    }
    return gaps;
  }

  /** Returns the moment up to which the latest snapshot holds every change. */
  public Optional<OffsetDateTime> completeUntil() {
    return Optional.ofNullable(manifest()).flatMap(found -> found.provenance().completeUntil());
  }

  /**
   * Returns the moment that the latest snapshot claims, if a wrong clock has put that in the
   * future.
   */
  public Optional<OffsetDateTime> futureClaim(Instant now) {
    return window()
        .map(Provenance.Window::completeUntil)
        .filter(claimed -> claimed.toInstant().isAfter(now.plus(CLOCK_SKEW)));
  }

  public Optional<String> heldBackBy() {
    return window().map(Provenance.Window::heldBackBy);
  }

  private Optional<Provenance.Window> window() {
    return Optional.ofNullable(manifest()).map(found -> found.provenance().window());
  }
}
