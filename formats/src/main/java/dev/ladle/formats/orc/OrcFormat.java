package dev.ladle.formats.orc;

import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.Key;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.storage.Location;
import dev.ladle.formats.Compression;
import dev.ladle.formats.DataFileReader;
import dev.ladle.formats.DataFileWriter;
import dev.ladle.formats.FileFormat;
import dev.ladle.formats.RowGroupFile;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** ORC files. */
public record OrcFormat(Compression compression) implements FileFormat {
  private static final String HIVE = "org.apache.hadoop.hive.ql.io.orc.";

  public OrcFormat {
    if (compression == Compression.BZIP2) {
      throw new UsageException("ORC has no bzip2 compression. Use snappy, zlib, zstd, lz4 or lzo.");
    }
    // Both names stand for ORC's ZLIB.
    compression = compression == Compression.GZIP ? Compression.DEFLATE : compression;
  }

  @Override
  public String name() {
    return "ORC";
  }

  @Override
  public String option() {
    return "--as-orcfile";
  }

  @Override
  public HiveStorage hiveStorage() {
    return new HiveStorage(
        "ORC",
        HIVE + "OrcSerde",
        HIVE + "OrcInputFormat",
        HIVE + "OrcOutputFormat",
        "",
        "orc.compress");
  }

  @Override
  public String extension() {
    return ".orc";
  }

  @Override
  public FileFormat withCompression(Compression other) {
    return new OrcFormat(other);
  }

  /** ORC's {@code timestamp} is a wall clock, which every reader shows alike in any zone. */
  @Override
  public ColumnType storedType(ColumnType wanted) {
    return wanted.isInstant() ? ColumnType.of(ColumnType.Kind.TIMESTAMP) : wanted;
  }

  @Override
  public boolean storesTypes() {
    return true;
  }

  /** Impala and Hive before 2.2 go by position. */
  @Override
  public boolean matchesColumnsByName() {
    return false;
  }

  @Override
  public boolean mayLackColumnNames() {
    return true;
  }

  @Override
  public boolean usesSqoopFileNames() {
    return false;
  }

  @Override
  public Optional<RowGroupFile.Opener> rowGroups() {
    return Optional.of(OrcInput::new);
  }

  @Override
  public DataFileWriter create(OutputStream file, Schema schema, @Nullable Key key)
      throws IOException {
    return new OrcOutput(file, schema, compression, key);
  }

  @Override
  public DataFileReader open(Location file, Schema schema) throws IOException {
    return new OrcInput(file, schema);
  }

  @Override
  public DataFileReader openForeign(Location file, Schema schema) throws IOException {
    return new ForeignOrc(file, schema);
  }
}
