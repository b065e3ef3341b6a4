package dev.ladle.formats.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.Key;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Storage;
import dev.ladle.formats.Compression;
import dev.ladle.formats.DataFileReader;
import dev.ladle.formats.DataFileWriter;
import dev.ladle.formats.FileFormat;
import dev.ladle.formats.RowGroupFile;
import dev.ladle.formats.TextLayout;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Delimited text, compressed as a whole file. */
public record TextFormat(TextLayout textLayout, Compression compression) implements FileFormat {
  public TextFormat {
    if (compression == Compression.LZ4) {
      throw new UsageException(
          "Ladle writes no lz4 text. Use gzip, snappy, zstd, bzip2, deflate or lzop.");
    }
  }

  @Override
  public String name() {
    return "text";
  }

  @Override
  public String option() {
    return "--as-textfile";
  }

  @Override
  public HiveStorage hiveStorage() {
    String output = "org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat";
    // Only this input format passes over the index files.
    String lzo = "com.hadoop.mapred.DeprecatedLzoTextInputFormat";
    boolean indexed = compression == Compression.LZO;
    return new HiveStorage(
        indexed ? "INPUTFORMAT '" + lzo + "' OUTPUTFORMAT '" + output + "'" : "TEXTFILE",
        "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe",
        indexed ? lzo : "org.apache.hadoop.mapred.TextInputFormat",
        output,
        "",
        "");
  }

  @Override
  public void concatenate(List<Location> files, OutputStream target) throws IOException {
    // Hadoop's LZO reader stops at the end of the first container, so its text is compressed again.
    Compression codec = compression == Compression.LZO ? compression : Compression.NONE;
    try (OutputStream out = TextCodecs.compress(codec, target)) {
      for (Location file : files) {
        try (InputStream in = TextCodecs.decompress(codec, file.read())) {
          in.transferTo(out);
        }
      }
    }
  }

  @Override
  public void writeIndex(Location file) throws IOException {
    if (compression == Compression.LZO) {
      Lzop.writeIndex(file);
    }
  }

  @Override
  public String extension() {
    return TextCodecs.extension(compression);
  }

  @Override
  public FileFormat withCompression(Compression other) {
    return new TextFormat(textLayout, other);
  }

  /** Text has no way to mark an instant, so it holds the source's wall clock. */
  @Override
  public ColumnType storedType(ColumnType wanted) {
    return wanted.isInstant() ? ColumnType.of(ColumnType.Kind.TIMESTAMP) : wanted;
  }

  @Override
  public boolean storesTypes() {
    return false;
  }

  @Override
  public boolean matchesColumnsByName() {
    return false;
  }

  @Override
  public boolean usesSqoopFileNames() {
    return true;
  }

  @Override
  public Optional<RowGroupFile.Opener> rowGroups() {
    return Optional.empty();
  }

  @Override
  public DataFileWriter create(OutputStream file, Schema schema, @Nullable Key key)
      throws IOException {
    return new TextWriter(TextCodecs.compress(compression, file), schema, textLayout);
  }

  @Override
  public DataFileReader open(Location file, Schema schema) {
    return open(file, schema, compression, false);
  }

  @Override
  public DataFileReader openForeign(Location file, Schema schema) {
    return open(file, schema, TextCodecs.ofFile(file.name()), true);
  }

  private DataFileReader open(Location file, Schema schema, Compression codec, boolean foreign) {
    try {
      InputStream text = TextCodecs.decompress(codec, file.read());
      return new TextReader(text, file.toString(), schema, textLayout, foreign);
    } catch (IOException e) {
      throw Storage.unreadable(file, e);
    }
  }

  /** Returns the format of a text file, whose name alone tells its compression. */
  public static TextFormat ofFile(String name, TextLayout layout) {
    return new TextFormat(layout, TextCodecs.ofFile(name));
  }

  static byte[] nullMarker(TextLayout layout, ColumnType type) {
    return (type.kind() == ColumnType.Kind.STRING ? layout.nullString() : layout.nullNonString())
        .getBytes(UTF_8);
  }

  /** Returns the character's byte, or for an empty string a value that no byte has. */
  static int byteOf(String mark) {
    return mark.isEmpty() ? Integer.MIN_VALUE : mark.charAt(0);
  }

  static boolean startsWith(byte[] text, int at, int end, byte[] prefix) {
    return text[at] == prefix[0]
        && (prefix.length == 1
            || (prefix.length <= end - at
                && Arrays.equals(text, at, at + prefix.length, prefix, 0, prefix.length)));
  }
}
