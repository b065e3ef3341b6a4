package dev.ladle.pipeline.plan;

import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.storage.Location;
import dev.ladle.formats.FileFormat;
import dev.ladle.formats.dataset.MergeBase;
import dev.ladle.pipeline.feed.FollowedTable;
import dev.ladle.pipeline.source.ColumnRequest;
import dev.ladle.pipeline.source.LatestSnapshot;
import dev.ladle.pipeline.source.SourceTable;
import dev.ladle.tables.PeriodLayout;
import dev.ladle.tables.manifest.SourceChanges;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that a plan is made from: what the user asks, and what the copy, the source and Hive showed.
 *
 * @param previous the latest partition
 * @param old its rows, if there are any to go by
 * @param periods those to make; none if the one that is asked for is finished
 * @param formatIsImposed whether a Hive or Iceberg table chose the format, which a run then follows
 *     unasked
 * @param lackingRows why the latest snapshot lacks what no window would read again, if it does
 * @param changes what is known to have been done to the source's columns since
 * @param followed set if {@code table} is as the log shows it at the end of these periods
 */
public record Observation(
    SyncRequest request,
    Location directory,
    @Nullable LatestSnapshot previous,
    @Nullable MergeBase old,
    PeriodLayout layout,
    List<SyncPeriod> periods,
    SourceTable table,
    ColumnRequest columns,
    FileFormat format,
    boolean formatIsImposed,
    HiveLayouts hive,
    @Nullable String lackingRows,
    SourceChanges changes,
    @Nullable FollowedTable followed) {
  public Observation knowing(
      SourceTable then, ColumnRequest wanted, SourceChanges known, @Nullable FollowedTable log) {
    return new Observation(
        request,
        directory,
        previous,
        old,
        layout,
        log == null ? periods : log.periods(),
        then,
        wanted,
        format,
        formatIsImposed,
        hive,
        lackingRows,
        known,
        log);
  }
}
