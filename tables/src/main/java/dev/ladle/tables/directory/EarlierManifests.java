package dev.ladle.tables.directory;

import com.google.gson.JsonObject;
import dev.ladle.tables.manifest.Replay;
import java.util.Optional;

/** Reads the manifests of format versions 1 and 2 as the present one would spell them. */
final class EarlierManifests {
  private EarlierManifests() {}

  static void upgrade(JsonObject manifest) {
    // Version 1 knows only text and Parquet, and names neither.
    child(manifest, "format")
        .filter(format -> !format.has("type"))
        .ifPresent(format -> format.addProperty("type", format.has("text") ? "text" : "parquet"));
    child(manifest, "provenance")
        .ifPresent(
            made ->
                child(made, "replay")
                    .ifPresent(
                        replay -> {
                          replay.addProperty(
                              "marksLast",
                              child(made, "window")
                                  .flatMap(window -> child(window, "log"))
                                  .isPresent());
                          if (replay.has("obstacle")) {
                            replay.addProperty("obstacle", Replay.Obstacle.EARLIER_RELEASE.name());
                          }
                        }));
  }

  private static Optional<JsonObject> child(JsonObject parent, String name) {
    return parent.get(name) instanceof JsonObject child ? Optional.of(child) : Optional.empty();
  }
}
