package dev.ladle.partition;

import static java.util.Objects.requireNonNull;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonDeserializationContext;
import com.google.gson.JsonDeserializer;
import com.google.gson.JsonElement;
import com.google.gson.JsonPrimitive;
import com.google.gson.JsonSerializationContext;
import com.google.gson.JsonSerializer;
import dev.ladle.rows.Column;
import dev.ladle.rows.ColumnType;
import dev.ladle.rows.Schema;
import dev.ladle.run.LadleException;
import dev.ladle.storage.Location;
import java.io.IOException;
import java.lang.reflect.Type;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A partition's {@code _ladle.json}. These records are the on-disk format: see docs/format.md.
 *
 * @param sortedBy the key by which the files, taken in order, strictly ascend; empty if none
 */
public record Manifest(
    int formatVersion,
    FileFormat format,
    List<Column> columns,
    List<String> sortedBy,
    Counts counts,
    List<DataFile> files,
    Provenance provenance) {
  public static final String FILE_NAME = "_ladle.json";
  public static final int FORMAT_VERSION = 1;

  private static final Gson JSON =
      new GsonBuilder()
          .setPrettyPrinting()
          .disableHtmlEscaping()
          .registerTypeAdapter(ColumnType.class, new AsText<>(ColumnType::parse))
          .registerTypeAdapter(Instant.class, new AsText<>(Instant::parse))
          .registerTypeAdapter(LocalDate.class, new AsText<>(LocalDate::parse))
          .registerTypeAdapter(OffsetDateTime.class, new AsText<>(OffsetDateTime::parse))
          .create();

  public Manifest {
    requireNonNull(format, "it has no format");
    requireNonNull(counts, "it has no counts");
    requireNonNull(provenance, "it has no provenance");
    columns = List.copyOf(requireNonNull(columns, "it has no columns"));
    sortedBy = List.copyOf(requireNonNull(sortedBy, "it has no sortedBy"));
    files = List.copyOf(requireNonNull(files, "it has no files"));
  }

  public static Manifest of(Dataset data, Counts counts, Provenance provenance) {
    return new Manifest(
        FORMAT_VERSION,
        data.format(),
        data.schema().columns(),
        data.sortedBy(),
        counts,
        data.files(),
        provenance);
  }

  public static Optional<Manifest> read(Location directory) throws IOException {
    Location file = directory.child(FILE_NAME);
    if (!file.exists()) {
      return Optional.empty();
    }
    String text = file.readText();
    int version;
    try {
      // A newer format may not fit these records, so its version is read alone.
      Version header = requireNonNull(JSON.fromJson(text, Version.class), "it is empty");
      version = requireNonNull(header.formatVersion, "it has no formatVersion");
      if (version <= FORMAT_VERSION) {
        Manifest manifest = JSON.fromJson(text, Manifest.class);
        ManifestCheck.check(manifest);
        return Optional.of(manifest);
      }
    } catch (RuntimeException e) {
      throw new LadleException(
          file
              + " is damaged: "
              + ManifestCheck.reason(e)
              + ". Restore it, or remove its partition and make that again.",
          e);
    }
    throw new LadleException(
        file
            + " has format version "
            + version
            + ", and this Ladle reads up to "
            + FORMAT_VERSION
            + ". Upgrade Ladle.");
  }

  public void write(Location directory) throws IOException {
    directory.child(FILE_NAME).writeText(JSON.toJson(this) + "\n");
  }

  /** Differs between any two versions of a partition. */
  public String identity() {
    return provenance.finishedAt()
        + (provenance.editedAt() == null ? "" : "/" + provenance.editedAt());
  }

  public Schema schema() {
    return new Schema(columns);
  }

  public long rows() {
    return files.stream().mapToLong(DataFile::rows).sum();
  }

  public long bytes() {
    return files.stream().mapToLong(DataFile::bytes).sum();
  }

  private record Version(@Nullable Integer formatVersion) {}

  private record AsText<T>(Function<String, T> parse)
      implements JsonSerializer<T>, JsonDeserializer<T> {
    @Override
    public JsonElement serialize(T value, Type type, JsonSerializationContext context) {
      return new JsonPrimitive(value.toString());
    }

    @Override
    public T deserialize(JsonElement json, Type type, JsonDeserializationContext context) {
      return parse.apply(json.getAsString());
    }
  }
}
