package dev.ladle.pipeline.feed.append;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.model.SyncPeriod;
import dev.ladle.pipeline.feed.ChangeFeed;
import dev.ladle.pipeline.source.AppendedPartitions;
import dev.ladle.tables.manifest.Provenance;
import java.io.IOException;

/** The periods just before a partition that have none of their own, because they had no rows. */
record Gaps(ChangeFeed.Request request) {
  /** Returns the first period of the gap before a partition, or its own if there is no gap. */
  SyncPeriod start(SyncPeriod period, Provenance made) throws IOException {
    if (made.ids() != null || made.source() == null || made.log() != null) {
      return period;
    }
    SyncPeriod earlier = request.snapshots().periods().lowerKey(period);
    if (earlier != null && !earlier.isUnstamped()) {
      return earlier.plus(1);
    }
    return AppendedPartitions.answersForPast(made)
        ? AppendedPartitions.firstWanted(
            period, made, requireNonNull(request.snapshots().manifest()).provenance())
        : period;
  }
}
