package dev.ladle.sort;

import dev.ladle.edit.Block;
import dev.ladle.parquet.ParquetInput;
import dev.ladle.parquet.RowGroup;
import dev.ladle.rows.Batch;
import dev.ladle.rows.Key;
import dev.ladle.rows.Projection;
import dev.ladle.rows.Schema;
import dev.ladle.run.Tasks;
import dev.ladle.storage.Location;
import java.io.IOException;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/** Reads a run of Parquet row groups. Those wholly in the range stay undecoded. */
final class GroupReader implements BlockReader {
  private final Schema stored;
  private final Schema shown;
  private final Iterator<Run.Segment> segments;
  private final KeyRange range;
  private final Projection projection;
  private final Key key;
  private @Nullable Location location;
  private @Nullable ParquetInput file;

  GroupReader(Run run, KeyRange range, Ordering ordering) {
    this.stored = run.schema();
    this.shown = ordering.schema();
    this.segments = run.segments().iterator();
    this.range = range;
    this.projection = new Projection(stored, ordering.schema());
    this.key = ordering.key();
  }

  @Override
  public @Nullable Block next() throws IOException {
    while (segments.hasNext()) {
      Tasks.checkNotStopped();
      Run.Segment segment = segments.next();
      if (file == null || !segment.file().equals(location)) {
        location = segment.file();
        file = file == null ? new ParquetInput(location, stored) : file.followedBy(location);
      }
      RowGroup group = file.groups().get((int) segment.start());
      if (range.encloses(segment.bounds())) {
        return blockOf(group);
      }
      Batch keys = new Projection(stored, key.schema()).apply(group.rows(), group::decode);
      int start = range.startIn(keys);
      int end = range.endIn(keys);
      if (start < end) {
        return new Block(projection.apply(end - start, column -> group.decode(column, start, end)));
      }
    }
    return null;
  }

  // Only a block with every stored column can be copied. Of any other, the rest are never decoded.
  private Block blockOf(RowGroup group) {
    return shown.size() >= stored.size()
        ? new Block(group, projection)
        : new Block(projection.apply(group.rows(), group::decode));
  }

  @Override
  public void close() throws IOException {
    if (file != null) {
      file.close();
    }
  }
}
