package dev.ladle.cli.options;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Words;
import dev.ladle.extractor.schema.ValueStyle;
import dev.ladle.formats.Compression;
import dev.ladle.formats.FileFormat;
import dev.ladle.formats.TextLayout;
import dev.ladle.formats.registry.Formats;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The kind of file to write. */
public final class FormatOptions {
  @Option(names = "--as-parquetfile", description = "Write Parquet.")
  private boolean parquet;

  @Option(names = "--as-orcfile", description = "Write ORC.")
  private boolean orc;

  @Option(names = "--as-avrodatafile", description = "Write Avro.")
  private boolean avro;

  @Option(names = "--as-textfile", description = "Write delimited text.")
  private boolean textFile;

  @Option(
      names = "--timestamps",
      paramLabel = "HOW",
      description = "How Parquet holds times: int64, int96 (for Hive 2 and 3) or string.")
  private ValueStyle.@Nullable Timestamps timestamps;

  @Option(
      names = {"-z", "--compress"},
      description = "Compress text with gzip, or Avro with deflate.")
  private boolean compress;

  @Option(
      names = "--compression-codec",
      paramLabel = "NAME",
      description =
          "snappy (the default for Parquet and ORC), gzip, zstd, bzip2, deflate, lzop or none.")
  private @Nullable String codec;

  @Mixin private TextOptions text = new TextOptions();

  public TextOptions text() {
    return text;
  }

  public ValueStyle.@Nullable Timestamps timestamps() {
    return timestamps;
  }

  public FileFormat over(FileFormat defaults) {
    return over(defaults, null);
  }

  /**
   * {@code hadoopCodec} is the one that MapReduce's settings ask for, which the options overrule.
   */
  public FileFormat over(FileFormat defaults, @Nullable String hadoopCodec) {
    FileFormat kind =
        requireNonNullElse(
            chosen(parquet, orc, avro, textFile),
            Formats.plain(defaults).withSqoopRecord(defaults.sqoopRecord()));
    boolean isText = kind.textLayout() != null;
    FileFormat format =
        isText
            ? Formats.text(text.over(requireNonNullElse(defaults.textLayout(), TextLayout.DEFAULT)))
            : kind;
    if (isText && timestamps != null) {
      throw new UsageException(
          "--timestamps applies to Parquet. Add --as-parquetfile, or leave it out.");
    }
    if (kind.isSameKind(Formats.ORC)
        && timestamps != null
        && timestamps != ValueStyle.Timestamps.STRING) {
      throw new UsageException(
          "ORC has one kind of timestamp, which every reader shows alike. Leave out --timestamps,"
              + " or give it string.");
    }
    String chosen = codec != null || compress || !kind.usesSqoopFileNames() ? codec : hadoopCodec;
    if (chosen != null) {
      if (isText && chosen.matches("(?i)(.*\\.)?lzo(codec)?")) {
        throw new UsageException(
            "Ladle writes LZO text only in lzop's container, which Hadoop can split. Give"
                + " --compression-codec lzop.");
      }
      return format.withCompression(compression(chosen));
    }
    if (compress && format.compression() == Compression.NONE) {
      return format.withCompression(isText ? Compression.GZIP : Compression.DEFLATE);
    }
    return format.withCompressionOf(defaults);
  }

  /** Returns the format whose flag is set, or null if none is. */
  public static @Nullable FileFormat chosen(
      boolean parquet, boolean orc, boolean avro, boolean text) {
    List<FileFormat> chosen = new ArrayList<>();
    Map.of(Formats.PARQUET, parquet, Formats.ORC, orc, Formats.AVRO, avro, Formats.TEXT, text)
        .forEach(
            (format, given) -> {
              if (given) {
                chosen.add(format);
              }
            });
    if (chosen.size() > 1) {
      throw new UsageException(
          "Give only one of %s.",
          chosen.stream().map(FileFormat::option).sorted().collect(joining(" and ")));
    }
    return chosen.isEmpty() ? null : chosen.get(0);
  }

  /** Returns the flag that names a format other than text, if one is given. */
  public @Nullable String typedFormat() {
    return parquet ? "--as-parquetfile" : orc ? "--as-orcfile" : avro ? "--as-avrodatafile" : null;
  }

  /** Fails unless Ladle writes the codec. */
  static Compression compression(String codec) {
    return Compression.named(codec)
        .orElseThrow(
            () ->
                new UsageException(
                    "Ladle does not write the codec %s. Use snappy, gzip, zstd, bzip2, deflate,"
                        + " lzop or none.",
                    Words.quoted(codec)));
  }
}
