package dev.ladle.formats.text;

import dev.ladle.common.storage.Location;
import io.airlift.compress.lzo.LzopHadoopStreams;
import java.io.BufferedInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;

/** Text in lzop's container, and the index by which Hadoop splits it. */
final class Lzop {
  // A block must fit the 256 KiB buffer of Hadoop's reader.
  private static final int BLOCK_BYTES = 128 << 10;
  private static final int HEADER_BYTES = 38;

  private Lzop() {}

  static OutputStream compress(OutputStream file) throws IOException {
    return new LzopHadoopStreams(BLOCK_BYTES).createOutputStream(file);
  }

  static InputStream decompress(InputStream file) throws IOException {
    return new LzopHadoopStreams().createInputStream(new BufferedInputStream(file));
  }

  /** Lists the offset of each block of a file that Ladle wrote, whose blocks have no checksums. */
  static void writeIndex(Location file) throws IOException {
    try (Location.Input in = file.open();
        DataOutputStream index =
            new DataOutputStream(file.parent().child(file.name() + ".index").create())) {
      byte[] lengths = new byte[8];
      for (long at = HEADER_BYTES;
          at + lengths.length < in.length();
          at += lengths.length + ByteBuffer.wrap(lengths).getInt(4)) {
        in.readFully(at, lengths, lengths.length);
        index.writeLong(at);
      }
    }
  }
}
