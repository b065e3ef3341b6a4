package dev.ladle.common.storage;

import java.io.Closeable;
import java.io.IOException;

/** An exclusive lock that the death of its holder frees. */
public interface Lock extends Closeable {
  /** Fails if another run has taken the lock over, as it may from a long-paused holder. */
  void checkHeld() throws IOException;
}
