package dev.ladle.cli.options;

import static java.util.Objects.requireNonNullElse;

import dev.ladle.mapping.ValueStyle;
import dev.ladle.partition.Compression;
import dev.ladle.partition.FileFormat;
import dev.ladle.run.UsageException;
import dev.ladle.run.Words;
import dev.ladle.text.TextLayout;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The kind of file to write. */
public final class FormatOptions {
  @Option(names = "--as-parquetfile", description = "Write Parquet.")
  private boolean parquet;

  @Option(names = "--as-textfile", description = "Write delimited text.")
  private boolean textFile;

  @Option(
      names = "--timestamps",
      paramLabel = "HOW",
      description = "How Parquet holds times: int64, int96 (for Hive 2 and 3) or string.")
  private ValueStyle.@Nullable Timestamps timestamps;

  @Option(
      names = {"-z", "--compress"},
      description = "Compress text with gzip.")
  private boolean compress;

  @Option(
      names = "--compression-codec",
      paramLabel = "NAME",
      description = "snappy (Parquet's default), gzip, zstd, bzip2, deflate or none.")
  private @Nullable String codec;

  @Mixin private TextOptions text = new TextOptions();

  public TextOptions text() {
    return text;
  }

  public ValueStyle.@Nullable Timestamps timestamps() {
    return timestamps;
  }

  /** {@code defaults}, but for what these options say. */
  public FileFormat over(FileFormat defaults) {
    if (parquet && textFile) {
      throw new UsageException("Give only one of --as-parquetfile and --as-textfile.");
    }
    boolean isParquet = parquet || (!textFile && defaults.isParquet());
    FileFormat format =
        isParquet
            ? FileFormat.PARQUET
            : FileFormat.text(text.over(requireNonNullElse(defaults.text(), TextLayout.DEFAULT)));
    if (!isParquet && timestamps != null) {
      throw new UsageException(
          "--timestamps applies to Parquet. Add --as-parquetfile, or leave it out.");
    }
    if (codec != null) {
      return format.withCompression(compression(codec));
    }
    if (compress && !isParquet) {
      return format.withCompression(Compression.GZIP);
    }
    return isParquet == defaults.isParquet()
        ? format.withCompression(defaults.compression())
        : format;
  }

  /** Takes a short name or that of Hadoop's class. */
  private static Compression compression(String codec) {
    String name =
        codec.replaceFirst(".*\\.", "").toLowerCase(Locale.ROOT).replaceFirst("codec$", "");
    return switch (name) {
      case "none", "uncompressed" -> Compression.NONE;
      case "snappy" -> Compression.SNAPPY;
      case "gzip", "gz" -> Compression.GZIP;
      case "zstd", "zstandard" -> Compression.ZSTD;
      case "bzip2" -> Compression.BZIP2;
      case "deflate", "default" -> Compression.DEFLATE;
      default ->
          throw new UsageException(
              "Ladle does not write the codec "
                  + Words.quoted(codec)
                  + ". Use snappy, gzip, zstd, bzip2, deflate or none.");
    };
  }
}
