package dev.ladle.pipeline.run;

import dev.ladle.common.model.SyncPeriod;
import dev.ladle.pipeline.source.AppendedPartitions;
import dev.ladle.pipeline.source.LatestSnapshot;
import dev.ladle.tables.Partition;
import dev.ladle.tables.PeriodPartition;
import dev.ladle.tables.manifest.Manifest;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides from which period on an append table wants its source's rows. */
record CopyStart(Night night) {
  /**
   * Returns where retention or the start of a backfill makes the copy begin, or null if it has the
   * whole past. What retention has left out stays out, until a backfill asks for it.
   */
  @Nullable SyncPeriod firstWanted(SyncPeriod period, @Nullable Partition stored)
      throws IOException {
    SyncPeriod possible = AppendedPartitions.firstPossible(period.isHour());
    LatestSnapshot previous = night.seen().previous();
    Manifest latest = previous == null ? null : previous.manifest();
    List<SyncPeriod> starts = new ArrayList<>(List.of(possible));
    if (backfillsBeforeAll()) {
      starts.add(startOfBackfill(latest));
    } else {
      Stream.concat(Stream.ofNullable(latest), Stream.ofNullable(stored).map(Partition::manifest))
          .forEach(manifest -> manifest.provenance().skipsBefore().ifPresent(starts::add));
    }
    Integer kept = night.request().oldRows().periodsKept();
    if (kept != null) {
      starts.add(period.plus(1 - kept));
    }
    SyncPeriod first = Collections.max(starts);
    return first.equals(possible) ? null : first;
  }

  private boolean backfillsBeforeAll() throws IOException {
    return night.request().oldRows().startsAtFirst()
        && !night.seen().periods().isEmpty()
        && oldest().filter(place -> place.period().isBefore(firstAsked())).isEmpty();
  }

  /** A backfill gives up none of the past that the copy already answers for. */
  private SyncPeriod startOfBackfill(@Nullable Manifest latest) throws IOException {
    PeriodPartition place = oldest().orElse(null);
    Partition oldest = place == null ? null : night.target().snapshots().read(place).orElse(null);
    return place == null
            || oldest == null
            || latest == null
            || !AppendedPartitions.answersForPast(oldest.provenance())
        ? firstAsked()
        : Collections.min(
            List.of(
                firstAsked(),
                AppendedPartitions.firstWanted(
                    place.period(), oldest.provenance(), latest.provenance())));
  }

  private SyncPeriod firstAsked() {
    return night.seen().periods().get(0);
  }

  private Optional<PeriodPartition> oldest() throws IOException {
    return night.target().snapshots().periods().values().stream()
        .filter(place -> !place.period().isUnstamped())
        .findFirst();
  }
}
