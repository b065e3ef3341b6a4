package dev.ladle.formats.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.BatchLimit;
import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.rows.ValueParser;
import dev.ladle.common.rows.Vector;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Problem;
import dev.ladle.common.run.Words;
import dev.ladle.formats.DataFileReader;
import dev.ladle.formats.TextLayout;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.CharsetDecoder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Reads delimited text into batches. A malformed row is an error with its file, line and column.
 */
final class TextReader implements DataFileReader {
  private final RecordScanner records;
  private final Schema schema;
  private final boolean foreign;
  private final byte[][] nullMarkers;
  private final CharsetDecoder utf8 = UTF_8.newDecoder();
  private final Batch batch;
  private final long[] lines = new long[BatchLimit.STEP.rows()];

  /** {@code foreign} is true for text that Ladle did not write. */
  TextReader(InputStream in, String fileName, Schema schema, TextLayout layout, boolean foreign)
      throws IOException {
    if (layout.raw()) {
      in.close();
      throw new LadleException(
          fileName
              + " was written by ladle import --allow-broken-rows, so its rows cannot be told"
              + " apart. Import it again as Parquet, or with ladle import --escaped-by.");
    }
    this.records = new RecordScanner(in, fileName, layout, foreign);
    this.schema = schema;
    this.foreign = foreign;
    this.nullMarkers =
        schema.columns().stream()
            .map(column -> TextFormat.nullMarker(layout, column.type()))
            .toArray(byte[][]::new);
    this.batch = new Batch(schema);
  }

  @Override
  public @Nullable Batch next() throws IOException {
    batch.clear();
    while (BatchLimit.STEP.fullness(batch) < 1 && records.next()) {
      if (foreign && isBlankLine()) {
        continue;
      }
      if (records.fields() != schema.size()) {
        throw records
            .error(
                " has "
                    + Words.count(records.fields(), "field")
                    + " where there are "
                    + Words.count(schema.size(), "column")
                    + ".")
            .as(Problem.FIELD_COUNT);
      }
      lines[batch.size()] = records.line();
      for (int column = 0; column < nullMarkers.length; column++) {
        addField(column);
      }
    }
    return batch.isEmpty() ? null : batch;
  }

  @Override
  public Schema schema() {
    return schema;
  }

  @Override
  public long line(int row) {
    return lines[row];
  }

  // In a table of one string or binary column, an empty line is a row.
  private boolean isBlankLine() {
    return records.fields() == 1
        && (schema.size() > 1
            || (schema.type(0).kind() != ColumnType.Kind.STRING
                && schema.type(0).kind() != ColumnType.Kind.BINARY
                && nullMarkers[0].length > 0))
        && new String(records.buffer(), records.start(0), records.end(0) - records.start(0), UTF_8)
            .isBlank();
  }

  private void addField(int column) {
    Vector vector = batch.column(column);
    byte[] text = records.buffer();
    byte[] marker = nullMarkers[column];
    int start = records.start(column);
    if (Arrays.equals(text, start, records.end(column), marker, 0, marker.length)) {
      vector.addNull();
      return;
    }
    int length = records.unescape(column) - start;
    if (vector.type().kind() == ColumnType.Kind.STRING) {
      if (foreign) {
        checkUtf8(column, ByteBuffer.wrap(text, start, length));
      }
      vector.addBytes(text, start, length);
      return;
    }
    // Sqoop escapes the NULL marker too. Only in a string column could that be a real value.
    if (foreign && Arrays.equals(text, start, start + length, marker, 0, marker.length)) {
      vector.addNull();
      return;
    }
    String value = new String(text, start, length, UTF_8);
    try {
      ValueParser.parse(value, vector);
    } catch (ValueParser.BadValueException e) {
      throw records
          .error(
              ", column "
                  + schema.name(column)
                  + ": "
                  + Words.quoted(value)
                  + " is not "
                  + e.getMessage()
                  + ".")
          .as(Problem.BAD_TEXT_VALUE);
    }
  }

  private void checkUtf8(int column, ByteBuffer value) {
    try {
      utf8.decode(value);
    } catch (CharacterCodingException e) {
      throw records.error(
          ", column " + schema.name(column) + ": the text is not UTF-8. Save the file as UTF-8.");
    }
  }

  @Override
  public void close() throws IOException {
    records.close();
  }
}
