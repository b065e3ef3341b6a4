package dev.ladle.extractor.read;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.BatchTransform;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.rows.Vector;
import java.util.List;

/** Replaces line breaks, byte 1 and the field terminator inside the values of some columns. */
public record DelimiterCleaner(List<String> columns, String fieldTerminator, String replacement)
    implements BatchTransform {
  @Override
  public Batch apply(Batch rows) {
    Schema schema = rows.schema();
    return Batch.of(
        schema, i -> columns.contains(schema.name(i)) ? clean(rows.column(i)) : rows.column(i));
  }

  private Vector clean(Vector values) {
    Vector clean = new Vector(values.type());
    for (int row = 0; row < values.size(); row++) {
      if (values.isNull(row)) {
        clean.addNull();
      } else {
        clean.addBytes(clean(new String(values.bytes(row), UTF_8)).getBytes(UTF_8));
      }
    }
    return clean;
  }

  private String clean(String value) {
    StringBuilder clean = new StringBuilder(value.length());
    for (int at = 0; at < value.length(); ) {
      boolean terminator = value.startsWith(fieldTerminator, at);
      if (terminator || "\n\r\001".indexOf(value.charAt(at)) >= 0) {
        clean.append(replacement);
      } else {
        clean.append(value.charAt(at));
      }
      at += terminator ? fieldTerminator.length() : 1;
    }
    return clean.toString();
  }
}
