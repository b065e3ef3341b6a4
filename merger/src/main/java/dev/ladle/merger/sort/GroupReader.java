package dev.ladle.merger.sort;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.Key;
import dev.ladle.common.rows.Projection;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.Tasks;
import dev.ladle.common.storage.Location;
import dev.ladle.formats.RowGroup;
import dev.ladle.formats.RowGroupFile;
import dev.ladle.merger.edit.LazyBatch;
import java.io.IOException;
import java.util.BitSet;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/** Reads a run of row groups. Those wholly in the range stay undecoded. */
final class GroupReader implements SortedReader {
  private final RowGroupFile.Opener opener;
  private final Schema stored;
  private final Schema shown;
  private final Iterator<SortedRun.Segment> segments;
  private final KeyRange range;
  private final Projection projection;
  private final Key key;
  private @Nullable Location location;
  private @Nullable RowGroupFile file;
  private BitSet deleted = new BitSet();

  GroupReader(SortedRun run, KeyRange range, Ordering ordering) {
    this.opener = requireNonNull(run.format()).rowGroups().orElseThrow();
    this.stored = run.schema();
    this.shown = ordering.schema();
    this.segments = run.segments().iterator();
    this.range = range;
    this.projection = new Projection(stored, ordering.schema());
    this.key = ordering.key();
  }

  @Override
  public @Nullable LazyBatch next() throws IOException {
    while (segments.hasNext()) {
      Tasks.checkNotStopped();
      SortedRun.Segment segment = segments.next();
      if (file == null || !segment.file().equals(location)) {
        location = segment.file();
        file = file == null ? opener.open(location, stored) : file.followedBy(location);
        deleted = segment.deleted() == null ? new BitSet() : segment.deleted().in().deleted();
      }
      RowGroup group = file.groups().get((int) segment.start());
      int firstRow = segment.deleted() == null ? 0 : segment.deleted().firstRow();
      BitSet gone = deleted.get(firstRow, firstRow + group.rows());
      if (!gone.isEmpty()) {
        Batch live = projection.apply(group.rows(), group::decode);
        live.remove(gone);
        live = range.clip(live, key);
        if (live.isEmpty()) {
          continue;
        }
        return new LazyBatch(live);
      }
      if (range.encloses(segment.bounds())) {
        return batchOf(group);
      }
      Batch keys = new Projection(stored, key.schema()).apply(group.rows(), group::decode);
      int start = range.startIn(keys);
      int end = range.endIn(keys);
      if (start < end) {
        return new LazyBatch(
            projection.apply(end - start, column -> group.decode(column, start, end)));
      }
    }
    return null;
  }

  // Only a batch with every stored column can be copied. Otherwise just the needed columns are
  // decoded.
  private LazyBatch batchOf(RowGroup group) {
    return shown.size() >= stored.size()
        ? new LazyBatch(group, projection)
        : new LazyBatch(projection.apply(group.rows(), group::decode));
  }

  @Override
  public void close() throws IOException {
    if (file != null) {
      file.close();
    }
  }
}
