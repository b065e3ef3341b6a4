package dev.ladle.pipeline.feed.log;

import dev.ladle.common.model.LoggedTable;
import dev.ladle.extractor.log.ChangeLog;
import dev.ladle.pipeline.logged.Course;
import dev.ladle.pipeline.source.Shard;
import dev.ladle.tables.manifest.LogState;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The part of a shard's log that one period needs.
 *
 * @param course the changes that are applied
 * @param cut where they end, and the snapshot will stand
 * @param definition the table as it is there
 * @param undoUntil where the changes end that a load has seen and that are taken back
 * @param notExact why the cut is not the period's end
 * @param ancestry set if cascades are followed
 */
record LogRange(
    Shard shard,
    ChangeLog.Range range,
    Course course,
    ChangeLog.Cut cut,
    LoggedTable definition,
    long undoUntil,
    @Nullable String notExact,
    boolean needsReload,
    @Nullable Ancestry ancestry) {
  LogState.Entry entry() {
    return new LogState.Entry(List.of(shard.id()), cut.position(), definition, needsReload);
  }

  Course undone() {
    return Course.unchanged(course.last(), cut.order(), undoUntil);
  }
}
