package dev.ladle.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.gson.Gson;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Storage;
import dev.ladle.testkit.servers.CondaForge;
import dev.ladle.testkit.servers.LocalS3;
import dev.ladle.testkit.servers.Programs;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads Iceberg tables with PyIceberg, in one process that all tests share. */
public final class PyIceberg {
  /** What a scan found. {@code rows} is a directory for {@link Duck}. */
  public record Scan(Path rows, int files) {}

  private static @Nullable Process python;

  private PyIceberg() {}

  /** Runs DuckDB's query on a tag, or for an empty tag on the current snapshot. */
  public static List<String> rows(Location table, String tag, String query)
      throws IOException, SQLException {
    Path rows = scan(table, tag, "true").rows();
    try {
      return Duck.rows(rows, query);
    } finally {
      Programs.delete(rows);
    }
  }

  /** The caller deletes the rows. */
  public static synchronized Scan scan(Location table, String tag, String filter)
      throws IOException {
    Path rows = Files.createTempDirectory("ladle-iceberg");
    Map<String, String> properties = new HashMap<>();
    Location metadata = metadataFile(table);
    if (table.toString().startsWith("hdfs:")) {
      properties.put("webhdfs", Servers.hdfs().web());
    } else if (!metadata.renamesAtomically()) {
      properties.putAll(
          Map.of(
              "s3.endpoint",
              Servers.s3().endpoint(),
              "s3.region",
              "us-east-1",
              "s3.resolve-region",
              "false",
              "s3.access-key-id",
              LocalS3.ACCESS_KEY,
              "s3.secret-access-key",
              LocalS3.SECRET_KEY));
    }
    Process reader = start();
    reader
        .outputWriter(UTF_8)
        .write(
            new Gson()
                    .toJson(
                        Map.of(
                            "metadata",
                            metadata.toString(),
                            "tag",
                            tag,
                            "filter",
                            filter,
                            "properties",
                            properties,
                            "output",
                            rows.resolve("rows.parquet").toString()))
                + "\n");
    reader.outputWriter(UTF_8).flush();
    JsonObject answer =
        JsonParser.parseString(
                requireNonNull(reader.inputReader(UTF_8).readLine(), "PyIceberg has ended"))
            .getAsJsonObject();
    if (answer.has("error")) {
      throw new IOException(answer.get("error").getAsString());
    }
    return new Scan(rows, answer.get("files").getAsInt());
  }

  private static Location metadataFile(Location table) throws IOException {
    Location directory = table.child("metadata");
    Location pointer = directory.child("ladle-catalog.txt");
    return pointer.exists()
        ? pointedAt(table, pointer.readText().lines().toList().get(1))
        : directory.child(
            "v"
                + Disk.names(directory).stream()
                    .filter(name -> name.matches("v\\d+\\.metadata\\.json"))
                    .mapToInt(name -> Integer.parseInt(name.replaceAll("\\D", "")))
                    .max()
                    .orElseThrow()
                + ".metadata.json");
  }

  private static Location pointedAt(Location table, String address) throws IOException {
    return address.startsWith("s3") ? new Storage(Map.of()).resolve(address) : table.at(address);
  }

  /** Returns the table's metadata, as JSON. */
  public static JsonObject metadata(Location table) throws IOException {
    return JsonParser.parseString(metadataFile(table).readText()).getAsJsonObject();
  }

  /** Reads columns of an ORC file with Arrow, which PyIceberg brings. */
  public static List<String> orcRows(Path file, String... columns) throws IOException {
    return python(
            "import sys, pyarrow.orc as orc\n"
                + "for row in orc.read_table(sys.argv[1], sys.argv[2:]).to_pylist():"
                + " print(*row.values(), sep='|')",
            Stream.concat(Stream.of(file.toString()), Stream.of(columns)).toArray(String[]::new))
        .lines()
        .toList();
  }

  /** Runs a script that may use Arrow, and returns what it prints. */
  public static String python(String script, String... arguments) throws IOException {
    return Programs.run(
        Stream.concat(Stream.of(interpreter(), "-X", "utf8", "-c", script), Stream.of(arguments))
            .toList());
  }

  private static String interpreter() throws IOException {
    return CondaForge.install("pyiceberg=0.11", "pyarrow").resolve("bin/python").toString();
  }

  private static Process start() throws IOException {
    if (python == null) {
      try (InputStream script =
          requireNonNull(PyIceberg.class.getResourceAsStream("/read_iceberg.py"))) {
        ProcessBuilder builder =
            new ProcessBuilder(interpreter(), "-c", new String(script.readAllBytes(), UTF_8))
                .redirectError(ProcessBuilder.Redirect.DISCARD);
        builder.environment().putAll(Map.of("AWS_EC2_METADATA_DISABLED", "true", "no_proxy", "*"));
        python = builder.start();
      }
    }
    return python;
  }
}
