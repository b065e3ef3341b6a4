package dev.ladle.formats;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.BatchCodec;
import dev.ladle.common.rows.Key;
import dev.ladle.common.rows.Projection;
import dev.ladle.common.rows.Schema;
import java.io.IOException;

/** Each row group's first and last key, which a file keeps so that a merge need not decode it. */
public final class KeyBounds {
  public static final String PROPERTY = "ladle.key_bounds";

  private KeyBounds() {}

  /** Returns two rows for each of the file's row groups, with the types of {@code key}. */
  public static Batch decode(byte[] encoded, Schema stored, Schema key, int groups)
      throws IOException {
    Batch bounds = new Batch(new Key(stored, key.names()).schema());
    BatchCodec.decode(encoded, bounds);
    if (bounds.size() != 2 * groups) {
      throw new IOException("its key bounds do not match its row groups");
    }
    return new Projection(bounds.schema(), key).apply(bounds);
  }
}
