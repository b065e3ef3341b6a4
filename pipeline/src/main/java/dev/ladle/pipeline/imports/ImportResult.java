package dev.ladle.pipeline.imports;

import dev.ladle.common.table.Partition;
import org.jspecify.annotations.Nullable;

/**
 * What an import did.
 *
 * @param written the files that it wrote; null if there was nothing new to write
 */
public record ImportResult(
    @Nullable Partition written, Outcome outcome, @Nullable String nextLastValue) {
  /** How the new rows relate to the rest of their directory. */
  public enum Outcome {
    IMPORTED,
    APPENDED,
    MERGED
  }
}
