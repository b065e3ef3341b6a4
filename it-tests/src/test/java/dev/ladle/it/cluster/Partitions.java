package dev.ladle.it.cluster;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.rows.ValueParser;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Warning;
import dev.ladle.common.storage.Location;
import dev.ladle.formats.FileFormat;
import dev.ladle.formats.dataset.Counts;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.PartSpec;
import dev.ladle.formats.dataset.PartWriter;
import dev.ladle.tables.Partition;
import dev.ladle.tables.directory.Staging;
import dev.ladle.tables.manifest.Manifest;
import dev.ladle.tables.manifest.Provenance;
import java.io.IOException;
import java.time.Clock;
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
        public void warning(Warning code, String message) {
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

  public static Partition publish(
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
      return staging.commit(
          Manifest.of(
              data,
              Counts.NONE,
              Provenance.of("test", Instant.now(), Clock.systemUTC(), List.of())));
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
