package dev.ladle.formats.orc;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.run.LadleException;
import dev.ladle.common.storage.Location;
import dev.ladle.formats.DataFileReader;
import java.io.IOException;
import java.io.OutputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FSInputStream;
import org.apache.hadoop.fs.FilterFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.orc.OrcFile;
import org.apache.orc.Reader;
import org.jspecify.annotations.Nullable;

/**
 * Gives ORC's library one of Ladle's streams, since the library opens files only through Hadoop.
 */
final class OrcFiles extends FilterFileSystem {
  static final Path PATH = new Path("/orc");

  private final Location.@Nullable Input in;
  private final @Nullable OutputStream out;

  private OrcFiles(Location.@Nullable Input in, @Nullable OutputStream out) {
    this.in = in;
    this.out = out;
  }

  static OrcFiles writingTo(OutputStream out) {
    return new OrcFiles(null, out);
  }

  /** The reader gives wall clocks and dates in the proleptic calendar, whatever the writer used. */
  static Reader reader(Location.Input in) throws IOException {
    Reader file = reader(in, true);
    // Hive 3.1 wrote proleptic dates without saying so. Hive 2 had an older writer, and Spark signs
    // its files.

    boolean ofHive3 =
        !file.getFileTail().getFooter().hasCalendar()
            && file.getWriterVersion().getWriterImplementation()
                == OrcFile.WriterImplementation.ORC_JAVA
            && file.getFileTail().getFooter().hasWriter()
            && !file.hasMetadataValue("org.apache.spark.version");
    if (!ofHive3) {
      return file;
    }
    file.close();
    return reader(in, false);
  }

  private static Reader reader(Location.Input in, boolean convertsDates) throws IOException {
    return OrcFile.createReader(
        PATH,
        OrcFile.readerOptions(new Configuration(false))
            .filesystem(new OrcFiles(in, null))
            .maxLength(in.length())
            .useUTCTimestamp(true)
            .convertToProlepticGregorian(convertsDates));
  }

  static LadleException unreadable(Location file, Exception cause) {
    return DataFileReader.unreadable(file, "ORC", cause);
  }

  @Override
  public short getDefaultReplication(Path path) {
    return 1;
  }

  @Override
  public FSDataOutputStream create(
      Path path, boolean overwrite, int bufferSize, short replication, long blockSize) {
    return new FSDataOutputStream(requireNonNull(out), null);
  }

  @Override
  public FSDataInputStream open(Path path) {
    Location.Input file = requireNonNull(in);
    return new FSDataInputStream(
        new FSInputStream() {
          private long position;

          @Override
          public void seek(long target) {
            position = target;
          }

          @Override
          public long getPos() {
            return position;
          }

          @Override
          public boolean seekToNewSource(long target) {
            return false;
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
        });
  }
}
