package dev.ladle.pipeline.plan;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.BatchTransform;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.rows.ValueParser;
import dev.ladle.common.rows.Vector;
import dev.ladle.common.run.LadleException;
import dev.ladle.formats.FileFormat;
import dev.ladle.merger.condition.Literals;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Gives some columns one value in every row. {@code values} are as a reader of files in this format
 * is shown them.
 */
public record FilledColumns(Map<String, String> values, FileFormat format)
    implements BatchTransform {
  @Override
  public Schema schema(Schema input) {
    return input;
  }

  @Override
  public Batch apply(Batch rows) {
    return Batch.of(
        rows.schema(),
        column -> {
          String text = values.get(rows.schema().name(column));
          if (text == null) {
            return rows.column(column);
          }
          Vector filled = new Vector(rows.schema().type(column));
          try {
            new Literals(format).parse(text, filled);
          } catch (ValueParser.BadValueException e) {
            throw new LadleException(
                e,
                "The default of the new column %s cannot be stored as %s. Run once with --full.",
                rows.schema().name(column),
                filled.type());
          }
          long value = filled.value(0);
          filled.clear();
          if (filled.type().holdsBytes()) {
            // The rows share the bytes that clearing has left in place.
            filled.heap().extend(Vector.offsetOf(value) + Vector.lengthOf(value));
          }
          IntStream.range(0, rows.size()).forEach(row -> filled.add(value));
          return filled;
        });
  }
}
