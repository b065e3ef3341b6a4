package dev.ladle.formats.dataset;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.BatchReader;
import dev.ladle.common.rows.BatchTransform;
import dev.ladle.common.rows.Identity;
import dev.ladle.common.rows.Projection;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Tasks;
import dev.ladle.common.run.Words;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Storage;
import dev.ladle.formats.DataFileReader;
import dev.ladle.formats.FileFormat;
import dev.ladle.formats.Int96Zones;
import dev.ladle.formats.RowGroup;
import dev.ladle.formats.RowGroupFile;
import dev.ladle.formats.registry.Formats;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Data files in one directory, and all that is needed to read them.
 *
 * @param sortedBy the key by which the files, taken in order, strictly ascend; empty if none. If
 *     any is shared, each ascends by itself, unless it says otherwise
 * @param foreign true if Ladle did not write the files
 * @param sqoop set if some columns are stored in place of their real types
 */
public record Dataset(
    Location directory,
    FileFormat format,
    Schema schema,
    List<DataFile> files,
    List<String> sortedBy,
    boolean foreign,
    @Nullable SqoopTypes sqoop) {

  public Dataset(
      Location directory,
      FileFormat format,
      Schema schema,
      List<DataFile> files,
      List<String> sortedBy,
      boolean foreign) {
    this(directory, format, schema, files, sortedBy, foreign, null);
  }

  /** Returns no rows, of this format and schema. */
  public static Dataset empty(Location directory, FileFormat format, Schema schema) {
    return new Dataset(directory, format, schema, List.of(), List.of(), false);
  }

  public long rows() {
    return files.stream().mapToLong(file -> Math.max(0, file.rows())).sum();
  }

  public long bytes() {
    return files.stream().mapToLong(DataFile::bytes).sum();
  }

  public boolean isSortedBy(List<String> key) {
    return sortedBy.size() == key.size()
        && IntStream.range(0, key.size())
            .allMatch(i -> sortedBy.get(i).equalsIgnoreCase(key.get(i)));
  }

  /** Returns just these files, which is all that a task that reads them needs to carry. */
  public Dataset only(List<DataFile> some) {
    return new Dataset(directory, format, schema, some, sortedBy, foreign, sqoop);
  }

  /** Assumes this zone for INT96 values whose writer named none. */
  public Dataset assumingZone(@Nullable String zone) {
    return format.int96Zone() != null || !Int96Zones.appliesTo(schema)
        ? this
        : new Dataset(
            directory, format.withInt96Zone(zone), schema, files, sortedBy, foreign, sqoop);
  }

  /** Moves Ladle's own files, on their own file system. */
  public Dataset moveTo(Location other) throws IOException {
    for (DataFile file : other.equals(directory) ? List.<DataFile>of() : files) {
      if (file.shared() == null) {
        directory.child(file.name()).sized(file.bytes()).renameTo(other.child(file.name()));
      }
    }
    return new Dataset(other, format, schema, files, sortedBy, false);
  }

  /** Copies Ladle's own files, which may then lie on another file system. */
  public Dataset copyTo(Location other) throws IOException {
    for (DataFile file : files) {
      try (InputStream in = file.in(directory).read();
          OutputStream out = other.child(file.name()).create()) {
        in.transferTo(out);
      }
    }
    return new Dataset(other, format, schema, files, sortedBy, false);
  }

  /** Reads one file, and fails at its end if it did not hold the rows it should. */
  public BatchReader read(DataFile file) throws IOException {
    file.check(directory);
    Location location = file.in(directory);
    BitSet deleted = file.shared() == null ? new BitSet() : file.shared().deleted();
    DataFileReader reader =
        file.isUnsorted()
            ? requireNonNull(file.shared()).readUnsorted(columnsOf(file), null)
            : foreign
                ? format.openForeign(location, schema)
                : formatOf(file).open(location, columnsOf(file));
    Schema stored = reader.schema();
    String zone = foreign && Int96Zones.appliesTo(stored) ? reader.int96Zone() : format.int96Zone();
    BatchTransform times = Int96Zones.conversion(zone, format.int96Zone(), location);
    BatchTransform types = sqoop == null ? new Identity() : sqoop.in(location);
    Projection projection = new Projection(types.schema(stored), schema);
    return new BatchReader() {
      private long rows;
      private long position;

      @Override
      public @Nullable Batch next() throws IOException {
        Tasks.checkNotStopped();
        Batch batch;
        try {
          batch = reader.next();
        } catch (IOException e) {
          throw Storage.unreadable(location, e);
        }
        if (batch == null) {
          checkRows(file, file.rows(), rows);
          return null;
        }
        position += batch.size();
        if (!deleted.isEmpty()) {
          batch.remove(deleted.get((int) position - batch.size(), (int) position));
        }
        rows += batch.size();
        return projection.apply(types.apply(times.apply(batch)));
      }

      @Override
      public long line(int row) {
        return reader.line(row);
      }

      @Override
      public void close() throws IOException {
        reader.close();
      }
    };
  }

  /** Receives batches, each of which the next may overwrite. */
  public interface Visitor {
    void visit(Batch rows) throws IOException;
  }

  public void forEach(Visitor visitor) throws IOException {
    for (DataFile file : files) {
      try (BatchReader in = read(file)) {
        for (Batch rows = in.next(); rows != null; rows = in.next()) {
          visitor.visit(rows);
        }
      }
    }
  }

  /** Returns a file's columns as they are stored. */
  public Schema columnsOf(DataFile file) {
    return file.shared() == null ? schema : file.shared().columns();
  }

  /** Returns what reads one of Ladle's own files. */
  public FileFormat formatOf(DataFile file) {
    return file.shared() == null ? format : Formats.withFieldIds(format, file.shared().fieldIds());
  }

  /**
   * Returns the same shared files under other columns, unless some file would have to be written
   * for that.
   *
   * @param origin gives a column's present name, or null for a new one
   */
  public Optional<Dataset> evolved(Schema columns, Function<String, @Nullable String> origin) {
    List<Integer> origins =
        columns.names().stream()
            .map(name -> Optional.ofNullable(origin.apply(name)).map(schema::indexOf).orElse(-1))
            .toList();
    List<Integer> key =
        sortedBy.stream().map(name -> origins.indexOf(schema.indexOf(name))).toList();
    boolean possible =
        hasSharedFiles()
            && files.stream()
                .allMatch(
                    file ->
                        file.shared() != null
                            && !file.shared().fieldIds().isEmpty()
                            && file.shared().columns().equals(schema))
            && !key.contains(-1)
            && IntStream.range(0, columns.size())
                .allMatch(
                    i ->
                        origins.get(i) < 0
                            || Projection.promotes(schema.type(origins.get(i)), columns.type(i)));
    return !possible
        ? Optional.empty()
        : Optional.of(
            new Dataset(
                directory,
                format,
                columns,
                files.stream()
                    .map(
                        file ->
                            new DataFile(
                                file.name(),
                                file.bytes(),
                                file.rows(),
                                requireNonNull(file.shared()).evolved(columns, origins)))
                    .toList(),
                key.stream().map(columns::name).toList(),
                false));
  }

  public boolean hasSharedFiles() {
    return files.stream().anyMatch(file -> file.shared() != null);
  }

  /** True if the files can be read, and copied, a row group at a time. */
  public boolean hasRowGroups() {
    return !foreign && !hasSharedFiles() && format.rowGroups().isPresent();
  }

  /** The groups of a shared file still hold its deleted rows. */
  public RowGroupFile openGroups(DataFile file) throws IOException {
    file.check(directory);
    RowGroupFile input =
        formatOf(file).rowGroups().orElseThrow().open(file.in(directory), columnsOf(file));
    long rows = input.groups().stream().mapToLong(RowGroup::rows).sum();
    if (rows != file.storedRows()) {
      input.close();
    }
    checkRows(file, file.storedRows(), rows);
    return input;
  }

  private void checkRows(DataFile file, long expected, long rows) {
    if (expected != DataFile.UNCOUNTED && expected != rows) {
      throw new LadleException(
          "%s holds %s where its manifest says %s. Restore the file, or remove its partition and"
              + " make that again.",
          file.in(directory), Words.count(rows, "row"), Words.number(expected));
    }
  }
}
