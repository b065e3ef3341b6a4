package dev.ladle.partition;

import dev.ladle.parquet.ForeignParquet;
import dev.ladle.parquet.ParquetInput;
import dev.ladle.parquet.RowGroup;
import dev.ladle.rows.Batch;
import dev.ladle.rows.BatchReader;
import dev.ladle.rows.Projection;
import dev.ladle.rows.Schema;
import dev.ladle.run.LadleException;
import dev.ladle.run.Tasks;
import dev.ladle.run.Words;
import dev.ladle.storage.Location;
import dev.ladle.storage.Storage;
import dev.ladle.text.TextLayout;
import dev.ladle.text.TextReader;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Data files in one directory, and all that is needed to read them.
 *
 * @param sortedBy the key by which the files, taken in order, strictly ascend; empty if none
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
    @Nullable SqoopParquet sqoop) {

  public Dataset(
      Location directory,
      FileFormat format,
      Schema schema,
      List<DataFile> files,
      List<String> sortedBy,
      boolean foreign) {
    this(directory, format, schema, files, sortedBy, foreign, null);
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

  /** As much of this as a task that reads one file needs to carry. */
  public Dataset only(DataFile file) {
    return new Dataset(directory, format, schema, List.of(file), sortedBy, foreign, sqoop);
  }

  /** With this zone for INT96 values whose writer named none. */
  public Dataset assumingZone(@Nullable String zone) {
    return format.int96Zone() != null || !Int96Zones.appliesTo(schema)
        ? this
        : new Dataset(
            directory, format.withInt96Zone(zone), schema, files, sortedBy, foreign, sqoop);
  }

  /** Moves Ladle's own files, on their own file system. */
  public Dataset moveTo(Location other) throws IOException {
    for (DataFile file : files) {
      directory.child(file.name()).renameTo(other.child(file.name()));
    }
    return new Dataset(other, format, schema, files, sortedBy, false);
  }

  /** Reads one file, and fails at its end if it did not hold the rows it should. */
  public BatchReader read(DataFile file) throws IOException {
    Location location = directory.child(file.name());
    BatchReader reader = open(location);
    Schema stored = reader instanceof ForeignParquet parquet ? parquet.schema() : schema;
    String zone =
        reader instanceof ForeignParquet parquet && Int96Zones.appliesTo(stored)
            ? parquet.int96Zone()
            : format.int96Zone();
    Projection projection = new Projection(sqoop == null ? stored : sqoop.retype(stored), schema);
    return new BatchReader() {
      private long rows;

      @Override
      public @Nullable Batch next() throws IOException {
        Tasks.checkNotStopped();
        Batch batch;
        try {
          batch = reader.next();
        } catch (IOException e) {
          throw new LadleException(
              "Cannot read "
                  + location
                  + ": "
                  + Storage.reason(e)
                  + ". If the file is damaged, restore it.",
              e);
        }
        if (batch == null) {
          checkRows(file, rows);
          return null;
        }
        rows += batch.size();
        batch = Int96Zones.convert(batch, zone, format.int96Zone(), location);
        return projection.apply(sqoop == null ? batch : sqoop.convert(batch, location));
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

  /** Opens one of Ladle's own Parquet files by row group. */
  public ParquetInput openGroups(DataFile file) throws IOException {
    ParquetInput input = new ParquetInput(directory.child(file.name()), schema);
    long rows = input.groups().stream().mapToLong(RowGroup::rows).sum();
    if (rows != file.rows()) {
      input.close();
    }
    checkRows(file, rows);
    return input;
  }

  private BatchReader open(Location file) throws IOException {
    TextLayout layout = format.text();
    if (layout == null) {
      return foreign ? new ForeignParquet(file) : new ParquetInput(file, schema);
    }
    Compression compression = foreign ? Compression.ofTextFile(file.name()) : format.compression();
    try {
      return new TextReader(
          compression.decompress(file.read()), file.toString(), schema, layout, foreign);
    } catch (IOException e) {
      throw new LadleException(
          "Cannot read "
              + file
              + ": "
              + Storage.reason(e)
              + ". If the file is damaged, restore it.",
          e);
    }
  }

  private void checkRows(DataFile file, long rows) {
    if (file.rows() != DataFile.UNCOUNTED && file.rows() != rows) {
      throw new LadleException(
          directory.child(file.name())
              + " holds "
              + Words.count(rows, "row")
              + " where its manifest says "
              + Words.number(file.rows())
              + ". Restore the file, or remove its partition and make that again.");
    }
  }
}
