package dev.ladle.pipeline.verify;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.Key;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.Warning;
import dev.ladle.common.run.Words;
import dev.ladle.extractor.log.ChangeLog;
import dev.ladle.extractor.log.LogCache;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.formats.dataset.ScratchWriter;
import dev.ladle.merger.sort.Cursor;
import dev.ladle.merger.sort.KeyRange;
import dev.ladle.merger.sort.Ordering;
import dev.ladle.pipeline.logged.Course;
import dev.ladle.pipeline.source.Shard;
import dev.ladle.tables.manifest.LogState;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Counts a difference as pending if the source's log has changed its key since the snapshot's
 * position, and passes on the rest. The log is read at the first difference, and so after every row
 * was fetched.
 */
final class LoggedFindings implements Findings, Closeable {
  private final LogState state;
  private final ComparedColumns columns;
  private final ScratchSpace scratch;
  private final Findings rest;
  private final LogCache cache = new LogCache();
  private @Nullable Cursor changed;
  private @Nullable String gap;
  private long pending;
  private long unjudged;

  LoggedFindings(LogState state, ComparedColumns columns, ScratchSpace scratch, Findings rest) {
    this.state = state;
    this.columns = columns;
    this.scratch = scratch;
    this.rest = rest;
  }

  private Cursor changedKeys() throws IOException {
    List<Shard> shards = columns.table().shards();
    shards.forEach(
        shard ->
            cache.expect(
                (database, table) ->
                    table.equalsIgnoreCase(shard.relation().name())
                        && database.equalsIgnoreCase(shard.relation().database()),
                true));
    Schema key = columns.select(columns.key());
    try (ScratchWriter keys = scratch.collect(key, List.of())) {
      for (Shard shard : shards) {
        collect(shard, keys);
      }
      return scratch.sort(keys.finish(), Ordering.unique(key, columns.key())).cursor(KeyRange.ALL);
    }
  }

  private void collect(Shard shard, ScratchWriter keys) throws IOException {
    LogState.Entry known = state.entryOf(shard.id()).orElse(null);
    ChangeLog.Range range =
        known == null
            ? null
            : shard
                .database()
                .changeLog(cache)
                .since(known.position(), shard.relation())
                .orElse(null);
    if (known == null || range == null) {
      gap =
          known == null
              ? "the shard " + shard.id() + " is new"
              : "the log after " + known.position().place() + " is gone";
      return;
    }
    Course course =
        Course.of(
            range,
            known.table(),
            List.of(),
            range.start(),
            range.end().order(),
            Course.Losses.ARE_GAPS,
            true);
    List<String> key =
        shard.key().stream()
            .map(column -> columns.table().source().choices().sourceName(column.name()))
            .toList();
    if (course.gap() != null) {
      gap = course.gap().cause();
    } else if (course.first().columns().stream()
        .anyMatch(
            column ->
                course.last().find(column.name()).isPresent()
                    && !column.name().equals(course.origins().get(column.name())))) {
      gap = "a column has taken another's name";
    }
    if (key.stream().allMatch(name -> course.last().find(name).isPresent())) {
      course.read(
          range,
          Selection.all(shard.relation()),
          ComparedColumns.only(shard.mapping(), columns.key()),
          shard.key(),
          ChangeLog.Image.AFTER,
          (rows, absent) -> {
            for (int row = 0; row < rows.size(); row++) {
              keys.add(rows, row);
            }
          });
    }
  }

  private boolean isSettled(Batch rows, int row) throws IOException {
    if (changed == null) {
      changed = changedKeys();
    }
    boolean logged = changed.seek(new Key(rows.schema(), columns.key()).of(rows), row);
    pending += logged || gap != null ? 1 : 0;
    unjudged += !logged && gap != null ? 1 : 0;
    return !logged && gap == null;
  }

  @Override
  public void missing(Batch source, int row) throws IOException {
    if (isSettled(source, row)) {
      rest.missing(source, row);
    }
  }

  @Override
  public void different(Batch source, int row, List<String> names) throws IOException {
    if (isSettled(source, row)) {
      rest.different(source, row, names);
    }
  }

  @Override
  public void gone(Batch stored, int row) throws IOException {
    if (isSettled(stored, row)) {
      rest.gone(stored, row);
    }
  }

  @Override
  public void unwanted(Batch stored, int row) throws IOException {
    if (isSettled(stored, row)) {
      rest.unwanted(stored, row);
    }
  }

  /** Adds the pending rows to the counts of the comparison that has ended. */
  ComparisonCounts addTo(ComparisonCounts counts) {
    counts.changed.add(pending);
    if (unjudged > 0) {
      scratch
          .context()
          .reporter()
          .warning(
              Warning.NOT_EXACT,
              "Could not judge %s that the source has otherwise, because since the snapshot %s."
                  + " They count as pending, since a later sync makes up for that. Verify after"
                  + " it.",
              Words.count(unjudged, "row"),
              gap);
    }
    return counts;
  }

  @Override
  public void close() throws IOException {
    try (cache) {
      if (changed != null) {
        changed.close();
      }
    }
  }
}
