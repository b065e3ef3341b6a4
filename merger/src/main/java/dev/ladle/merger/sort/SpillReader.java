package dev.ladle.merger.sort;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.BatchCodec;
import dev.ladle.common.rows.Key;
import dev.ladle.common.rows.LittleEndian;
import dev.ladle.common.run.Tasks;
import dev.ladle.common.storage.Location;
import dev.ladle.merger.edit.LazyBatch;
import java.io.IOException;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/** Reads a run that {@link SpillWriter} wrote. */
final class SpillReader implements SortedReader {
  private final Iterator<SortedRun.Segment> segments;
  private final KeyRange range;
  private final Key key;
  private final Batch frame;
  private @Nullable Location location;
  private Location.@Nullable Input file;
  private long position;
  private long end;

  SpillReader(SortedRun run, KeyRange range, Ordering ordering) {
    this.segments = run.segments().iterator();
    this.range = range;
    this.key = ordering.key();
    this.frame = new Batch(run.schema());
  }

  @Override
  public @Nullable LazyBatch next() throws IOException {
    while (position < end || openNextSegment()) {
      Tasks.checkNotStopped();
      frame.clear();
      BatchCodec.decode(read(LittleEndian.getInt(read(4), 0)), frame);
      Batch rows = range.clip(frame, key);
      if (!rows.isEmpty()) {
        return new LazyBatch(rows);
      }
    }
    return null;
  }

  private boolean openNextSegment() throws IOException {
    if (!segments.hasNext()) {
      return false;
    }
    SortedRun.Segment segment = segments.next();
    if (!segment.file().equals(location)) {
      close();
      location = segment.file();
      file = location.open();
    }
    position = segment.start();
    end = position + segment.bytes();
    return true;
  }

  private byte[] read(int length) throws IOException {
    if (length < 0 || length > end - position) {
      throw new IOException("the working file " + location + " is damaged");
    }
    byte[] bytes = new byte[length];
    requireNonNull(file).readFully(position, bytes, length);
    position += length;
    return bytes;
  }

  @Override
  public void close() throws IOException {
    if (file != null) {
      file.close();
    }
  }
}
