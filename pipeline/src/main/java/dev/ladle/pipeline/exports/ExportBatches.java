package dev.ladle.pipeline.exports;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.dataset.DataFile;
import dev.ladle.common.dataset.Dataset;
import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.BatchLimit;
import dev.ladle.common.rows.BatchReader;
import dev.ladle.common.rows.Vector;
import dev.ladle.common.run.LadleException;
import dev.ladle.extractor.export.ExportBatch;
import java.io.Closeable;
import java.io.IOException;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/** The rows of a dataset, file after file, cut into transactions. */
final class ExportBatches implements ExportBatch.Source, Closeable {
  private final Dataset data;
  private final ColumnPairing pairing;
  private final @Nullable ForeignFields foreign;
  private final Iterator<DataFile> files;
  private String file = "";
  private @Nullable BatchReader reader;
  private Batch batch;
  private int nextRow;
  private long rowsBeforeBatch;

  ExportBatches(Dataset data, ColumnPairing pairing, @Nullable ForeignFields foreign) {
    this.data = data;
    this.pairing = pairing;
    this.foreign = foreign;
    this.files = data.files().iterator();
    this.batch = new Batch(data.schema());
  }

  @Override
  public @Nullable ExportBatch next() throws IOException {
    while (nextRow == batch.size()) {
      if (!readBatch()) {
        return null;
      }
    }
    BatchReader from = requireNonNull(reader);
    int most = (int) Math.max(1, batch.size() / Math.max(1, BatchLimit.STEP.fullness(batch)));
    Batch rows = new Batch(data.schema());
    long[] numbers = new long[most];
    for (; nextRow < batch.size() && rows.size() < most; nextRow++) {
      if (foreign == null || !foreign.isBlankLine(batch, nextRow)) {
        numbers[rows.size()] =
            data.format().storesTypes() ? rowsBeforeBatch + nextRow + 1 : from.line(nextRow);
        rows.addRow(batch, nextRow);
      }
    }
    if (foreign != null) {
      foreign.markNulls(rows);
    }
    String place = file + (data.format().storesTypes() ? ", row " : ", line ");
    return new ExportBatch(
        new Batch(
            pairing.schema(data.schema()),
            pairing.positions().stream().map(rows::column).toArray(Vector[]::new)),
        row -> place + numbers[row]);
  }

  /** Returns false after the last file. */
  private boolean readBatch() throws IOException {
    rowsBeforeBatch += batch.size();
    nextRow = 0;
    if (reader == null) {
      if (!files.hasNext()) {
        return false;
      }
      DataFile next = files.next();
      file = data.directory().child(next.name()).toString();
      reader = data.read(next);
      rowsBeforeBatch = 0;
    }
    Batch read = reader.next();
    batch = read == null ? new Batch(data.schema()) : read;
    if (read == null) {
      close();
    } else if (foreign != null && rowsBeforeBatch == 0 && foreign.isHeader(read)) {
      throw new LadleException(
          file + " starts with a header, which would be exported as a row. Remove that line.");
    }
    return true;
  }

  @Override
  public void close() throws IOException {
    if (reader != null) {
      reader.close();
      reader = null;
    }
  }
}
