package dev.ladle.formats.parquet;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.Util;

/**
 * Names Ladle as a file's writer, where parquet-java offers no way but to name itself. Hive shifts
 * the INT96 values of parquet-java's files into its own zone, and leaves those of others alone.
 */
final class CreatorRewriter extends FilterOutputStream {
  private static final int LENGTH_AND_MAGIC = 8;

  private final OutputStream file;
  private final ByteArrayOutputStream tail = new ByteArrayOutputStream();

  CreatorRewriter(OutputStream file) {
    super(file);
    this.file = file;
  }

  /** Holds back what is written from now on, which must end with the footer. */
  void beginTail() {
    out = tail;
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    out.write(bytes, offset, length);
  }

  void writeTail() throws IOException {
    byte[] bytes = tail.toByteArray();
    ByteBuffer end =
        ByteBuffer.wrap(Arrays.copyOfRange(bytes, bytes.length - LENGTH_AND_MAGIC, bytes.length))
            .order(ByteOrder.LITTLE_ENDIAN);
    int start = bytes.length - LENGTH_AND_MAGIC - end.getInt(0);
    FileMetaData footer =
        Util.readFileMetaData(new ByteArrayInputStream(bytes, start, end.getInt(0)));
    tail.reset();
    Util.writeFileMetaData(footer.setCreated_by("ladle version 1.0.0 (build wall-clock)"), tail);
    file.write(bytes, 0, start);
    tail.writeTo(file);
    file.write(end.putInt(0, tail.size()).array());
  }
}
