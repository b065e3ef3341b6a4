package dev.ladle.common.storage;

import java.io.IOException;
import java.io.InputStream;

/** A file as a stream that can be moved to any position. */
public final class InputBytes extends InputStream {
  private final Location.Input file;
  private long position;

  public InputBytes(Location.Input file) {
    this.file = file;
  }

  public long position() {
    return position;
  }

  public void seek(long to) {
    position = to;
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
  }

  @Override
  public int read(byte[] into, int offset, int wanted) throws IOException {
    int length = file.read(position, into, offset, wanted);
    position += Math.max(0, length);
    return length;
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
