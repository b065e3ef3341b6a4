package dev.ladle.formats.avro;

import dev.ladle.common.rows.Key;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.storage.Location;
import dev.ladle.formats.Compression;
import dev.ladle.formats.DataFileReader;
import dev.ladle.formats.DataFileWriter;
import dev.ladle.formats.FileFormat;
import dev.ladle.formats.RowGroupFile;
import dev.ladle.formats.SqoopRecord;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Avro container files.
 *
 * @param int96Zone the zone in which Hive's {@code timestamp-millis} values show their wall clock
 */
public record AvroFormat(
    Compression compression, @Nullable String int96Zone, @Nullable SqoopRecord sqoopRecord)
    implements FileFormat {
  public AvroFormat {
    if (compression == Compression.GZIP
        || compression == Compression.LZO
        || compression == Compression.LZ4) {
      throw new UsageException(
          "Avro has no %s compression. Use deflate, snappy, bzip2 or zstd.",
          compression.name().toLowerCase(Locale.ROOT));
    }
  }

  @Override
  public String name() {
    return "Avro";
  }

  @Override
  public String option() {
    return "--as-avrodatafile";
  }

  @Override
  public HiveStorage hiveStorage() {
    String io = "org.apache.hadoop.hive.ql.io.avro.AvroContainer";
    return new HiveStorage(
        "AVRO",
        "org.apache.hadoop.hive.serde2.avro.AvroSerDe",
        io + "InputFormat",
        io + "OutputFormat",
        " !\"#$%&'()*+-/<=>?@[\\]^`{|}~",
        "avro.output.codec");
  }

  @Override
  public String extension() {
    return ".avro";
  }

  @Override
  public FileFormat withCompression(Compression other) {
    return new AvroFormat(other, int96Zone, sqoopRecord);
  }

  @Override
  public FileFormat withInt96Zone(@Nullable String zone) {
    return new AvroFormat(compression, zone, sqoopRecord);
  }

  @Override
  public FileFormat withSqoopRecord(@Nullable SqoopRecord record) {
    return new AvroFormat(compression, int96Zone, record);
  }

  @Override
  public Optional<String> schemaFile(Schema schema) {
    return Optional.of(AvroTypes.text(schema, sqoopRecord));
  }

  @Override
  public boolean fillsVarchar() {
    return false;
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
    return true;
  }

  @Override
  public Optional<RowGroupFile.Opener> rowGroups() {
    return Optional.empty();
  }

  @Override
  public void concatenate(List<Location> files, OutputStream target) throws IOException {
    AvroOutput.concatenate(this, files, target);
  }

  @Override
  public DataFileWriter create(OutputStream file, Schema schema, @Nullable Key key)
      throws IOException {
    return new AvroOutput(this, file, schema);
  }

  @Override
  public DataFileReader open(Location file, Schema schema) throws IOException {
    return new AvroInput(file, schema);
  }

  @Override
  public DataFileReader openForeign(Location file, Schema schema) throws IOException {
    return new AvroInput(file, null);
  }
}
