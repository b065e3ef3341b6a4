package dev.ladle.pipeline.feed.log;

import dev.ladle.common.model.LoggedTable;
import dev.ladle.extractor.log.ChangeLog;
import dev.ladle.pipeline.source.Shard;
import dev.ladle.tables.manifest.LogState;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The part of a shard's log that one period needs.
 *
 * @param from where the changes start that are applied
 * @param cut where they end, and the snapshot will stand
 * @param undoUntil where the changes end that a load has seen and that are taken back
 * @param notExact why the cut is not the period's end
 */
record LogRange(
    Shard shard,
    ChangeLog.Range range,
    LoggedTable definition,
    long from,
    ChangeLog.Cut cut,
    long undoUntil,
    @Nullable String notExact,
    boolean needsReload) {
  LogState.Entry entry() {
    return new LogState.Entry(List.of(shard.id()), cut.position(), definition, needsReload);
  }

  LogRange lacking(String column) {
    return new LogRange(
        shard,
        range,
        definition,
        from,
        cut,
        undoUntil,
        notExact != null
            ? notExact
            : "column "
                + column
                + " has been dropped or renamed since, so values of it are missing",
        needsReload);
  }
}
