package dev.ladle.formats.parquet;

import dev.ladle.common.rows.Key;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Problem;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Storage;
import dev.ladle.formats.Compression;
import dev.ladle.formats.DataFileReader;
import dev.ladle.formats.DataFileWriter;
import dev.ladle.formats.FileFormat;
import dev.ladle.formats.RowGroupFile;
import java.io.IOException;
import java.io.OutputStream;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.jspecify.annotations.Nullable;

/**
 * Parquet files.
 *
 * @param fieldIds Iceberg's id for each column that is written or read, or none
 */
public record ParquetFormat(
    Compression compression, @Nullable String int96Zone, List<Integer> fieldIds)
    implements FileFormat {
  private static final String HIVE = "org.apache.hadoop.hive.ql.io.parquet.";

  public ParquetFormat {
    if (compression.compareTo(Compression.ZSTD) > 0) {
      throw new UsageException(
          "Parquet has no "
              + compression.name().toLowerCase(Locale.ROOT)
              + " compression. Use snappy, gzip or zstd.");
    }
  }

  public ParquetFormat(Compression compression, @Nullable String int96Zone) {
    this(compression, int96Zone, List.of());
  }

  /** Returns the footer of a file that Ladle wrote. */
  public static ParquetMetadata footer(Location file, Schema schema) throws IOException {
    try (ParquetInput in = new ParquetInput(file, schema)) {
      return in.footer();
    }
  }

  public static DataFileReader openFields(
      Location file, Schema columns, List<Integer> ids, @Nullable BitSet wanted)
      throws IOException {
    ForeignParquet stored = new ForeignParquet(file, ids, wanted);
    return new FieldReader(
        stored, ids.stream().map(stored.fieldIds()::indexOf).toList(), columns, file);
  }

  /** Returns the ids of all the columns in any writer's file of an Iceberg table. */
  public static List<Integer> fieldIds(Location file) throws IOException {
    try (ForeignParquet in = new ForeignParquet(file)) {
      return in.fieldIds();
    }
  }

  static LadleException damagedInTable(Location file, Exception cause) {
    return new LadleException(
            cause, "Cannot read the data file %s: %s.", file, Storage.reason(cause))
        .as(Problem.SHARED_FILE_DAMAGED);
  }

  @Override
  public String name() {
    return "Parquet";
  }

  @Override
  public String option() {
    return "--as-parquetfile";
  }

  @Override
  public HiveStorage hiveStorage() {
    // Hive prints a Parquet schema as text and parses it again, without quoting the names.
    return new HiveStorage(
        "PARQUET",
        HIVE + "serde.ParquetHiveSerDe",
        HIVE + "MapredParquetInputFormat",
        HIVE + "MapredParquetOutputFormat",
        " {}()=",
        "parquet.compression");
  }

  @Override
  public String extension() {
    return ".parquet";
  }

  @Override
  public FileFormat withCompression(Compression other) {
    return new ParquetFormat(other, int96Zone);
  }

  @Override
  public FileFormat withInt96Zone(@Nullable String zone) {
    return new ParquetFormat(compression, zone);
  }

  @Override
  public boolean storesTypes() {
    return true;
  }

  @Override
  public boolean matchesColumnsByName() {
    return true;
  }

  @Override
  public boolean usesSqoopFileNames() {
    return false;
  }

  @Override
  public Optional<RowGroupFile.Opener> rowGroups() {
    return Optional.of((file, schema) -> new ParquetInput(file, schema, fieldIds));
  }

  @Override
  public DataFileWriter create(OutputStream file, Schema schema, @Nullable Key key)
      throws IOException {
    String codec = compression == Compression.NONE ? "UNCOMPRESSED" : compression.name();
    return new ParquetOutput(file, ParquetTypes.of(schema, fieldIds), codec, key, int96Zone);
  }

  @Override
  public DataFileReader open(Location file, Schema schema) throws IOException {
    return new ParquetInput(file, schema, fieldIds);
  }

  @Override
  public DataFileReader openForeign(Location file, Schema schema) throws IOException {
    return new ForeignParquet(file);
  }
}
