package dev.ladle.extractor.export;

import dev.ladle.common.rows.Batch;
import java.io.IOException;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * The rows of one transaction, with a column for each that is written.
 *
 * @param place names a row's file and line
 */
public record ExportBatch(Batch rows, IntFunction<String> place) {
  /** Hands out the batches of an export, to one caller at a time. */
  public interface Source {
    /** Returns null at the end. */
    @Nullable ExportBatch next() throws IOException;
  }
}
