package dev.ladle.pipeline.verify;

import dev.ladle.common.run.Engine;
import dev.ladle.common.run.RunContext;
import dev.ladle.common.storage.Location;
import dev.ladle.formats.FileFormat;
import dev.ladle.merger.sort.Cursor;
import dev.ladle.merger.sort.KeyRange;
import dev.ladle.merger.sort.SortedInput;
import java.io.IOException;
import java.util.List;

/**
 * Compares one range of the stored keys with the rows that were fetched, and leaves what it finds
 * in working files.
 *
 * @param late the source's rows with a late stamp, which are left out
 */
record RowComparisonTask(
    StoredRows stored,
    KeyRange range,
    SortedInput fetched,
    SortedInput late,
    List<RowComparison.Suspects> suspects,
    List<String> compared,
    FileFormat format,
    Location scratch)
    implements Engine.Task<RowComparisonTask.Result> {
  record Result(FindingsLog.Files findings, ComparisonCounts counts) {}

  @Override
  public Result run(Engine.Attempt attempt) throws IOException {
    ComparisonCounts counts = new ComparisonCounts();
    try (FindingsLog log =
        new FindingsLog(new ScratchSpace(scratch, format, RunContext.serial(attempt.reporter())))) {
      compare(counts, log);
      return new Result(log.finish(), counts);
    }
  }

  void compare(ComparisonCounts counts, Findings findings) throws IOException {
    try (Cursor rows = fetched.cursor(range);
        Cursor setAside = late.cursor(range)) {
      new RowComparison(stored.rules(), format, compared, rows, setAside, counts, findings)
          .run(stored, range, suspects);
    }
  }
}
