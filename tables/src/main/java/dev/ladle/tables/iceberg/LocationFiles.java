package dev.ladle.tables.iceberg;

import dev.ladle.common.run.LadleException;
import dev.ladle.common.storage.InputBytes;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Storage;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.util.Map;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.apache.iceberg.io.SeekableInputStream;

/** Lets Iceberg read and write its metadata through Ladle's own storage, and so with its logins. */
record LocationFiles(Location table) implements FileIO {
  private interface Step<T> {
    T run() throws IOException;
  }

  /** To Spark, a bare path would lie on the cluster's default file system. */
  static String address(Location location) {
    return (location.toString().startsWith("/") ? "file://" : "") + location;
  }

  private static <T> T unchecked(Step<T> step) {
    try {
      return step.run();
    } catch (NoSuchFileException | FileNotFoundException e) {
      throw new LadleException(
          e,
          "A file of an Iceberg table is missing: %s. If another engine was expiring snapshots, run"
              + " again; otherwise restore it.",
          Storage.reason(e));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public InputFile newInputFile(String path) {
    return new File(path, unchecked(() -> table.at(path)));
  }

  @Override
  public OutputFile newOutputFile(String path) {
    return new File(path, unchecked(() -> table.at(path)));
  }

  @Override
  public void deleteFile(String path) {
    unchecked(
        () -> {
          table.at(path).delete();
          return true;
        });
  }

  @Override
  public Map<String, String> properties() {
    return Map.of();
  }

  private record File(String location, Location file) implements InputFile, OutputFile {
    @Override
    public long getLength() {
      return unchecked(
          () -> file.status().orElseThrow(() -> new NoSuchFileException(location)).bytes());
    }

    @Override
    public boolean exists() {
      return unchecked(file::exists);
    }

    @Override
    public SeekableInputStream newStream() {
      InputBytes in = new InputBytes(unchecked(file::open));
      return new SeekableInputStream() {
        @Override
        public long getPos() {
          return in.position();
        }

        @Override
        public void seek(long position) {
          in.seek(position);
        }

        @Override
        public int read() throws IOException {
          return in.read();
        }

        @Override
        public int read(byte[] into, int offset, int length) throws IOException {
          return in.read(into, offset, length);
        }

        @Override
        public void close() throws IOException {
          in.close();
        }
      };
    }

    /** Every name that Iceberg chooses holds a random id, so none can exist already. */
    @Override
    public PositionOutputStream create() {
      return createOrOverwrite();
    }

    @Override
    public PositionOutputStream createOrOverwrite() {
      OutputStream out =
          unchecked(
              () -> {
                file.parent().makeDirectories();
                return file.create();
              });
      return new PositionOutputStream() {
        private long position;

        @Override
        public long getPos() {
          return position;
        }

        @Override
        public void write(int value) throws IOException {
          out.write(value);
          position++;
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
          out.write(bytes, offset, length);
          position += length;
        }

        @Override
        public void close() throws IOException {
          out.close();
        }
      };
    }

    @Override
    public InputFile toInputFile() {
      return this;
    }
  }
}
