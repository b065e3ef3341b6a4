package dev.ladle.imports;

import dev.ladle.partition.Published;
import org.jspecify.annotations.Nullable;

/**
 * What an import did.
 *
 * @param written the files that it wrote; null if there was nothing new to write
 */
public record Imported(
    @Nullable Published written, Outcome outcome, @Nullable String nextLastValue) {
  /** How the new rows relate to the rest of their directory. */
  public enum Outcome {
    IMPORTED,
    APPENDED,
    MERGED
  }
}
