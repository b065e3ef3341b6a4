package dev.ladle.formats.registry;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.storage.Location;
import dev.ladle.formats.Compression;
import dev.ladle.formats.DataFileReader;
import dev.ladle.formats.FileFormat;
import dev.ladle.formats.TextLayout;
import dev.ladle.formats.avro.AvroFormat;
import dev.ladle.formats.orc.OrcFormat;
import dev.ladle.formats.parquet.ParquetFormat;
import dev.ladle.formats.text.TextFormat;
import java.io.IOException;
import java.io.InputStream;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The file formats that Ladle has. This is the only class that names their implementations. */
public final class Formats {
  public static final FileFormat PARQUET = new ParquetFormat(Compression.SNAPPY, null);
  public static final FileFormat TEXT = text(TextLayout.DEFAULT);
  public static final FileFormat ORC = new OrcFormat(Compression.SNAPPY);
  public static final FileFormat AVRO = new AvroFormat(Compression.NONE, null, null);
  public static final List<FileFormat> ALL = List.of(PARQUET, TEXT, ORC, AVRO);

  /** The format of new snapshots and of working files. It holds every type, in row groups. */
  public static final FileFormat DEFAULT = PARQUET;

  private static final int SIGNATURE_BYTES = 16;

  // Text can begin with any of these letters too, but does not go on with a control character.
  private static final Map<String, FileFormat> SIGNATURES =
      Map.of(
          "PAR1[\\x00-\\x1f]",
          PARQUET,
          "Obj\\x01",
          AVRO,
          "ORC(?s:.{0,12})[\\x00\\x02-\\x08\\x0e-\\x1e]",
          ORC);
  private static final Map<String, String> UNSUPPORTED =
      Map.ofEntries(
          Map.entry("SEQ[\\x04-\\x06]", "a SequenceFile"),
          Map.entry("RCF\\x01", "an RCFile"),
          Map.entry("PK\\x03\\x04", "a zip archive, such as an Excel workbook"),
          Map.entry("\\xd0\\xcf\\x11\\xe0", "an Excel workbook"));

  private Formats() {}

  public static FileFormat text(TextLayout layout) {
    return new TextFormat(layout, Compression.NONE);
  }

  /** Returns the same kind of format with its default settings. */
  public static FileFormat plain(FileFormat kind) {
    return ALL.stream().filter(kind::isSameKind).findFirst().orElseThrow();
  }

  /** Returns the format that a manifest names, with its default settings. */
  public static FileFormat of(String type, @Nullable TextLayout text) {
    if (text != null) {
      return text(text);
    }
    return ALL.stream()
        .filter(format -> format.storesTypes() && format.name().equalsIgnoreCase(type))
        .findFirst()
        .orElseThrow(() -> new IllegalArgumentException("its format.type is unknown"));
  }

  /** Tells a file's format by its first bytes. If it is text, it is taken to have this layout. */
  public static FileFormat detect(Location file, TextLayout layout) throws IOException {
    String start;
    try (InputStream in = file.read()) {
      start = new String(in.readNBytes(SIGNATURE_BYTES), ISO_8859_1);
    }
    Optional<String> unsupported = find(UNSUPPORTED, start);
    if (unsupported.isPresent()) {
      throw new LadleException(
          "%s is %s, and Ladle reads and writes only Parquet, ORC, Avro and delimited text. Convert"
              + " it to one of those, or name another directory.",
          file, unsupported.get());
    }
    return find(SIGNATURES, start).orElseGet(() -> TextFormat.ofFile(file.name(), layout));
  }

  private static <T> Optional<T> find(Map<String, T> bySignature, String start) {
    return bySignature.keySet().stream()
        .filter(signature -> Pattern.compile(signature).matcher(start).lookingAt())
        .findFirst()
        .map(bySignature::get);
  }

  /** Returns Parquet whose columns go by these ids of an Iceberg table. */
  public static FileFormat withFieldIds(FileFormat parquet, List<Integer> ids) {
    return new ParquetFormat(parquet.compression(), parquet.int96Zone(), ids);
  }

  /**
   * Opens any writer's file of an Iceberg table, in which each of these columns is under its id, or
   * else NULL.
   *
   * @param wanted the positions of the rows to read; null for all
   */
  public static DataFileReader openFields(
      Location file, Schema columns, List<Integer> ids, @Nullable BitSet wanted)
      throws IOException {
    return ParquetFormat.openFields(file, columns, ids, wanted);
  }
}
