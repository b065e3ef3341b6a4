package dev.ladle.merger.merge;

import dev.ladle.formats.dataset.DataFile;
import java.util.List;
import java.util.function.Predicate;

/**
 * Chooses the shared files to write again, so that readers meet neither many deleted rows nor many
 * small files.
 */
final class Compaction {
  private static final double MAX_DELETED_SHARE = 0.2;

  /** Once the table has too many deleted rows, a file with this share of them is rewritten. */
  private static final double REWRITTEN_SHARE = 0.1;

  private static final double SPENT_SHARE = 0.5;
  private static final long SMALL_BYTES = 16 << 20;
  private static final int MAX_SMALL_FILES = 10;

  private Compaction() {}

  static Predicate<DataFile> among(List<DataFile> all) {
    List<DataFile> files = all.stream().filter(file -> file.rows() > 0).toList();
    if (deletedShare(files) > MAX_DELETED_SHARE) {
      return file -> deletedShare(List.of(file)) > REWRITTEN_SHARE || isSmall(file);
    }
    List<DataFile> small = files.stream().filter(Compaction::isSmall).toList();
    long rows = small.stream().mapToLong(DataFile::rows).sum();
    // A file that outweighs the other small ones together would be written again and again for
    // little gain.
    Predicate<DataFile> oneOfMany =
        file -> small.size() >= MAX_SMALL_FILES && 2 * file.rows() <= rows;
    // Rows that change again and again leave files behind that hold little but deleted ones.
    return file ->
        isSmall(file) && (oneOfMany.test(file) || deletedShare(List.of(file)) > SPENT_SHARE);
  }

  private static boolean isSmall(DataFile file) {
    return file.bytes() < SMALL_BYTES;
  }

  private static double deletedShare(List<DataFile> files) {
    return 1
        - (double) files.stream().mapToLong(DataFile::rows).sum()
            / files.stream().mapToLong(DataFile::storedRows).sum();
  }
}
