package dev.ladle.pipeline.source;

import dev.ladle.common.model.SyncPeriod;
import dev.ladle.tables.Partition;
import dev.ladle.tables.PeriodPartition;
import dev.ladle.tables.Table;
import dev.ladle.tables.manifest.Provenance;
import dev.ladle.tables.manifest.SyncMode;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;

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

  public static Optional<Partition> unstamped(LatestSnapshot latest) throws IOException {
    PeriodPartition place =
        latest.table().periods().get(SyncPeriod.unstamped(latest.period().isHour()));
    return place == null ? Optional.empty() : latest.table().read(place);
  }
}
