package dev.ladle.formats;

import dev.ladle.common.rows.Schema;
import dev.ladle.common.storage.Location;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;

/** One of Ladle's own files, open for reading its row groups in any order. */
public interface RowGroupFile extends Closeable {
  /** Opens a file of a format that has row groups. */
  interface Opener {
    RowGroupFile open(Location file, Schema schema) throws IOException;
  }

  List<RowGroup> groups();

  /** Closes this file and opens another with the same columns, reusing the buffers. */
  RowGroupFile followedBy(Location next) throws IOException;
}
