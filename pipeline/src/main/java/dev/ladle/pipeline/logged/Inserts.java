package dev.ladle.pipeline.logged;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.LengthCheck;
import dev.ladle.common.storage.Location;
import dev.ladle.extractor.log.ChangeLog;
import dev.ladle.extractor.schema.ValueLosses;
import dev.ladle.formats.FileFormat;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.PartSpec;
import dev.ladle.formats.dataset.ScratchWriter;
import dev.ladle.pipeline.source.Shard;
import dev.ladle.pipeline.source.SourceTable;
import java.io.Closeable;
import java.io.IOException;
import java.util.BitSet;
import java.util.List;

/** Collects the rows that a part of the log inserts, and counts those that it updates. */
public final class Inserts implements ChangeLog.Listener, Closeable {
  private final ScratchWriter out;
  private final LengthCheck lengths;
  private ChangeLog.Operation operation = ChangeLog.Operation.INSERT;
  private ValueLosses losses = ValueLosses.NONE;
  private long updated;

  /** {@code table} is in the layout that its rows are to have. */
  public Inserts(SourceTable table, FileFormat format, Location directory) throws IOException {
    out = new ScratchWriter(new PartSpec(directory, format, table.schema(), List.of()));
    lengths = table.source().lengthCheck();
  }

  public void add(Course course, ChangeLog.Range range, Shard shard) throws IOException {
    losses =
        losses.plus(
            course.read(
                range, shard.selection(), shard.mapping(), List.of(), ChangeLog.Image.AFTER, this));
  }

  @Override
  public void begins(int event, ChangeLog.Operation next, boolean cascades) {
    operation = next;
  }

  @Override
  public boolean wants(long transaction, int image) {
    updated += operation == ChangeLog.Operation.UPDATE ? 1 : 0;
    return operation == ChangeLog.Operation.INSERT;
  }

  @Override
  public void changed(Batch rows, BitSet absent) throws IOException {
    Batch wanted = rows.copy(0, rows.size());
    wanted.remove(absent);
    lengths.apply(wanted);
    for (int row = 0; row < wanted.size(); row++) {
      out.add(wanted, row);
    }
  }

  public long updated() {
    return updated;
  }

  public ValueLosses losses() {
    return losses;
  }

  public Dataset finish() throws IOException {
    return out.finish();
  }

  @Override
  public void close() throws IOException {
    out.close();
  }
}
