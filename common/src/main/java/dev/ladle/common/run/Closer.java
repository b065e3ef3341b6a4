package dev.ladle.common.run;

import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;

/** Closes many things, last first, and reports the first failure. */
public final class Closer implements Closeable {
  private final Deque<Closeable> open = new ArrayDeque<>();

  public <C extends Closeable> C add(C closeable) {
    open.push(closeable);
    return closeable;
  }

  @Override
  public void close() throws IOException {
    Exception first = null;
    while (!open.isEmpty()) {
      try {
        open.pop().close();
      } catch (IOException | RuntimeException e) {
        if (first == null) {
          first = e;
        } else {
          first.addSuppressed(e);
        }
      }
    }
    if (first instanceof IOException failure) {
      throw failure;
    }
    if (first instanceof RuntimeException failure) {
      throw failure;
    }
  }
}
