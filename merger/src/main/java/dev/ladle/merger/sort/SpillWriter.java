package dev.ladle.merger.sort;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.BatchCodec;
import dev.ladle.common.rows.BatchLimit;
import dev.ladle.common.rows.Key;
import dev.ladle.common.rows.LittleEndian;
import dev.ladle.common.storage.Location;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;

/** Writes ascending rows to a working file, as frames that each start with their length. */
final class SpillWriter implements Closeable {
  // A merge holds one frame of every run at once. Larger ones would also be garbage in the old
  // generation.
  private static final BatchLimit FRAME = new BatchLimit(4096, 96 << 10);

  private final Location location;
  private final OutputStream out;
  private final Ordering ordering;
  private final Key key;
  private final long segmentBytes;
  private List<SortedRun.Segment> segments = new ArrayList<>();
  private long position;

  SpillWriter(Location location, Ordering ordering, long segmentBytes) throws IOException {
    this.location = location;
    this.out = location.create();
    this.ordering = ordering;
    this.key = ordering.key();
    this.segmentBytes = segmentBytes;
  }

  void write(Batch rows) throws IOException {
    int step = Math.max(1, (int) (rows.size() / Math.max(1, FRAME.fullness(rows))));
    for (int from = 0; from < rows.size(); from += step) {
      int to = Math.min(rows.size(), from + step);
      byte[] frame = BatchCodec.encode(rows, from, to);
      byte[] length = new byte[4];
      LittleEndian.putInt(length, 0, frame.length);
      out.write(length);
      out.write(frame);
      index(key.of(rows), from, to - 1, 4L + frame.length);
    }
  }

  private void index(Batch keys, int first, int last, long bytes) {
    boolean extend =
        !segments.isEmpty() && segments.get(segments.size() - 1).bytes() < segmentBytes;
    SortedRun.Segment open =
        extend
            ? segments.remove(segments.size() - 1)
            : new SortedRun.Segment(location, position, 0, keys.copy(first, first + 1));
    Batch bounds = open.bounds().copy(0, 1);
    bounds.addRow(keys, last);
    segments.add(new SortedRun.Segment(location, open.start(), open.bytes() + bytes, bounds));
    position += bytes;
  }

  /** Returns the rows written since the last call. */
  SortedRun endRun() {
    SortedRun run = new SortedRun(ordering.schema(), null, segments);
    segments = new ArrayList<>();
    return run;
  }

  @Override
  public void close() throws IOException {
    out.close();
  }
}
