package dev.ladle.pipeline.verify;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.BatchReader;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.Closer;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.ScratchWriter;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Keeps findings in working files, so that those of many tasks can be told again in order. */
final class FindingsLog implements Findings, Closeable {
  private static final Schema ENTRIES = Schema.parse("kind int, columns string");

  /** No column's name holds it. */
  private static final String BETWEEN_NAMES = "\0";

  private enum Kind {
    MISSING,
    DIFFERENT,
    MARKED,
    GONE,
    UNWANTED
  }

  private static final List<Kind> KINDS = List.of(Kind.values());

  /**
   * Each finding is an entry, and a row of the source's or of the stored ones. A file is null if it
   * would be empty.
   */
  record Files(@Nullable Dataset entries, @Nullable Dataset source, @Nullable Dataset stored) {
    void tell(Findings findings) throws IOException {
      try (Rows kinds = new Rows(entries);
          Rows ofSource = new Rows(source);
          Rows ofStored = new Rows(stored)) {
        for (long left = entries == null ? 0 : entries.rows(); left > 0; left--) {
          Batch entry = kinds.next();
          switch (KINDS.get((int) entry.column(0).value(kinds.row))) {
            case MISSING -> findings.missing(ofSource.next(), ofSource.row);
            case DIFFERENT ->
                findings.different(
                    ofSource.next(),
                    ofSource.row,
                    List.of(
                        new String(entry.column(1).bytes(kinds.row), UTF_8)
                            .split(BETWEEN_NAMES, -1)));
            case MARKED -> findings.marked(ofSource.next(), ofSource.row);
            case GONE -> findings.gone(ofStored.next(), ofStored.row);
            case UNWANTED -> findings.unwanted(ofStored.next(), ofStored.row);
          }
        }
      }
    }
  }

  private static final class Rows implements Closeable {
    private final @Nullable BatchReader in;
    private @Nullable Batch batch;
    private int row;

    Rows(@Nullable Dataset data) throws IOException {
      in = data == null ? null : data.read(data.files().get(0));
    }

    /** Moves on a row, and returns the batch that has it. */
    Batch next() throws IOException {
      if (batch == null || ++row == batch.size()) {
        batch = requireNonNull(requireNonNull(in).next());
        row = 0;
      }
      return batch;
    }

    @Override
    public void close() throws IOException {
      if (in != null) {
        in.close();
      }
    }
  }

  private final class File {
    private @Nullable ScratchWriter out;

    void add(Batch rows, int row) throws IOException {
      if (out == null) {
        out = closer.add(scratch.collect(rows.schema(), List.of()));
      }
      out.add(rows, row);
    }

    @Nullable Dataset finish() throws IOException {
      return out == null ? null : out.finish();
    }
  }

  private final ScratchSpace scratch;
  private final Closer closer = new Closer();
  private final Batch entry = new Batch(ENTRIES);
  private final File entries = new File();
  private final File source = new File();
  private final File stored = new File();

  FindingsLog(ScratchSpace scratch) {
    this.scratch = scratch;
  }

  private void add(Kind kind, List<String> columns, File file, Batch rows, int row)
      throws IOException {
    entry.clear();
    entry.column(0).add(KINDS.indexOf(kind));
    entry.column(1).addBytes(String.join(BETWEEN_NAMES, columns).getBytes(UTF_8));
    entries.add(entry, 0);
    file.add(rows, row);
  }

  @Override
  public void missing(Batch rows, int row) throws IOException {
    add(Kind.MISSING, List.of(), source, rows, row);
  }

  @Override
  public void different(Batch rows, int row, List<String> columns) throws IOException {
    add(Kind.DIFFERENT, columns, source, rows, row);
  }

  @Override
  public void marked(Batch rows, int row) throws IOException {
    add(Kind.MARKED, List.of(), source, rows, row);
  }

  @Override
  public void gone(Batch rows, int row) throws IOException {
    add(Kind.GONE, List.of(), stored, rows, row);
  }

  @Override
  public void unwanted(Batch rows, int row) throws IOException {
    add(Kind.UNWANTED, List.of(), stored, rows, row);
  }

  Files finish() throws IOException {
    return new Files(entries.finish(), source.finish(), stored.finish());
  }

  @Override
  public void close() throws IOException {
    closer.close();
  }
}
