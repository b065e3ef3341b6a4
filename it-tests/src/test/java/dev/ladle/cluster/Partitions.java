package dev.ladle.cluster;

import dev.ladle.partition.Counts;
import dev.ladle.partition.Dataset;
import dev.ladle.partition.FileFormat;
import dev.ladle.partition.Manifest;
import dev.ladle.partition.PartSpec;
import dev.ladle.partition.PartWriter;
import dev.ladle.partition.Provenance;
import dev.ladle.partition.Published;
import dev.ladle.partition.Staging;
import dev.ladle.rows.Batch;
import dev.ladle.rows.Schema;
import dev.ladle.rows.ValueParser;
import dev.ladle.run.Reporter;
import dev.ladle.storage.Location;
import java.io.IOException;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;

/** Publishes small partitions through the product's own writer. */
public final class Partitions {
  private static final Reporter QUIET =
      new Reporter() {
        @Override
        public void notice(String message) {}

        @Override
        public void warning(String message) {
          throw new AssertionError(message);
        }

        @Override
        public Progress progress(String phase, long expectedRows) {
          return rows -> {};
        }
      };

  private Partitions() {}

  /** A row of values as text, any of which may be null. */
  public static List<String> row(String... values) {
    return Arrays.asList(values);
  }

  public static Published publish(
      Location target, FileFormat format, Schema schema, List<List<String>> rows)
      throws IOException {
    Batch batch = new Batch(schema);
    for (List<String> row : rows) {
      for (int i = 0; i < schema.size(); i++) {
        add(row.get(i), batch, i);
      }
    }
    target.parent().makeDirectories();
    try (Staging staging = Staging.begin(target, QUIET);
        PartWriter writer =
            new PartWriter(
                new PartSpec(staging.directory(), format, schema, List.of()),
                format.fileName("part-", 0))) {
      writer.writeGroup(batch);
      Dataset data =
          new Dataset(
              staging.directory(),
              format,
              schema,
              List.of(writer.finish().file()),
              List.of(),
              false);
      return staging.publish(
          Manifest.of(data, Counts.NONE, Provenance.ofFiles("test", Instant.now(), List.of())));
    }
  }

  private static void add(String value, Batch batch, int column) {
    try {
      if (value == null) {
        batch.column(column).addNull();
      } else {
        ValueParser.parse(value, batch.column(column));
      }
    } catch (ValueParser.BadValueException e) {
      throw new IllegalArgumentException(value + " is not " + e.getMessage(), e);
    }
  }
}
