package dev.ladle.common.model;

import com.google.gson.annotations.SerializedName;

/** What a merge does with an old row whose key the new side lacks. */
public enum WhenMissing {
  @SerializedName("keep")
  KEEP,
  @SerializedName("delete")
  DELETE,
  @SerializedName("mark")
  MARK
}
