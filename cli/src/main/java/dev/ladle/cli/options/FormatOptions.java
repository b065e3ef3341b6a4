package dev.ladle.cli.options;

import static java.util.Objects.requireNonNullElse;

import dev.ladle.common.format.Compression;
import dev.ladle.common.format.FileFormat;
import dev.ladle.common.format.TextLayout;
import dev.ladle.common.format.registry.Formats;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Words;
import dev.ladle.extractor.schema.ValueStyle;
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

  public FileFormat over(FileFormat defaults) {
    if (parquet && textFile) {
      throw new UsageException("Give only one of --as-parquetfile and --as-textfile.");
    }
    FileFormat kind = parquet ? Formats.PARQUET : textFile ? Formats.TEXT : Formats.plain(defaults);
    boolean isText = kind.textLayout() != null;
    FileFormat format =
        isText
            ? Formats.text(text.over(requireNonNullElse(defaults.textLayout(), TextLayout.DEFAULT)))
            : kind;
    if (isText && timestamps != null) {
      throw new UsageException(
          "--timestamps applies to Parquet. Add --as-parquetfile, or leave it out.");
    }
    if (codec != null) {
      return format.withCompression(compression(codec));
    }
    return compress && isText
        ? format.withCompression(Compression.GZIP)
        : format.withCompressionOf(defaults);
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
