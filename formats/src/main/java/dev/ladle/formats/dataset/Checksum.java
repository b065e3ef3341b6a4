package dev.ladle.formats.dataset;

import dev.ladle.common.run.LadleException;
import dev.ladle.common.storage.InputBytes;
import dev.ladle.common.storage.Location;
import java.io.IOException;
import java.io.OutputStream;
import java.util.zip.CRC32C;
import java.util.zip.CheckedOutputStream;
import org.apache.commons.io.output.CountingOutputStream;

/**
 * The CRC-32C of a file's bytes from an offset to its end. It covers what the format leaves
 * unchecked: all of a text or Avro file, and the indexes and footer of Parquet and ORC.
 */
public record Checksum(long from, long crc32c) {
  /** Works out the checksum of what is written through it. */
  static final class Output extends CheckedOutputStream {
    private final CountingOutputStream counted;
    private long from;

    Output(OutputStream file) {
      super(new CountingOutputStream(file), new CRC32C());
      counted = (CountingOutputStream) out;
    }

    /** Leaves out all that has been written so far. */
    void restart() {
      from = counted.getByteCount();
      getChecksum().reset();
    }

    long bytes() {
      return counted.getByteCount();
    }

    Checksum checksum() {
      return new Checksum(from, getChecksum().getValue());
    }

    @Override
    public void close() throws IOException {
      out.close();
    }
  }

  void check(Location file) throws IOException {
    CRC32C found = new CRC32C();
    try (InputBytes in = new InputBytes(file.open())) {
      in.seek(from);
      byte[] buffer = new byte[1 << 16];
      for (int length; (length = in.read(buffer)) > 0; ) {
        found.update(buffer, 0, length);
      }
    }
    if (found.getValue() != crc32c) {
      throw new LadleException(
          "%s is damaged: its bytes are not those that were written. Restore the file, or remove"
              + " its partition and make that again.",
          file);
    }
  }
}
