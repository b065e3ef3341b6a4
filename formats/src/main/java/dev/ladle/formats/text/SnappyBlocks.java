package dev.ladle.formats.text;

import java.io.ByteArrayInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import org.xerial.snappy.Snappy;

/**
 * Hadoop's framing of Snappy: each block is its plain length, then pieces with their packed
 * lengths.
 *
 * <p>Hadoop's own streams lose rows without an error. Its reader takes a file that is cut short for
 * a whole one, and stops at an empty block, which its writer puts after a large last value.
 */
final class SnappyBlocks {
  // A block must fit the 256 KiB buffer of Hadoop's reader.
  private static final int BLOCK_BYTES = 128 << 10;

  private SnappyBlocks() {}

  /** Does not buffer: each write is at least one block. */
  static final class Output extends OutputStream {
    private final DataOutputStream file;
    private final byte[] packed = new byte[Snappy.maxCompressedLength(BLOCK_BYTES)];

    Output(OutputStream file) {
      this.file = new DataOutputStream(file);
    }

    @Override
    public void write(int oneByte) throws IOException {
      write(new byte[] {(byte) oneByte}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      for (int done = 0; done < length; done += BLOCK_BYTES) {
        int plainLength = Math.min(BLOCK_BYTES, length - done);
        int packedLength = Snappy.compress(bytes, offset + done, plainLength, packed, 0);
        file.writeInt(plainLength);
        file.writeInt(packedLength);
        file.write(packed, 0, packedLength);
      }
    }

    @Override
    public void close() throws IOException {
      file.close();
    }
  }

  static final class Input extends InputStream {
    private final InputStream file;
    private ByteArrayInputStream piece = new ByteArrayInputStream(new byte[0]);
    private int leftInBlock;

    Input(InputStream file) {
      this.file = file;
    }

    @Override
    public int read() throws IOException {
      return fill() ? piece.read() : -1;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
      return length == 0 ? 0 : fill() ? piece.read(into, offset, length) : -1;
    }

    private boolean fill() throws IOException {
      while (piece.available() == 0) {
        byte[] header = file.readNBytes(4);
        if (header.length == 0 && leftInBlock == 0) {
          return false;
        }
        int length = ByteBuffer.wrap(whole(header, 4)).getInt();
        require(length >= 0);
        if (leftInBlock == 0) {
          leftInBlock = length;
        } else {
          byte[] packed = whole(file.readNBytes(length), length);
          require(
              Snappy.isValidCompressedBuffer(packed)
                  && Snappy.uncompressedLength(packed) <= leftInBlock);
          piece = new ByteArrayInputStream(Snappy.uncompress(packed));
          leftInBlock -= piece.available();
        }
      }
      return true;
    }

    private static byte[] whole(byte[] bytes, int length) throws EOFException {
      if (bytes.length < length) {
        throw new EOFException("it ends inside a Snappy block");
      }
      return bytes;
    }

    private static void require(boolean sound) throws IOException {
      if (!sound) {
        throw new IOException("it is not Snappy as Hadoop writes it");
      }
    }

    @Override
    public void close() throws IOException {
      file.close();
    }
  }
}
