package dev.ladle.tables.manifest;

import com.google.gson.annotations.SerializedName;
import java.util.Locale;

/** How {@code sync} keeps a table. */
public enum SyncMode {
  /** Each period's changed rows are merged onto the snapshot before. */
  @SerializedName("merge")
  MERGE,
  /** Each partition holds its own period's rows, and there is no snapshot. */
  @SerializedName("append")
  APPEND,
  /** Each partition is a whole new copy. */
  @SerializedName("replace")
  REPLACE;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
