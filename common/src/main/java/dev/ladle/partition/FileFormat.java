package dev.ladle.partition;

import static java.util.Objects.requireNonNull;

import dev.ladle.parquet.ParquetOutput;
import dev.ladle.rows.BatchWriter;
import dev.ladle.rows.Key;
import dev.ladle.rows.Schema;
import dev.ladle.run.UsageException;
import dev.ladle.storage.Location;
import dev.ladle.text.TextLayout;
import dev.ladle.text.TextWriter;
import java.io.IOException;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * How a partition's files are written.
 *
 * @param text the layout of text files; null means Parquet
 * @param int96Zone the zone in which INT96 timestamps show their source's wall clock
 */
public record FileFormat(
    @Nullable TextLayout text, Compression compression, @Nullable String int96Zone) {
  public static final FileFormat PARQUET = new FileFormat(null, Compression.SNAPPY, null);

  public FileFormat {
    requireNonNull(compression, "it has no known format.compression");
    if (text == null && (compression == Compression.BZIP2 || compression == Compression.DEFLATE)) {
      throw new UsageException(
          "Parquet has no "
              + compression.name().toLowerCase(Locale.ROOT)
              + " compression. Use snappy, gzip or zstd.");
    }
  }

  public static FileFormat text(TextLayout layout) {
    return new FileFormat(layout, Compression.NONE, null);
  }

  public boolean isParquet() {
    return text == null;
  }

  public FileFormat withCompression(Compression other) {
    return new FileFormat(text, other, int96Zone);
  }

  public FileFormat withInt96Zone(@Nullable String zone) {
    return new FileFormat(text, compression, zone);
  }

  /** The name of a data file, such as {@code part-m-00000} for the prefix {@code part-m-}. */
  public String fileName(String prefix, int number) {
    return prefix
        + String.format(Locale.ROOT, "%05d", number)
        + (isParquet() ? ".parquet" : compression.textSuffix());
  }

  BatchWriter create(Location file, Schema schema, @Nullable Key key) throws IOException {
    return text == null
        ? new ParquetOutput(
            file,
            schema,
            compression == Compression.NONE ? "UNCOMPRESSED" : compression.name(),
            key,
            int96Zone)
        : new TextWriter(compression.compress(file.create()), schema, text);
  }
}
