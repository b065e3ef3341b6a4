package dev.ladle.pipeline.verify;

import dev.ladle.common.rows.Batch;
import java.io.IOException;
import java.util.List;

/**
 * Receives, in key order, each row that is not as the snapshot's window and rules would have it.
 */
interface Findings {
  /** The source has this row, and the snapshot has no such key. */
  default void missing(Batch source, int row) throws IOException {}

  /** The source's row differs from the stored one in these columns. */
  default void different(Batch source, int row, List<String> columns) throws IOException {}

  /** The source has this row, which the snapshot marks as gone. */
  default void marked(Batch source, int row) throws IOException {}

  /** The snapshot has this live row, and the source has no such key. */
  void gone(Batch stored, int row) throws IOException;

  /**
   * The snapshot has this row, which in the source meets the condition of {@code --delete-when}.
   */
  default void unwanted(Batch stored, int row) throws IOException {}

  /** Returns the same, but for the rows that are gone. */
  default Findings withGone(RowSink sink) {
    Findings rest = this;
    return new Findings() {
      @Override
      public void missing(Batch source, int row) throws IOException {
        rest.missing(source, row);
      }

      @Override
      public void different(Batch source, int row, List<String> columns) throws IOException {
        rest.different(source, row, columns);
      }

      @Override
      public void gone(Batch stored, int row) throws IOException {
        sink.add(stored, row);
      }

      @Override
      public void unwanted(Batch stored, int row) throws IOException {
        rest.unwanted(stored, row);
      }
    };
  }
}
