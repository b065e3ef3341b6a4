package dev.ladle.merger.sort;

import dev.ladle.common.rows.Batch;
import java.util.ArrayList;
import java.util.List;

/** Cuts the key space into ranges of about one output file each. */
public final class KeyRanges {
  private record Start(Batch bounds, long bytes, boolean preferred) {}

  private KeyRanges() {}

  /** Cuts fall between the row groups of {@code base} where they can, so that those stay whole. */
  public static List<KeyRange> plan(
      SortedInput base, List<SortedInput> others, MergeSizing sizing) {
    List<Start> starts = new ArrayList<>();
    base.segments()
        .forEach(segment -> starts.add(new Start(segment.bounds(), segment.bytes(), true)));
    // New rows mostly replace old ones, so they say less about the size of the result.
    others.forEach(
        other ->
            other
                .segments()
                .forEach(
                    segment ->
                        starts.add(
                            new Start(segment.bounds(), segment.bytes(), base.rows() == 0))));
    starts.sort((a, b) -> a.bounds.compareRows(0, b.bounds, 0));
    long total = starts.stream().mapToLong(Start::bytes).sum();
    long rounds = total / (sizing.fileBytes() * sizing.threads()) + 1;
    long target = Math.max(sizing.fileBytes() / 8, total / (rounds * sizing.threads()));
    List<KeyRange> ranges = new ArrayList<>();
    Batch from = null;
    long before = 0;
    long due = target;
    for (Start start : starts) {
      boolean full = before + start.bytes / 2 >= (start.preferred ? due : due + target);
      if (full
          && before > 0
          && total - before >= target / 4
          && (from == null || from.compareRows(0, start.bounds, 0) < 0)) {
        ranges.add(new KeyRange(from, start.bounds));
        from = start.bounds;
        due = Math.max(due, before - target / 2) + target;
      }
      before += start.bytes;
    }
    ranges.add(new KeyRange(from, null));
    return ranges;
  }
}
