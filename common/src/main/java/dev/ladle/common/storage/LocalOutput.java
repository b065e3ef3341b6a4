package dev.ladle.common.storage;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import org.jspecify.annotations.Nullable;

/**
 * A local file that is on disk once it is closed. A large one is forced there while it is still
 * being written, so that little is left to wait for at the end.
 */
final class LocalOutput extends OutputStream {
  private static final long FORCE_EVERY_BYTES = 16 << 20;

  private final FileOutputStream file;
  private long unforced;
  private @Nullable FutureTask<Boolean> forcing;

  LocalOutput(Path path) throws IOException {
    file = new FileOutputStream(path.toFile());
  }

  @Override
  public void write(int oneByte) throws IOException {
    write(new byte[] {(byte) oneByte}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    file.write(bytes, offset, length);
    unforced += length;
    if (unforced >= FORCE_EVERY_BYTES && (forcing == null || forcing.isDone())) {
      awaitForcing();
      unforced = 0;
      forcing = new FutureTask<>(this::force);
      new Thread(forcing, "ladle-force").start();
    }
  }

  private boolean force() throws IOException {
    file.getChannel().force(false);
    return true;
  }

  // Linux reports a failed write-back only once, so no earlier outcome may be skipped.
  private void awaitForcing() throws IOException {
    try {
      if (forcing != null) {
        forcing.get();
      }
    } catch (ExecutionException e) {
      throw e.getCause() instanceof IOException cause ? cause : new IOException(e.getCause());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Stopped while a file was being written to disk.");
    }
  }

  @Override
  public void close() throws IOException {
    try (file) {
      if (file.getFD().valid()) {
        awaitForcing();
        force();
      }
    }
  }
}
