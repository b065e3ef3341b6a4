package dev.ladle.common.dataset;

import static java.util.Objects.requireNonNull;

/** One file of a partition. {@code rows} is {@link #UNCOUNTED} for text from another writer. */
public record DataFile(String name, long bytes, long rows) {
  public static final long UNCOUNTED = -1;

  public DataFile {
    if (requireNonNull(name, "a file has no name").contains("/")) {
      throw new IllegalArgumentException("the file name " + name + " leaves its directory");
    }
  }
}
