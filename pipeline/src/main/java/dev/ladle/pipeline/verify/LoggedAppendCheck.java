package dev.ladle.pipeline.verify;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.run.Warning;
import dev.ladle.common.run.Words;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.TemporaryFiles;
import dev.ladle.extractor.log.ChangeLog;
import dev.ladle.extractor.log.LogCache;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.Workspace;
import dev.ladle.pipeline.logged.Course;
import dev.ladle.pipeline.logged.Inserts;
import dev.ladle.pipeline.source.LatestSnapshot;
import dev.ladle.pipeline.source.Shard;
import dev.ladle.pipeline.source.SourceTable;
import dev.ladle.pipeline.source.UnstoredRows;
import dev.ladle.tables.Partition;
import dev.ladle.tables.manifest.LogState;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/**
 * Looks for the source's rows in all partitions of an append table that follows the log. What that
 * has inserted since is pending.
 */
record LoggedAppendCheck(Verifier verifier, LatestSnapshot latest) {
  Verification run() throws IOException {
    Partition partition = latest.published();
    ComparedColumns columns = ComparedColumns.ofRows(verifier.table(), partition.manifest());
    SourceTable table = columns.table();
    Location directory = TemporaryFiles.directory("ladle-verify-");
    Workspace files = Workspace.in(directory);
    try (LogCache cache = new LogCache()) {
      Dataset fetched = verifier.fetch(partition, Shard::selection, files.aside().directory());
      UnstoredRows rows =
          new UnstoredRows(table, latest.table(), Map.of(), files, verifier.context());
      Dataset unstored = rows.among(fetched);
      String gap = null;
      long missing;
      try (Inserts inserts = new Inserts(table, fetched.format(), files.aside().directory())) {
        for (Shard shard : unstored.rows() == 0 ? List.<Shard>of() : table.shards()) {
          LogState.Entry known = requireNonNull(latest.log()).entryOf(shard.id()).orElse(null);
          ChangeLog.Range range =
              known == null
                  ? null
                  : shard
                      .database()
                      .changeLog(cache)
                      .since(known.position(), shard.relation())
                      .orElse(null);
          Course course =
              known == null || range == null
                  ? null
                  : Course.of(
                      range,
                      known.table(),
                      List.of(),
                      range.start(),
                      range.end().order(),
                      Course.Losses.ARE_IGNORED,
                      false);
          if (range == null || course == null || course.gap() != null) {
            gap = course == null ? "the log is gone" : requireNonNull(course.gap()).cause();
          } else {
            inserts.add(course, range, shard);
          }
        }
        missing =
            gap != null
                ? 0
                : rows.without(unstored, inserts.finish(), rows.steadyColumns(unstored.schema()))
                    .rows();
      }
      if (gap != null) {
        verifier
            .context()
            .reporter()
            .warning(
                Warning.NOT_EXACT,
                "Could not judge %s that the copy lacks, because %s. The next sync reads every row"
                    + " again. Verify after it.",
                Words.count(unstored.rows(), "row"),
                gap);
      }
      return new Verification(
          fetched.rows() - unstored.rows(),
          missing,
          0,
          0,
          new Verification.Pending(unstored.rows() - missing, 0, 0),
          fetched.rows(),
          Map.of(),
          columns.skipped(),
          List.of());
    } finally {
      directory.delete();
    }
  }
}
