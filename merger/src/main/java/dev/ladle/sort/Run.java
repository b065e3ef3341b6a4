package dev.ladle.sort;

import dev.ladle.rows.Batch;
import dev.ladle.rows.Schema;
import dev.ladle.storage.Location;
import java.util.ArrayList;
import java.util.List;

/**
 * Stored rows whose keys strictly ascend.
 *
 * @param schema the columns as they are stored
 * @param spilled true for a sort's working files, false for Parquet
 */
public record Run(Schema schema, boolean spilled, List<Segment> segments) {
  /**
   * A row group, or a stretch of a working file.
   *
   * @param start the group's number, or the offset in the file
   * @param bounds the first key and the last
   */
  public record Segment(Location file, long start, long bytes, Batch bounds) {}

  Run within(KeyRange range) {
    return new Run(
        schema,
        spilled,
        segments.stream().filter(segment -> range.overlaps(segment.bounds)).toList());
  }

  /** Joins neighbours that follow on from each other, so that input in order is one run. */
  static List<Run> joinAscending(List<Run> runs) {
    List<Run> joined = new ArrayList<>();
    List<Segment> open = new ArrayList<>();
    for (Run run : runs) {
      if (open.isEmpty()
          || open.get(open.size() - 1).bounds.compareRows(1, run.segments.get(0).bounds, 0) >= 0) {
        open = new ArrayList<>();
        joined.add(new Run(run.schema, true, open));
      }
      open.addAll(run.segments);
    }
    return joined;
  }
}
