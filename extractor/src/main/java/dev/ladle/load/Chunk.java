package dev.ladle.load;

import dev.ladle.rows.Batch;
import java.io.IOException;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * The rows of one transaction, with a column for each that is written.
 *
 * @param place names a row's file and line
 */
public record Chunk(Batch rows, IntFunction<String> place) {
  /** Hands out the chunks of an export, to one caller at a time. */
  public interface Source {
    /** Null at the end. */
    @Nullable Chunk next() throws IOException;
  }
}
