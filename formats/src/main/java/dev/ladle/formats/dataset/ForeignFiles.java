package dev.ladle.formats.dataset;

import static java.util.Objects.requireNonNullElse;

import dev.ladle.common.rows.Projection;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Problem;
import dev.ladle.common.storage.Location;
import dev.ladle.formats.DataFileReader;
import dev.ladle.formats.FileFormat;
import dev.ladle.formats.Int96Zones;
import dev.ladle.formats.registry.Formats;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Opens files that no manifest describes. */
public final class ForeignFiles {
  private ForeignFiles() {}

  public static Dataset open(Location directory, List<Location.Entry> entries, ForeignText text)
      throws IOException {
    List<Location.Entry> filled = entries.stream().filter(entry -> entry.bytes() > 0).toList();
    List<FileFormat> formats = new ArrayList<>();
    for (Location.Entry entry : filled) {
      formats.add(Formats.detect(directory.child(entry.name()), text.layout()));
    }
    Optional<FileFormat> typed = formats.stream().filter(FileFormat::storesTypes).findFirst();
    if (typed.isPresent()) {
      return typed(directory, filled, typed.get(), text);
    }
    if (text.schema() == null) {
      throw new LadleException("%s holds text with no _ladle.json to describe it.", directory)
          .as(Problem.TEXT_WITHOUT_SCHEMA);
    }
    List<DataFile> files =
        filled.stream()
            .map(entry -> new DataFile(entry.name(), entry.bytes(), DataFile.UNCOUNTED))
            .toList();
    FileFormat format = formats.isEmpty() ? Formats.text(text.layout()) : formats.get(0);
    return new Dataset(directory, format, text.schema(), files, List.of(), true);
  }

  private static Dataset typed(
      Location directory, List<Location.Entry> entries, FileFormat detected, ForeignText text)
      throws IOException {
    SqoopTypes sqoop = text.sqoopTypes(directory);
    Schema described = requireNonNullElse(text.schema(), new Schema(List.of()));
    FileFormat format = detected;
    List<DataFile> files = new ArrayList<>();
    Schema schema = new Schema(List.of());
    List<@Nullable String> zones = new ArrayList<>();
    for (Location.Entry entry : entries) {
      Location file = directory.child(entry.name());
      try (DataFileReader reader = detected.openForeign(file, described)) {
        if (!text.nestedAsText() && !reader.shownAsText().isEmpty()) {
          throw new LadleException(
              "Column %s of %s is nested, or has a type that Ladle cannot write, and would become"
                  + " text. Copy the other columns into a table of their own; ladle cat, diff and"
                  + " export read it as it is.",
              reader.shownAsText().get(0), file);
        }
        format = files.isEmpty() ? reader.refine(detected) : format;
        files.add(
            new DataFile(entry.name(), entry.bytes(), reader.rows().orElse(DataFile.UNCOUNTED)));
        schema = Projection.union(schema, reader.schema(), file.toString());
        if (reader.int96Zone() != null || Int96Zones.appliesTo(reader.schema())) {
          zones.add(reader.int96Zone());
        }
      }
    }
    String zone = Int96Zones.ofFiles(zones);
    if (sqoop == null || sqoop.schema(schema).equals(schema)) {
      return new Dataset(directory, format.withInt96Zone(zone), schema, files, List.of(), true);
    }
    Schema real = sqoop.schema(schema);
    if (zone == null && Int96Zones.appliesTo(real)) {
      zone = sqoop.zone();
    }
    return new Dataset(directory, format.withInt96Zone(zone), real, files, List.of(), true, sqoop);
  }
}
