package dev.ladle.formats.parquet;

import dev.ladle.common.rows.Bytes;
import dev.ladle.common.storage.Location;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import org.apache.parquet.io.DelegatingPositionOutputStream;
import org.apache.parquet.io.DelegatingSeekableInputStream;
import org.apache.parquet.io.InputFile;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.io.PositionOutputStream;
import org.apache.parquet.io.SeekableInputStream;

/** Adapts Ladle's files and buffers to parquet-java's interfaces. */
final class ParquetStreams {
  private ParquetStreams() {}

  static OutputFile output(OutputStream out) {
    PositionOutputStream counting =
        new DelegatingPositionOutputStream(out) {
          private long position;

          @Override
          public long getPos() {
            return position;
          }

          @Override
          public void write(int oneByte) throws IOException {
            out.write(oneByte);
            position++;
          }

          @Override
          public void write(byte[] bytes) throws IOException {
            write(bytes, 0, bytes.length);
          }

          @Override
          public void write(byte[] bytes, int offset, int length) throws IOException {
            out.write(bytes, offset, length);
            position += length;
          }
        };
    return new OutputFile() {
      @Override
      public PositionOutputStream create(long blockSizeHint) {
        return counting;
      }

      @Override
      public PositionOutputStream createOrOverwrite(long blockSizeHint) {
        return counting;
      }

      @Override
      public boolean supportsBlockSize() {
        return false;
      }

      @Override
      public long defaultBlockSize() {
        return 0;
      }
    };
  }

  /** Returns a stream over bytes that were read from {@code origin} in their file. */
  static SeekableInputStream input(Bytes bytes, long origin) {
    ByteArrayInputStream in = new ByteArrayInputStream(bytes.array(), 0, bytes.size());
    return new DelegatingSeekableInputStream(in) {
      @Override
      public long getPos() {
        return origin + bytes.size() - in.available();
      }

      @Override
      public void seek(long position) throws IOException {
        in.reset();
        in.skipNBytes(position - origin);
      }
    };
  }

  /** Returns the caller closes {@code file}. */
  static InputFile input(Location.Input file, String name) {
    return new InputFile() {
      @Override
      public long getLength() {
        return file.length();
      }

      @Override
      public SeekableInputStream newStream() {
        Cursor cursor = new Cursor(file);
        return new DelegatingSeekableInputStream(cursor) {
          @Override
          public long getPos() {
            return cursor.position;
          }

          @Override
          public void seek(long position) {
            cursor.position = position;
          }
        };
      }

      @Override
      public String toString() {
        return name;
      }
    };
  }

  private static final class Cursor extends InputStream {
    private final Location.Input file;
    private long position;

    Cursor(Location.Input file) {
      this.file = file;
    }

    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : one[0] & 255;
    }

    @Override
    public int read(byte[] into, int offset, int wanted) throws IOException {
      int length = file.read(position, into, offset, wanted);
      position += Math.max(0, length);
      return length;
    }
  }
}
