package dev.ladle.extractor.mysql.binlog.events;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/**
 * Reads the server's messages as streams. The driver would hold each whole, and one can be a whole
 * transaction.
 */
final class PacketStream extends InputStream {
  private static final int LONGEST_PACKET = 0xFFFFFF;

  /** The connection failed, as against a local file. */
  static final class LostException extends IOException {
    LostException(IOException cause) {
      super(cause);
    }
  }

  private final InputStream in;
  private final byte[] header = new byte[4];
  private int left;
  private boolean continued;

  PacketStream(InputStream in) {
    this.in = in;
  }

  /** Passes over the rest of this message, and begins the next. */
  void nextMessage() throws IOException {
    if (left > 0 || continued) {
      transferTo(OutputStream.nullOutputStream());
    }
    nextPacket();
  }

  private void nextPacket() throws IOException {
    for (int got = 0; got < header.length; ) {
      got += receive(header, got, header.length - got);
    }
    left = (int) EventBytes.littleEndian(header, 0, 3);
    continued = left == LONGEST_PACKET;
  }

  private int receive(byte[] into, int offset, int length) throws IOException {
    try {
      int got = in.read(into, offset, length);
      if (got < 0) {
        throw new EOFException("the server closed the connection");
      }
      return got;
    } catch (IOException e) {
      throw new LostException(e);
    }
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : one[0] & 255;
  }

  @Override
  public int read(byte[] into, int offset, int length) throws IOException {
    while (left == 0 && continued) {
      nextPacket();
    }
    if (left == 0 || length == 0) {
      return length == 0 ? 0 : -1;
    }
    int got = receive(into, offset, Math.min(length, left));
    left -= got;
    return got;
  }
}
