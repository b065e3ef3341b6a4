package dev.ladle.formats.dataset;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.BatchLimit;
import dev.ladle.common.rows.Key;
import dev.ladle.common.rows.Vector;
import dev.ladle.common.run.Tasks;
import dev.ladle.formats.DataFileWriter;
import dev.ladle.formats.RowGroup;
import java.io.Closeable;
import java.io.IOException;
import java.util.BitSet;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Writes one data file. It gathers rows into row groups of a healthy size, takes whole stored row
 * groups as they are where that keeps sizes healthy, and notes whether the keys ascend.
 */
public final class PartWriter implements Closeable {
  // A row group may have any size in this range, so one that grows does not disturb its neighbours.
  private static final double TOO_SMALL = 0.5;
  private static final double FULL_ENOUGH = 0.9;
  private static final double TOO_LARGE = 1.5;

  private final String name;
  private final Checksum.Output bytes;
  private final DataFileWriter file;
  private final boolean hasRowGroups;
  private final @Nullable Key key;
  private final Batch pending;
  private @Nullable Batch firstKey;
  private @Nullable Batch lastKey;
  private boolean ascending;
  private long rows;

  public PartWriter(PartSpec spec, String name) throws IOException {
    this.name = name;
    key = spec.key().isEmpty() ? null : new Key(spec.schema(), spec.key());
    ascending = key != null;
    pending = new Batch(spec.schema());
    hasRowGroups = spec.format().rowGroups().isPresent();
    bytes = new Checksum.Output(spec.directory().child(name).create());
    try {
      file = spec.format().create(bytes, spec.schema(), key);
    } catch (IOException | RuntimeException e) {
      try (bytes) {
        throw e;
      }
    }
  }

  /** Writes a batch that the caller has sized as a row group, without copying it. */
  public void writeGroup(Batch batch) throws IOException {
    flush();
    write(batch, batch.size());
  }

  /**
   * Writes all but some rows of a batch, which it may change. What fills half a row group is not
   * copied.
   */
  public void appendWithout(Batch batch, BitSet removed) throws IOException {
    double fullness =
        BatchLimit.ROW_GROUP.fullness(batch)
            * (batch.size() - removed.cardinality())
            / batch.size();
    batch.remove(removed);
    if (fullness >= TOO_SMALL && fullness < TOO_LARGE && canEndGroup()) {
      writeGroup(batch);
    } else {
      append(batch, 0, batch.size());
      endOfBatch();
    }
  }

  private boolean canEndGroup() {
    return pending.isEmpty() || BatchLimit.ROW_GROUP.fullness(pending) >= TOO_SMALL;
  }

  /** Adds rows. Call {@link #endOfBatch} wherever a row group could well end. */
  public void append(Batch source, int from, int to) throws IOException {
    for (int start = from; start < to; start += BatchLimit.STEP.rows()) {
      pending.addRange(source, start, Math.min(to, start + BatchLimit.STEP.rows()));
      while (BatchLimit.ROW_GROUP.fullness(pending) >= TOO_LARGE) {
        int end = Math.max(1, (int) (pending.size() / BatchLimit.ROW_GROUP.fullness(pending)));
        write(pending, end);
        Batch rest = pending.copy(end, pending.size());
        pending.clear();
        pending.addRange(rest, 0, rest.size());
      }
    }
  }

  public void endOfBatch() throws IOException {
    if (!hasRowGroups || BatchLimit.ROW_GROUP.fullness(pending) >= FULL_ENOUGH) {
      flush();
    }
  }

  /** True if {@link #copy} may take this group now. If not, its rows must be appended. */
  public boolean canCopy(RowGroup group) {
    return file.canCopy(group) && group.fullness() >= TOO_SMALL && canEndGroup();
  }

  public boolean copiesColumns() {
    return file.copiesColumns();
  }

  /** Copies a group of ascending keys as bytes, but for the columns that are replaced. */
  public void copy(RowGroup group, Map<Integer, Vector> replaced) throws IOException {
    Tasks.checkNotStopped();
    flush();
    if (key != null) {
      noteKeys(group.keyBounds(key.schema()), 1);
    }
    file.copy(group, replaced);
    rows += group.rows();
  }

  private void flush() throws IOException {
    write(pending, pending.size());
    pending.clear();
  }

  private void write(Batch batch, int end) throws IOException {
    Tasks.checkNotStopped();
    if (end > 0) {
      if (key != null && ascending) {
        ascending = key.ascends(batch, 0, end);
        noteKeys(key.of(batch), end - 1);
      }
      file.write(batch, 0, end);
      rows += end;
    }
  }

  private void noteKeys(Batch keys, int lastRow) {
    ascending &= lastKey == null || lastKey.compareRows(0, keys, 0) < 0;
    if (firstKey == null) {
      firstKey = keys.copy(0, 1);
    }
    lastKey = keys.copy(lastRow, lastRow + 1);
  }

  public Part finish() throws IOException {
    flush();
    // Each row group has checksums of its own, so it can be copied without reading the whole file.
    if (hasRowGroups) {
      bytes.restart();
    }
    file.finish();
    Map<String, Long> likeNull = file.valuesLikeNull();
    // A key that reads back as NULL would no longer be in its place.
    boolean sorted =
        ascending && key != null && key.schema().names().stream().noneMatch(likeNull::containsKey);
    Batch bounds = sorted ? firstKey : null;
    if (bounds != null) {
      bounds.addRow(requireNonNull(lastKey), 0);
    }
    return new Part(
        new DataFile(name, bytes.bytes(), rows, null, bytes.checksum()), bounds, likeNull);
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
