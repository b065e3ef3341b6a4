package dev.ladle.merger.sort;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.storage.Location;
import dev.ladle.formats.FileFormat;
import dev.ladle.formats.dataset.SharedFile;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Stored rows whose keys strictly ascend.
 *
 * @param schema the columns as they are stored
 * @param format that of files with row groups, or null for a sort's working files
 */
public record SortedRun(Schema schema, @Nullable FileFormat format, List<Segment> segments) {
  /**
   * A row group, or a stretch of a working file.
   *
   * @param start the group's number, or the offset in the file
   * @param bounds the first key and the last
   * @param deleted the rows of a row group to leave out; null for none
   */
  public record Segment(
      Location file, long start, long bytes, Batch bounds, @Nullable Deleted deleted) {
    Segment(Location file, long start, long bytes, Batch bounds) {
      this(file, start, bytes, bounds, null);
    }
  }

  /** {@code firstRow} is the position of a row group in its file. */
  public record Deleted(SharedFile in, int firstRow) {}

  public boolean spilled() {
    return format == null;
  }

  SortedReader read(KeyRange range, Ordering ordering) {
    return spilled()
        ? new SpillReader(this, range, ordering)
        : new GroupReader(this, range, ordering);
  }

  SortedRun within(KeyRange range) {
    return new SortedRun(
        schema,
        format,
        segments.stream().filter(segment -> range.overlaps(segment.bounds)).toList());
  }

  /** Joins neighbours that follow on from each other, so that input in order is one run. */
  static List<SortedRun> joinAscending(List<SortedRun> runs) {
    List<SortedRun> joined = new ArrayList<>();
    List<Segment> open = new ArrayList<>();
    for (SortedRun run : runs) {
      if (open.isEmpty()
          || open.get(open.size() - 1).bounds.compareRows(1, run.segments.get(0).bounds, 0) >= 0) {
        open = new ArrayList<>();
        joined.add(new SortedRun(run.schema, null, open));
      }
      open.addAll(run.segments);
    }
    return joined;
  }
}
