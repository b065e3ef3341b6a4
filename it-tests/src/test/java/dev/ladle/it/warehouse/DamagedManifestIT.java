package dev.ladle.it.warehouse;

import static dev.ladle.testkit.Nightly.EVE;
import static dev.ladle.testkit.Nightly.FIRST;
import static dev.ladle.testkit.Nightly.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonElement;
import com.google.gson.JsonNull;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import com.google.gson.JsonPrimitive;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.Nightly;
import dev.ladle.testkit.servers.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DamagedManifestIT {
  @TempDir Path root;

  @ParameterizedTest
  @CsvSource(
      nullValues = "absent",
      textBlock =
          """
          window, absent
          window.completeUntil, absent
          source.key, absent
          source.key, []
          source.mysqlTypes, absent
          source.timeZone, Mars/Olympus
          source.timestamps, int128
          day.partitionColumn, absent
          """)
  void aFieldThatIsMissingOrImpossibleIsNamed(String field, String value) throws Exception {
    Nightly table = Nightly.ofThreeRows(root).loaded();
    JsonObject manifest = Nightly.manifest(table.snapshot(EVE));

    write(
        table,
        with(
            manifest,
            List.of(("provenance." + field).split("\\.")),
            value == null ? null : JsonParser.parseString(value.replaceFirst("^\\w.*", "\"$0\""))));

    table.sync(FIRST).refused("_ladle.json", field);
    Ladle.run("status", root).refused("damaged", field);
    assertThat(table.snapshot(FIRST)).doesNotExist();
  }

  @Test
  void noFieldsLossOrWrongTypeEndsInAFaultOfLadlesOwn() throws Exception {
    List<String> options =
        List.of("--deletes", "mark", "--change-column", "op", "--rule", "name=keep");
    Nightly table = Nightly.ofThreeRows(root).loaded(options);
    table.sync(FIRST, options).succeeded();
    Programs.delete(table.snapshot(EVE));
    JsonObject sound = Nightly.manifest(table.snapshot(FIRST));
    List<List<String>> paths = new ArrayList<>();
    addPaths(sound, List.of(), paths);
    assertThat(paths).hasSizeGreaterThan(50);

    SoftAssertions all = new SoftAssertions();
    for (List<String> path : paths) {
      for (JsonElement value : Arrays.asList(null, JsonNull.INSTANCE, new JsonPrimitive("?"))) {
        Files.writeString(
            table.snapshot(FIRST).resolve("_ladle.json"), with(sound, path, value).toString());
        for (Ladle.Run run :
            List.of(
                table.sync(SECOND, options, "--dry-run"),
                Ladle.run("status", root),
                Ladle.run("cat", table.snapshot(FIRST)))) {
          all.assertThat(run.err()).as(path + " = " + value).doesNotContain("Internal error");
        }
      }
    }
    all.assertAll();
  }

  private static void write(Nightly table, JsonElement manifest) throws IOException {
    Files.writeString(table.snapshot(EVE).resolve("_ladle.json"), manifest.toString());
  }

  private static void addPaths(JsonElement element, List<String> path, List<List<String>> paths) {
    Set<String> names =
        element.isJsonObject()
            ? element.getAsJsonObject().keySet()
            : element.isJsonArray() && !element.getAsJsonArray().isEmpty() ? Set.of("0") : Set.of();
    for (String name : names) {
      List<String> longer = Stream.concat(path.stream(), Stream.of(name)).toList();
      paths.add(longer);
      addPaths(child(element, name), longer, paths);
    }
  }

  private static JsonElement child(JsonElement parent, String name) {
    return parent.isJsonArray()
        ? parent.getAsJsonArray().get(0)
        : parent.getAsJsonObject().get(name);
  }

  /** A copy with another value at the path, or with none for null. */
  private static JsonElement with(JsonElement original, List<String> path, JsonElement value) {
    if (path.isEmpty()) {
      return value;
    }
    JsonElement copy = original.deepCopy();
    String name = path.get(0);
    JsonElement changed = with(child(copy, name), path.subList(1, path.size()), value);
    if (copy.isJsonArray()) {
      copy.getAsJsonArray().remove(0);
      if (changed != null) {
        copy.getAsJsonArray().add(changed);
      }
    } else if (changed == null) {
      copy.getAsJsonObject().remove(name);
    } else {
      copy.getAsJsonObject().add(name, changed);
    }
    return copy;
  }
}
