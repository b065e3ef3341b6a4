package dev.ladle.pipeline.source;

import dev.ladle.common.model.SyncPeriod;
import dev.ladle.tables.Partition;
import dev.ladle.tables.PeriodPartition;
import dev.ladle.tables.Table;
import dev.ladle.tables.manifest.Provenance;
import dev.ladle.tables.manifest.SyncMode;
import java.io.IOException;
import java.time.LocalDate;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds the partitions of the append mode whose rows the source can still have. */
public final class AppendedPartitions {
  /** Receives each, and returns false to stop. */
  public interface Visitor {
    boolean visit(PeriodPartition place, Partition partition) throws IOException;
  }

  private AppendedPartitions() {}

  /** It leaves out the partition of unstamped rows, and all from before the ids began anew. */
  public static void newestFirst(Table table, Visitor visitor) throws IOException {
    Map<String, Provenance.IdRange> later = null;
    for (PeriodPartition place : table.periods().descendingMap().values()) {
      Partition partition =
          place.period().isUnstamped()
              ? null
              : table
                  .read(place)
                  .filter(found -> found.provenance().mode() == SyncMode.APPEND)
                  .orElse(null);
      if (partition != null) {
        if (Provenance.IdRange.restarted(partition.provenance().ids(), later)
            || !visitor.visit(place, partition)) {
          return;
        }
        later = partition.provenance().ids();
      }
    }
  }

  /** Returns the first period that can have a partition. Earlier stamps count as none. */
  public static SyncPeriod firstPossible(boolean hourly) {
    return SyncPeriod.containing(LocalDate.EPOCH.plusDays(1).atStartOfDay(), hourly);
  }

  /**
   * Returns the first period whose rows the user wants, given the oldest partition and the latest.
   * It is never after the oldest.
   */
  public static SyncPeriod firstWanted(
      SyncPeriod oldest, Provenance ofOldest, Provenance ofLatest) {
    return Stream.concat(ofOldest.skipsBefore().stream(), ofLatest.skipsBefore().stream())
        .max(Comparator.naturalOrder())
        .map(start -> Collections.min(List.of(start, oldest)))
        .orElse(firstPossible(oldest.isHour()));
  }

  /** False for another tool's partition, and for a release's that left the past out unasked. */
  public static boolean answersForPast(Provenance oldest) {
    return oldest.source() != null && oldest.source().settings() != null;
  }

  public static Optional<Partition> unstamped(LatestSnapshot latest) throws IOException {
    PeriodPartition place =
        latest.table().periods().get(SyncPeriod.unstamped(latest.period().isHour()));
    return place == null ? Optional.empty() : latest.table().read(place);
  }
}
