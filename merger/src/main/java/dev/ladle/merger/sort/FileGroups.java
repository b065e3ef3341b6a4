package dev.ladle.merger.sort;

import dev.ladle.common.rows.Schema;
import dev.ladle.formats.RowGroup;
import dev.ladle.formats.RowGroupFile;
import dev.ladle.formats.dataset.DataFile;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.SharedFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** The row groups of one sorted file. */
record FileGroups(DataFile file, List<SortedRun.Segment> segments) {
  static FileGroups read(Dataset data, DataFile file, Ordering ordering) throws IOException {
    List<SortedRun.Segment> segments = new ArrayList<>();
    Schema key = ordering.key().schema();
    SharedFile shared = file.shared();
    int firstRow = 0;
    try (RowGroupFile input = data.openGroups(file)) {
      for (RowGroup group : input.groups()) {
        segments.add(
            new SortedRun.Segment(
                file.in(data.directory()),
                segments.size(),
                group.storedBytes(),
                group.keyBounds(key),
                shared == null || !shared.hasDeletes()
                    ? null
                    : new SortedRun.Deleted(shared, firstRow)));
        firstRow += shared == null ? 0 : group.rows();
      }
    }
    return new FileGroups(file, segments);
  }

  /**
   * Chooses files whose keys do not overlap, the largest first, and returns them in key order. None
   * is empty.
   */
  static List<FileGroups> apart(List<FileGroups> files) {
    List<FileGroups> chosen = new ArrayList<>();
    for (FileGroups next :
        files.stream().sorted(Comparator.comparingLong(each -> -each.file.rows())).toList()) {
      if (chosen.stream().allMatch(other -> other.endsBefore(next) || next.endsBefore(other))) {
        chosen.add(next);
      }
    }
    chosen.sort((a, b) -> a.segments.get(0).bounds().compareRows(0, b.segments.get(0).bounds(), 0));
    return chosen;
  }

  private boolean endsBefore(FileGroups other) {
    return segments
            .get(segments.size() - 1)
            .bounds()
            .compareRows(1, other.segments.get(0).bounds(), 0)
        < 0;
  }
}
