package dev.ladle.it.contract;

import static java.util.stream.Collectors.joining;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.BatchReader;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.rows.ValuePrinter;
import dev.ladle.common.storage.Location;
import dev.ladle.formats.FileFormat;
import dev.ladle.formats.dataset.Counts;
import dev.ladle.formats.dataset.DataFile;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.PartAssembler;
import dev.ladle.formats.dataset.PartNames;
import dev.ladle.formats.dataset.PartSpec;
import dev.ladle.formats.dataset.PartWriter;
import dev.ladle.merger.edit.Constant;
import dev.ladle.tables.manifest.Manifest;
import dev.ladle.tables.manifest.Provenance;
import java.io.IOException;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Makes and shows small batches, with each row as its values with {@code |} between them. */
public final class Batches {
  private Batches() {}

  public static Batch of(Schema schema, List<String> rows) {
    Batch batch = new Batch(schema);
    for (String row : rows) {
      String[] values = row.split("\\|", -1);
      for (int i = 0; i < schema.size(); i++) {
        batch
            .column(i)
            .addFrom(
                Constant.of(
                        schema, schema.name(i), values[i].equals("NULL") ? null : values[i], "test")
                    .value(),
                0);
      }
    }
    return batch;
  }

  public static List<String> show(Batch batch) {
    return IntStream.range(0, batch.size())
        .mapToObj(
            row ->
                IntStream.range(0, batch.schema().size())
                    .mapToObj(i -> ValuePrinter.show(batch.column(i), row))
                    .collect(joining("|")))
        .toList();
  }

  public static List<String> show(BatchReader reader) throws IOException {
    try (reader) {
      List<String> rows = new ArrayList<>();
      for (Batch batch = reader.next(); batch != null; batch = reader.next()) {
        rows.addAll(show(batch));
      }
      return rows;
    }
  }

  public static List<String> show(Dataset data) throws IOException {
    List<String> rows = new ArrayList<>();
    for (DataFile file : data.files()) {
      rows.addAll(show(data.read(file)));
    }
    return rows;
  }

  public static Dataset write(Location directory, FileFormat format, Batch rows)
      throws IOException {
    directory.makeDirectories();
    PartSpec spec = new PartSpec(directory, format, rows.schema(), List.of());
    try (PartWriter out = new PartWriter(spec, ".rows")) {
      out.writeGroup(rows);
      return PartAssembler.keepApart(spec, List.of(out.finish()), PartNames.unique());
    }
  }

  public static Manifest manifest(Dataset data) {
    return Manifest.of(
        data, Counts.NONE, Provenance.of("test", Instant.now(), Clock.systemUTC(), List.of()));
  }
}
