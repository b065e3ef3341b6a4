package dev.ladle.testkit;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.ladle.common.storage.Location;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * Searches all that is stored below a directory for some values, with readers that are not Ladle's.
 */
public final class Traces {
  private Traces() {}

  /** Returns the files that hold one of the values, as bytes or in a decoded cell. */
  public static List<String> of(Location directory, Path temporary, String... values)
      throws IOException, SQLException {
    List<String> found = new ArrayList<>();
    Path copies = Files.createTempDirectory(temporary, "traces");
    List<String> names = Disk.files(directory);
    try (Connection duck = DriverManager.getConnection("jdbc:duckdb:")) {
      for (String name : names) {
        Location file = directory;
        for (String part : name.split("/", -1)) {
          file = file.child(part);
        }
        byte[] bytes;
        try (InputStream in = file.read()) {
          bytes = in.readAllBytes();
        }
        String raw = new String(bytes, ISO_8859_1);
        String decoded = "";
        if (raw.startsWith("PAR1") && raw.endsWith("PAR1")) {
          Path copy = Files.write(copies.resolve(UUID.randomUUID().toString()), bytes);
          decoded =
              Duck.rows(duck, "SELECT COLUMNS(*)::VARCHAR FROM read_parquet('" + copy + "')")
                  .toString();
        } else if (raw.startsWith("Obj\1")) {
          decoded = records(bytes);
        }
        String all = raw + decoded;
        if (Stream.of(values).anyMatch(all::contains)) {
          found.add(name);
        }
      }
    }
    return found;
  }

  /** Iceberg's manifests are compressed, and hold each file's bounds as bytes. */
  private static String records(byte[] avro) throws IOException {
    StringBuilder text = new StringBuilder();
    try (org.apache.avro.file.DataFileStream<Object> in =
        new org.apache.avro.file.DataFileStream<>(
            new java.io.ByteArrayInputStream(avro),
            new org.apache.avro.generic.GenericDatumReader<>())) {
      in.forEach(text::append);
    }
    return text.toString();
  }
}
