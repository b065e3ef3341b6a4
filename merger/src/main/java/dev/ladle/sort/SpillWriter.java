package dev.ladle.sort;

import dev.ladle.rows.Batch;
import dev.ladle.rows.BatchCodec;
import dev.ladle.rows.BatchLimit;
import dev.ladle.rows.Key;
import dev.ladle.rows.LittleEndian;
import dev.ladle.storage.Location;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;

/** Writes ascending rows to a working file, as frames that each start with their length. */
final class SpillWriter implements Closeable {
  // A merge holds one frame of every run at once.
  private static final BatchLimit FRAME = new BatchLimit(4096, 256 << 10);

  private final Location location;
  private final OutputStream out;
  private final Ordering ordering;
  private final Key key;
  private final long segmentBytes;
  private List<Run.Segment> segments = new ArrayList<>();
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
    Run.Segment open =
        extend
            ? segments.remove(segments.size() - 1)
            : new Run.Segment(location, position, 0, keys.copy(first, first + 1));
    Batch bounds = open.bounds().copy(0, 1);
    bounds.addRow(keys, last);
    segments.add(new Run.Segment(location, open.start(), open.bytes() + bytes, bounds));
    position += bytes;
  }

  /** The rows written since the last call. */
  Run endRun() {
    Run run = new Run(ordering.schema(), true, segments);
    segments = new ArrayList<>();
    return run;
  }

  @Override
  public void close() throws IOException {
    out.close();
  }
}
