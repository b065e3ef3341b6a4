package dev.ladle.pipeline.feed.log;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.BatchLimit;
import dev.ladle.common.rows.Column;
import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.rows.Vector;
import dev.ladle.common.storage.Location;
import dev.ladle.extractor.log.ChangeLog;
import dev.ladle.formats.Compression;
import dev.ladle.formats.FileFormat;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.Part;
import dev.ladle.formats.dataset.PartAssembler;
import dev.ladle.formats.dataset.PartNames;
import dev.ladle.formats.dataset.PartSpec;
import dev.ladle.formats.dataset.PartWriter;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Collects changes in a working file. Of a key's changes, the last applied one wins, or else the
 * first that is taken back. The rank orders them so, and its lowest bit says that the row is
 * absent.
 */
final class ChangeFile implements ChangeLog.Listener, Closeable {
  // No real column's name ends in a space.
  static final Column RANK = new Column("rank ", ColumnType.of(ColumnType.Kind.BIGINT));

  /**
   * The columns whose values the log leaves out, as bits. One more bit says that the row has moved.
   */
  static final Column KEPT = new Column("kept ", ColumnType.of(ColumnType.Kind.BINARY));

  /** Each file is sorted by a task of its own. */
  private static final long FILE_ROWS = 4L * BatchLimit.ROW_GROUP.rows();

  private final PartSpec spec;
  private final List<Part> parts = new ArrayList<>();
  private final int width;
  private final Vector ranks = new Vector(RANK.type());
  private final Vector kept = new Vector(KEPT.type());
  private final Map<Integer, BitSet> keptByRow = new HashMap<>();
  private PartWriter out;
  private long step = 2;
  private long count;
  private boolean keeps;
  private boolean moves;

  /**
   * Changes that come in the order of their {@code key}, as those of one statement do, need no
   * sorting.
   */
  ChangeFile(Schema schema, List<String> key, FileFormat working, Location directory)
      throws IOException {
    width = schema.size();
    spec =
        new PartSpec(
            directory,
            working.withCompression(Compression.NONE),
            new Schema(Stream.concat(schema.columns().stream(), Stream.of(RANK, KEPT)).toList()),
            key);
    out = new PartWriter(spec, ".changes-0");
  }

  static boolean isAbsent(Batch changes, int row) {
    return (changes.column(changes.schema().size() - 2).value(row) & 1) != 0;
  }

  /** Says whether the changes that follow are taken back. */
  ChangeFile undoing(boolean back) {
    step = back ? -2 : 2;
    return this;
  }

  @Override
  public void keeps(int row, int column, boolean moved) {
    BitSet columns = keptByRow.computeIfAbsent(row, absent -> new BitSet());
    columns.set(column);
    columns.set(width, moved);
    keeps = true;
    moves |= moved;
  }

  boolean leavesValuesOut() {
    return keeps;
  }

  /** True if it does so for a row whose key changed. */
  boolean leavesMovedValuesOut() {
    return moves;
  }

  @Override
  public void changed(Batch rows, BitSet absent) throws IOException {
    ranks.clear();
    kept.clear();
    for (int row = 0; row < rows.size(); row++) {
      ranks.add(++count * step + (absent.get(row) ? 1 : 0));
      BitSet columns = keptByRow.isEmpty() || absent.get(row) ? null : keptByRow.get(row);
      if (columns == null) {
        kept.addNull();
      } else {
        kept.addBytes(columns.toByteArray());
      }
    }
    keptByRow.clear();
    out.append(
        Batch.of(spec.schema(), i -> i < width ? rows.column(i) : i == width ? ranks : kept),
        0,
        rows.size());
    out.endOfBatch();
    if (count / FILE_ROWS > parts.size()) {
      parts.add(out.finish());
      out = new PartWriter(spec, ".changes-" + parts.size());
    }
  }

  Dataset finish() throws IOException {
    parts.add(out.finish());
    return PartAssembler.keepApart(spec, parts, PartNames.unique());
  }

  @Override
  public void close() throws IOException {
    out.close();
  }
}
