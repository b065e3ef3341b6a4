package dev.ladle.extractor.log;

import dev.ladle.extractor.schema.Relation;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * A server's promise to keep its log for one reader. It fills the server's disk until it is
 * advanced or dropped.
 */
public interface ReplicationSlot {
  /**
   * {@code limit} is how many bytes the server allows before it gives the slot up, or null for any
   * number.
   */
  record Held(long bytes, @Nullable Long limit) {}

  String name();

  /**
   * Lets go of the log before an offset, unless the slot is in use, and returns what it still
   * holds.
   */
  Held advance(long offset) throws IOException;

  /** Stops the logging of one table's changes for it. */
  void leave(Relation table) throws IOException;

  /** Returns false if it was not there. */
  boolean drop() throws IOException;
}
