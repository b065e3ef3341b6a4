package dev.ladle.formats.dataset;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.storage.Location;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * One file of a partition.
 *
 * @param rows {@link #UNCOUNTED} for text from another writer
 * @param shared null unless it lies outside the partition's directory
 * @param checksum null for a file of another writer, or of a release that recorded none
 */
public record DataFile(
    String name, long bytes, long rows, @Nullable SharedFile shared, @Nullable Checksum checksum) {
  public static final long UNCOUNTED = -1;

  /** Hive on Tez puts the files of a UNION ALL in subdirectories with these names. */
  public static final String UNION_DIRECTORY = "HIVE_UNION_SUBDIR_\\d+";

  public DataFile {
    if (requireNonNull(name, "a file has no name")
        .replaceFirst("^" + UNION_DIRECTORY + "/", "")
        .contains("/")) {
      throw new IllegalArgumentException("the file name " + name + " leaves its directory");
    }
  }

  public DataFile(String name, long bytes, long rows) {
    this(name, bytes, rows, null, null);
  }

  public DataFile(String name, long bytes, long rows, SharedFile shared) {
    this(name, bytes, rows, shared, null);
  }

  public DataFile renamed(String other) {
    return new DataFile(other, bytes, rows, shared, checksum);
  }

  /** Fails if the file's bytes have changed. */
  void check(Location directory) throws IOException {
    if (checksum != null) {
      checksum.check(in(directory));
    }
  }

  public Location in(Location directory) {
    return shared == null ? directory.child(name) : shared.location();
  }

  /** Returns how many rows it holds, deleted ones too. */
  public long storedRows() {
    return shared == null ? rows : shared.storedRows();
  }

  /** Returns it with the rows that its version of the table has deleted. */
  public DataFile withDeletedRows() {
    return shared == null
        ? this
        : new DataFile(name, bytes, shared.storedRows(), shared.withDeletes(null), checksum);
  }

  /** Returns a name for a working file that is made from this one. */
  public String flatName() {
    return name.replace('/', '-');
  }

  /**
   * True for a shared file whose rows are in no known order, as after another engine's compaction.
   */
  public boolean isUnsorted() {
    return shared != null && !shared.sorted();
  }
}
