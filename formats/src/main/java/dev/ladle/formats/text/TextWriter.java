package dev.ladle.formats.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.Bytes;
import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.rows.ValuePrinter;
import dev.ladle.common.rows.Vector;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Problem;
import dev.ladle.common.run.Words;
import dev.ladle.formats.DataFileWriter;
import dev.ladle.formats.TextLayout;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Writes rows as text, and stops at any value that could not be read back as one field. */
final class TextWriter implements DataFileWriter {
  private static final int FLUSH_BYTES = 1 << 16;
  private static final String PRINTED_BY_NON_STRINGS = "0123456789abcdefEINnitylrsu+-.: ";

  private final OutputStream file;
  private final Schema schema;
  private final TextLayout layout;
  private final byte[] fieldEnd;
  private final byte[] lineEnd;
  private final int enclosure;
  private final int escape;
  private final byte[][] nullMarkers;
  private final boolean[] special = new boolean[256];
  private final boolean[] mayHoldSpecial;
  private final Bytes out = new Bytes();
  private final long[] valuesLikeNull;

  TextWriter(OutputStream file, Schema schema, TextLayout layout) {
    this.file = file;
    this.schema = schema;
    this.layout = layout;
    fieldEnd = layout.fieldTerminator().getBytes(UTF_8);
    lineEnd = layout.lineTerminator().getBytes(UTF_8);
    enclosure = TextFormat.byteOf(layout.enclosure());
    escape = TextFormat.byteOf(layout.escape());
    IntStream.of(fieldEnd[0] & 255, lineEnd[0] & 255, enclosure, escape, '\r')
        .filter(b -> b >= 0)
        .forEach(b -> special[b] = true);
    boolean numbersToo = PRINTED_BY_NON_STRINGS.chars().anyMatch(c -> special[c]);
    nullMarkers = new byte[schema.size()][];
    valuesLikeNull = new long[schema.size()];
    mayHoldSpecial = new boolean[schema.size()];
    for (int i = 0; i < schema.size(); i++) {
      nullMarkers[i] = TextFormat.nullMarker(layout, schema.type(i));
      mayHoldSpecial[i] = numbersToo || schema.type(i).kind() == ColumnType.Kind.STRING;
    }
  }

  @Override
  public Map<String, Long> valuesLikeNull() {
    return IntStream.range(0, schema.size())
        .filter(i -> valuesLikeNull[i] > 0)
        .boxed()
        .collect(Collectors.toMap(schema::name, i -> valuesLikeNull[i]));
  }

  @Override
  public void write(Batch batch, int from, int to) throws IOException {
    int last = schema.size() - 1;
    for (int row = from; row < to; row++) {
      for (int column = 0; column <= last; column++) {
        writeField(batch, column, row, column == last ? lineEnd : fieldEnd);
      }
      if (out.size() >= FLUSH_BYTES) {
        flush();
      }
    }
  }

  private void writeField(Batch batch, int column, int row, byte[] terminator) {
    Vector vector = batch.column(column);
    byte[] marker = nullMarkers[column];
    boolean enclose = layout.encloseAlways();
    if (enclose) {
      out.add(enclosure);
    }
    if (vector.isNull(row)) {
      out.add(marker);
    } else {
      int start = out.size();
      ValuePrinter.print(vector, row, out);
      if (mayHoldSpecial[column] && holdsSpecial(start)) {
        enclose = protect(start, terminator, batch, column, row);
      }
      if (out.size() - start == marker.length
          && Arrays.equals(out.array(), start, out.size(), marker, 0, marker.length)) {
        valuesLikeNull[column]++;
      }
    }
    if (enclose) {
      out.add(enclosure);
    }
    if (terminator.length == 1) {
      out.add(terminator[0]);
    } else {
      out.add(terminator);
    }
  }

  private boolean holdsSpecial(int start) {
    byte[] text = out.array();
    for (int at = start, end = out.size(); at < end; at++) {
      if (special[text[at] & 255]) {
        return true;
      }
    }
    return false;
  }

  /** Rewrites the value at {@code start} safely, and returns whether an enclosure is open. */
  private boolean protect(int start, byte[] terminator, Batch batch, int column, int row) {
    int length = out.size() - start;
    // The check includes the terminator, because the value "a|" breaks a row whose fields end with
    // "||".
    out.add(terminator);
    byte[] value = Arrays.copyOfRange(out.array(), start, out.size());
    out.truncate(start);
    boolean enclosed =
        layout.encloseAlways()
            || (enclosure >= 0
                && IntStream.range(0, length).anyMatch(at -> isTerminator(value, at)));
    if (enclosed && !layout.encloseAlways()) {
      out.add(enclosure);
    }
    for (int at = 0; at < length; at++) {
      if (layout.breaksAsLetters() && (value[at] == '\n' || value[at] == '\r')) {
        out.add(escape);
        out.add(value[at] == '\n' ? 'n' : 'r');
        continue;
      }
      boolean clashes = enclosure >= 0 ? value[at] == enclosure : isTerminator(value, at);
      if (escape >= 0) {
        if (clashes || value[at] == escape) {
          out.add(escape);
        }
      } else if (enclosure >= 0
          ? clashes && (enclosed || at == 0)
          : clashes || endsHadoopLine(value[at])) {
        if (!layout.raw()) {
          throw breaksRow(batch, column, row);
        }
      }
      out.add(value[at]);
    }
    return enclosed;
  }

  private boolean isTerminator(byte[] text, int at) {
    return TextFormat.startsWith(text, at, text.length, fieldEnd)
        || TextFormat.startsWith(text, at, text.length, lineEnd);
  }

  private boolean endsHadoopLine(byte character) {
    return character == '\r' && lineEnd[lineEnd.length - 1] == '\n';
  }

  private LadleException breaksRow(Batch batch, int column, int row) {
    return new LadleException(
            "Column %s holds %s (in the row whose %s is %s), and a delimiter in it would break the"
                + " text row.",
            schema.name(column),
            Words.quoted(ValuePrinter.show(batch.column(column), row)),
            schema.name(0),
            Words.quoted(ValuePrinter.show(batch.column(0), row)))
        .as(Problem.BROKEN_TEXT_ROW);
  }

  private void flush() throws IOException {
    file.write(out.array(), 0, out.size());
    out.clear();
  }

  @Override
  public void finish() throws IOException {
    flush();
    file.close();
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
