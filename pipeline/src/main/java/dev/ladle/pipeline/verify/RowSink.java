package dev.ladle.pipeline.verify;

import dev.ladle.common.rows.Batch;
import java.io.IOException;

/** Takes rows one at a time. The batch may change once a call returns. */
interface RowSink {
  RowSink NONE = (rows, row) -> {};

  void add(Batch rows, int row) throws IOException;
}
