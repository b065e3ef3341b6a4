package dev.ladle.formats.parquet;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.RandomRows;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.storage.LocalLocation;
import dev.ladle.formats.RowGroup;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.LocalInputFile;

/** Writes and reads whole files for the tests. */
final class ParquetFiles {
  private ParquetFiles() {}

  static Path write(Path file, String codec, Batch... groups) throws IOException {
    try (ParquetOutput out = output(file, groups[0].schema(), codec)) {
      for (Batch group : groups) {
        out.write(group, 0, group.size());
      }
      out.finish();
    }
    return file;
  }

  static ParquetOutput output(Path file, Schema schema, String codec) throws IOException {
    return new ParquetOutput(
        new LocalLocation(file).create(), ParquetTypes.of(schema, List.of()), codec, null, null);
  }

  static Path copy(Path source, Schema schema, Path target) throws IOException {
    try (ParquetInput in = new ParquetInput(new LocalLocation(source), schema);
        ParquetOutput out = output(target, schema, "SNAPPY")) {
      for (RowGroup group : in.groups()) {
        out.copy(group, Map.of());
      }
      out.finish();
    }
    return target;
  }

  static Batch decode(Path file, Schema schema) throws IOException {
    return RandomRows.drain(new ParquetInput(new LocalLocation(file), schema), schema);
  }

  /** Reads through parquet-java's decoders, which share no page code with ours. */
  static Batch readForeign(Path file) throws IOException {
    ForeignParquet reader = new ForeignParquet(new LocalLocation(file));
    return RandomRows.drain(reader, reader.schema());
  }

  static ParquetReadOptions.Builder options() {
    return ParquetReadOptions.builder(new PlainParquetConfiguration())
        .usePageChecksumVerification();
  }

  static ParquetFileReader open(Path file, ParquetReadOptions.Builder options) throws IOException {
    return ParquetFileReader.open(new LocalInputFile(file), options.build());
  }

  static Connection duckDb() throws SQLException {
    Properties offline = new Properties();
    offline.setProperty("autoinstall_known_extensions", "false");
    offline.setProperty("threads", "1");
    return DriverManager.getConnection("jdbc:duckdb:", offline);
  }
}
