package dev.ladle.pipeline.exports;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.BatchLimit;
import dev.ladle.common.rows.BatchReader;
import dev.ladle.common.rows.Projection;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.rows.Vector;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.storage.Location;
import dev.ladle.extractor.export.ExportBatch;
import dev.ladle.extractor.schema.Zone;
import dev.ladle.formats.dataset.DataFile;
import dev.ladle.formats.dataset.WallClocks;
import java.io.Closeable;
import java.io.IOException;
import java.util.Iterator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The rows of an export, file after file, cut into transactions. */
final class ExportBatches implements ExportBatch.Source, Closeable {
  private record Input(ExportSource.Piece piece, DataFile file) {
    Location location() {
      return file.in(piece.data().directory());
    }
  }

  private final ExportSource.Opened source;
  private final Zone zone;
  private final @Nullable ForeignFields foreign;
  private final Iterator<Input> inputs;
  private @Nullable Input input;
  private @Nullable BatchReader reader;
  private Batch batch;
  private int nextRow;
  private long rowsBeforeBatch;

  ExportBatches(ExportSource.Opened source, Zone zone) {
    this.source = source;
    this.zone = zone;
    this.foreign = source.foreign();
    this.inputs =
        source.pieces().stream()
            .flatMap(piece -> piece.data().files().stream().map(file -> new Input(piece, file)))
            .iterator();
    this.batch = new Batch(source.schema());
  }

  @Override
  public @Nullable ExportBatch next() throws IOException {
    while (nextRow == batch.size()) {
      if (!readBatch()) {
        return null;
      }
    }
    BatchReader from = requireNonNull(reader);
    boolean typed = requireNonNull(input).piece.data().format().storesTypes();
    int most = (int) Math.max(1, batch.size() / Math.max(1, BatchLimit.STEP.fullness(batch)));
    Batch rows = new Batch(source.schema());
    long[] numbers = new long[most];
    Location csv = input.piece.csv();
    for (; nextRow < batch.size() && rows.size() < most; nextRow++) {
      if (foreign == null || !foreign.isBlankLine(batch, nextRow)) {
        numbers[rows.size()] =
            csv != null
                ? batch.column(batch.schema().size() - 1).value(nextRow)
                : typed ? rowsBeforeBatch + nextRow + 1 : from.line(nextRow);
        rows.addRow(batch, nextRow);
      }
    }
    if (foreign != null) {
      foreign.markNulls(rows);
    }
    String place =
        csv != null ? csv + ", line " : input.location() + (typed ? ", row " : ", line ");
    ColumnPairing pairing = source.pairing();
    return new ExportBatch(
        new Batch(
            pairing.schema(source.schema()),
            pairing.positions().stream().map(rows::column).toArray(Vector[]::new)),
        row -> place + numbers[row]);
  }

  /** Returns false after the last file. */
  private boolean readBatch() throws IOException {
    rowsBeforeBatch += batch.size();
    nextRow = 0;
    if (reader == null) {
      if (!inputs.hasNext()) {
        return false;
      }
      input = inputs.next();
      reader = input.piece.data().read(input.file);
      rowsBeforeBatch = 0;
    }
    Batch read = reader.next();
    batch = read == null ? new Batch(source.schema()) : shown(read, requireNonNull(input));
    if (read == null) {
      close();
    } else if (foreign != null && rowsBeforeBatch == 0 && foreign.isHeader(read)) {
      throw new LadleException(
          requireNonNull(input).location()
              + " starts with a header, which would be exported as a row. Remove that line, or add"
              + " --csv.");
    }
    return true;
  }

  /** Gives a piece's rows the columns of the whole export. */
  private Batch shown(Batch read, Input from) {
    Schema schema = source.schema();
    Batch rows =
        !WallClocks.differ(read.schema(), schema)
            ? read
            : new WallClocks(
                    schema,
                    requireNonNullElseGet(
                        from.piece.data().format().int96Zone(),
                        () ->
                            zone.require("the times of " + from.location() + " must be converted")
                                .getId()),
                    from.location())
                .apply(read);
    Batch all = new Projection(rows.schema(), schema).apply(rows);
    from.piece
        .constants()
        .forEach(
            (name, value) -> {
              Vector column = all.column(schema.indexOf(name));
              if (value != null) {
                byte[] bytes = value.getBytes(UTF_8);
                column.clear();
                IntStream.range(0, read.size()).forEach(row -> column.addBytes(bytes));
              }
            });
    return all;
  }

  @Override
  public void close() throws IOException {
    if (reader != null) {
      reader.close();
      reader = null;
    }
  }
}
