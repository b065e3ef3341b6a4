package dev.ladle.common.dataset;

import static java.util.Objects.requireNonNull;

/** One file of a partition. {@code rows} is {@link #UNCOUNTED} for text from another writer. */
public record DataFile(String name, long bytes, long rows) {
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

  /** Returns a name for a working file that is made from this one. */
  public String flatName() {
    return name.replace('/', '-');
  }
}
