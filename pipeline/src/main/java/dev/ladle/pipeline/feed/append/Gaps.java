package dev.ladle.pipeline.feed.append;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.model.SyncPeriod;
import dev.ladle.pipeline.feed.ChangeFeed;
import dev.ladle.tables.manifest.Provenance;
import java.io.IOException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** The periods just before a partition that have none of their own, because they had no rows. */
record Gaps(ChangeFeed.Request request) {
  /**
   * Returns the first period of the gap before a partition, or its own if there is no gap. Where
   * the copy leaves out the past, the gap before the oldest reaches back only to {@code firstKept}.
   */
  SyncPeriod start(SyncPeriod period, Provenance made, SyncPeriod firstKept) throws IOException {
    if (made.ids() != null || made.source() == null || made.log() != null) {
      return period;
    }
    SyncPeriod earlier = request.snapshots().periods().lowerKey(period);
    if (earlier != null && !earlier.isUnstamped()) {
      return earlier.plus(1);
    }
    // Another tool's partitions may hold the past, and an earlier release did not copy it.
    boolean answersForPast =
        !made.skipsPast()
            && made.source().settings() != null
            && !requireNonNull(request.snapshots().manifest()).provenance().skipsPast();
    return answersForPast
        ? SyncPeriod.containing(LocalDate.EPOCH.plusDays(1).atStartOfDay(), period.isHour())
        : Collections.min(List.of(firstKept, period));
  }

  /** Returns the periods from {@code first} on, and before {@code end}, that now have rows. */
  List<SyncPeriod> withRows(SyncPeriod first, SyncPeriod end) {
    List<SyncPeriod> found = new ArrayList<>();
    for (SyncPeriod at = end; at.isAfter(first); ) {
      at = request.table().newestBefore(at);
      if (!at.isBefore(first)) {
        found.add(at);
      }
    }
    return found;
  }
}
