package dev.ladle.tables.directory;

import static java.util.Objects.requireNonNull;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonDeserializationContext;
import com.google.gson.JsonDeserializer;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import com.google.gson.JsonSerializationContext;
import com.google.gson.JsonSerializer;
import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.storage.Location;
import dev.ladle.formats.Compression;
import dev.ladle.formats.FileFormat;
import dev.ladle.formats.SqoopRecord;
import dev.ladle.formats.TextLayout;
import dev.ladle.formats.registry.Formats;
import dev.ladle.tables.manifest.Manifest;
import dev.ladle.tables.manifest.Replay;
import java.io.IOException;
import java.lang.reflect.Type;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads and writes a directory's manifest, as docs/format.md specifies it. */
public final class ManifestJson {
  private static final Gson JSON =
      new GsonBuilder()
          .setPrettyPrinting()
          .disableHtmlEscaping()
          .registerTypeHierarchyAdapter(FileFormat.class, new FormatAdapter())
          .registerTypeAdapter(ColumnType.class, new AsText<>(ColumnType::parse))
          .registerTypeAdapter(Replay.Obstacle.class, new AsText<>(Replay.Obstacle::valueOf))
          .registerTypeAdapter(Instant.class, new AsText<>(Instant::parse))
          .registerTypeAdapter(LocalDate.class, new AsText<>(LocalDate::parse))
          .registerTypeAdapter(OffsetDateTime.class, new AsText<>(OffsetDateTime::parse))
          .create();

  private ManifestJson() {}

  /** Returns empty if the directory has no manifest. It fails if that is damaged or too new. */
  public static Optional<Manifest> read(Location directory) throws IOException {
    Location file = directory.child(Manifest.FILE_NAME);
    return file.readTextIfPresent().map(text -> parse(text, file));
  }

  /** {@code origin} is what errors name. */
  public static Manifest parse(String text, Location origin) {
    int version;
    try {
      // A newer format may not fit these records, so its version is read alone.
      Version header = requireNonNull(JSON.fromJson(text, Version.class), "it is empty");
      version = requireNonNull(header.formatVersion, "it has no formatVersion");
      if (version <= Manifest.FORMAT_VERSION) {
        Manifest manifest =
            version == Manifest.FORMAT_VERSION
                ? JSON.fromJson(text, Manifest.class)
                : parseEarlier(text);
        ManifestCheck.check(manifest);
        return manifest;
      }
    } catch (RuntimeException e) {
      throw new LadleException(
          e,
          "%s is damaged: %s. Restore it, or remove its partition and make that again.",
          origin,
          ManifestCheck.reason(e));
    }
    throw new LadleException(
        "%s has format version %s, and this Ladle reads up to %s. Upgrade Ladle.",
        origin, version, Manifest.FORMAT_VERSION);
  }

  private static Manifest parseEarlier(String text) {
    JsonObject tree = JSON.fromJson(text, JsonObject.class);
    EarlierManifests.upgrade(tree);
    return JSON.fromJson(tree, Manifest.class);
  }

  static void write(Manifest manifest, Location directory) throws IOException {
    directory.child(Manifest.FILE_NAME).writeText(JSON.toJson(tree(manifest)) + "\n");
  }

  /** What an earlier release wrote is written again in the present version. */
  private static JsonObject tree(Manifest manifest) {
    JsonObject tree = JSON.toJsonTree(manifest).getAsJsonObject();
    tree.addProperty("formatVersion", Manifest.FORMAT_VERSION);
    return tree;
  }

  private record Version(@Nullable Integer formatVersion) {}

  private record Format(
      @Nullable String type,
      @Nullable TextLayout text,
      @Nullable Compression compression,
      @Nullable String int96Zone,
      @Nullable SqoopRecord sqoopRecord) {}

  private record FormatAdapter()
      implements JsonSerializer<FileFormat>, JsonDeserializer<FileFormat> {
    @Override
    public JsonElement serialize(FileFormat value, Type type, JsonSerializationContext context) {
      return context.serialize(
          new Format(
              value.name().toLowerCase(Locale.ROOT),
              value.textLayout(),
              value.compression(),
              value.int96Zone(),
              value.sqoopRecord()));
    }

    @Override
    public FileFormat deserialize(JsonElement json, Type type, JsonDeserializationContext context) {
      Format format = context.deserialize(json, Format.class);
      Compression codec = requireNonNull(format.compression, "it has no known format.compression");
      return Formats.of(requireNonNull(format.type, "it has no format.type"), format.text)
          .withCompression(codec)
          .withInt96Zone(format.int96Zone)
          .withSqoopRecord(format.sqoopRecord);
    }
  }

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

  /** Returns one line, for a table that keeps its manifests in its own metadata. */
  public static String compact(Manifest manifest) {
    return tree(manifest).toString();
  }
}
