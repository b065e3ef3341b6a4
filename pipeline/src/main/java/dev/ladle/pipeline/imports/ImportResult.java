package dev.ladle.pipeline.imports;

import dev.ladle.tables.Partition;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What an import did.
 *
 * @param written the files that it wrote, by directory; empty if there was nothing new to write
 */
public record ImportResult(
    List<Partition> written, Outcome outcome, @Nullable String nextLastValue) {
  /** How the new rows relate to the rest of their directory. */
  public enum Outcome {
    IMPORTED,
    APPENDED,
    MERGED
  }
}
