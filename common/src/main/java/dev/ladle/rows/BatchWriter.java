package dev.ladle.rows;

import java.io.Closeable;
import java.io.IOException;

/** A file being written. Closed without {@link #finish}, it is incomplete and must be discarded. */
public interface BatchWriter extends Closeable {
  void write(Batch batch, int from, int to) throws IOException;

  void finish() throws IOException;
}
