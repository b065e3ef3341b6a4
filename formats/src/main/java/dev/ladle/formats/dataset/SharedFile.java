package dev.ladle.formats.dataset;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.BatchLimit;
import dev.ladle.common.rows.BatchReader;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.rows.Vector;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Problem;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Storage;
import dev.ladle.formats.Compression;
import dev.ladle.formats.DataFileReader;
import dev.ladle.formats.DataFileWriter;
import dev.ladle.formats.FileFormat;
import dev.ladle.formats.registry.Formats;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A data file that several versions of a table use, and the rows of it that one version has
 * deleted.
 *
 * @param address how the table's metadata spells its location
 * @param version the one that it was found in
 * @param columns as that version has them
 * @param deletes a file of {@link #POSITIONS} that Ladle wrote; null if there is none
 * @param foreignDeletes other engines' files of positions, which may serve other data files too
 * @param fieldIds the id under which it has each column, if it has it. With none, it has exactly
 *     these columns
 * @param sorted false if its rows are in no known order, as in another engine's file
 */
public record SharedFile(
    Location location,
    String address,
    long version,
    Schema columns,
    long storedRows,
    @Nullable Location deletes,
    List<Location> foreignDeletes,
    List<Integer> fieldIds,
    boolean sorted) {
  /** Stands for the id of a column that its table has yet to gain. */
  public static final int NEW_FIELD = -1;

  /** The columns of Iceberg's position deletes. */
  public static final Schema POSITIONS = Schema.parse("file_path string, pos bigint");

  // Ascending numbers shrink far more under zstd than under Snappy.
  public static final FileFormat POSITIONS_FORMAT =
      Formats.DEFAULT.withCompression(Compression.ZSTD);

  /** The ids that Iceberg reserves for those columns. */
  public static final List<Integer> POSITION_IDS =
      List.of(Integer.MAX_VALUE - 101, Integer.MAX_VALUE - 102);

  /**
   * Returns it as a version with other columns has it. {@code origins} gives each one's place among
   * the present ones, or -1.
   */
  SharedFile evolved(Schema others, List<Integer> origins) {
    return new SharedFile(
        location,
        address,
        version,
        others,
        storedRows,
        deletes,
        foreignDeletes,
        origins.stream().map(origin -> origin < 0 ? NEW_FIELD : fieldIds.get(origin)).toList(),
        sorted);
  }

  public boolean hasDeletes() {
    return deletes != null || !foreignDeletes.isEmpty();
  }

  /**
   * Reads some columns of an unsorted file, in the rows at the {@code wanted} positions, or in all.
   */
  public DataFileReader readUnsorted(Schema shown, @Nullable BitSet wanted) throws IOException {

    return Formats.openFields(
        location,
        shown,
        shown.names().stream().map(name -> fieldIds.get(columns.indexOf(name))).toList(),
        wanted);
  }

  /** Returns it with just the rows deleted that this file of Ladle's lists. */
  public SharedFile withDeletes(@Nullable Location file) {
    return new SharedFile(
        location, address, version, columns, storedRows, file, List.of(), fieldIds, sorted);
  }

  /** Returns the positions of the deleted rows. */
  public BitSet deleted() throws IOException {
    try {
      return readDeleted();
    } catch (NoSuchFileException | FileNotFoundException e) {
      throw new LadleException(
              e, "The deletes of the data file %s are missing: %s.", location, Storage.reason(e))
          .as(Problem.SHARED_FILE_DAMAGED);
    }
  }

  private BitSet readDeleted() throws IOException {
    BitSet deleted = new BitSet();
    if (deletes != null) {
      try (BatchReader in = POSITIONS_FORMAT.open(deletes, POSITIONS)) {
        for (Batch rows = in.next(); rows != null; rows = in.next()) {
          for (int row = 0; row < rows.size(); row++) {
            deleted.set(Math.toIntExact(rows.column(1).value(row)));
          }
        }
      }
    }
    byte[] path = address.getBytes(UTF_8);
    for (Location file : foreignDeletes) {
      try (BatchReader in = Formats.openFields(file, POSITIONS, POSITION_IDS, null)) {
        for (Batch rows = in.next(); rows != null; rows = in.next()) {
          for (int row = 0; row < rows.size(); row++) {
            if (Arrays.equals(path, rows.column(0).bytes(row))) {
              deleted.set(Math.toIntExact(rows.column(1).value(row)));
            }
          }
        }
      }
    }
    return deleted;
  }

  /** Writes the positions to {@code file}, and returns this file with just those deleted. */
  public SharedFile withDeleted(BitSet deleted, Location file) throws IOException {
    byte[] path = address.getBytes(UTF_8);
    Batch rows = new Batch(POSITIONS);
    try (DataFileWriter out = POSITIONS_FORMAT.create(file.create(), POSITIONS, null)) {
      for (int position = deleted.nextSetBit(0); position >= 0; ) {
        rows.clear();
        rows.column(0).heap().add(path, 0, path.length);
        for (;
            position >= 0 && rows.size() < BatchLimit.ROW_GROUP.rows();
            position = deleted.nextSetBit(position + 1)) {
          rows.column(0).add(Vector.slice(0, path.length));
          rows.column(1).add(position);
        }
        out.write(rows, 0, rows.size());
      }
      out.finish();
    }
    return withDeletes(file);
  }
}
