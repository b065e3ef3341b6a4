package dev.ladle.formats.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Problem;
import dev.ladle.common.run.SizeLimit;
import dev.ladle.common.run.Words;
import dev.ladle.formats.TextLayout;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;

/** Finds the fields of each record in a stream of delimited text. */
final class RecordScanner implements Closeable {
  private static final int MAX_RECORD_MEBIBYTES = 128;
  private static final int MAX_FIELDS = 1 << 16;
  private static final byte[] BYTE_ORDER_MARK = {(byte) 0xEF, (byte) 0xBB, (byte) 0xBF};
  private static final byte[] CRLF = {'\r', '\n'};

  private final InputStream in;
  private final String fileName;
  private final byte[] fieldEnd;
  private final byte[] lineEnd;
  private final int enclosure;
  private final int escape;
  private final boolean acceptCrlf;
  private final boolean[] needsLook = new boolean[256];
  private final boolean breaksAsLetters;
  private final SizeLimit recordLimit;
  private byte[] buffer = new byte[1 << 17];
  private int position;
  private int limit;
  private boolean endOfFile;
  private int[] bounds = new int[64];
  private int fields;
  private long line = 1;
  private int linesInRecord;

  /**
   * {@code foreign} text may have been saved by an editor, so a byte-order mark and CRLF are
   * accepted.
   */
  RecordScanner(InputStream in, String fileName, TextLayout layout, boolean foreign)
      throws IOException {
    this.in = in;
    this.fileName = fileName;
    fieldEnd = layout.fieldTerminator().getBytes(UTF_8);
    lineEnd = layout.lineTerminator().getBytes(UTF_8);
    enclosure = TextFormat.byteOf(layout.enclosure());
    escape = TextFormat.byteOf(layout.escape());
    breaksAsLetters = layout.breaksAsLetters();
    // Ladle's own rows fitted in memory when it wrote them, so they get a higher limit.
    recordLimit = SizeLimit.of(MAX_RECORD_MEBIBYTES, foreign ? 8 : 1);
    acceptCrlf = foreign && layout.lineTerminator().equals("\n");
    for (int mark : new int[] {fieldEnd[0], lineEnd[0], escape < 0 ? '\n' : escape, '\r', '\n'}) {
      needsLook[mark & 255] = true;
    }
    fill();
    if (foreign && TextFormat.startsWith(buffer, 0, limit, BYTE_ORDER_MARK)) {
      position = BYTE_ORDER_MARK.length;
    }
  }

  boolean next() throws IOException {
    line += linesInRecord;
    linesInRecord = 0;
    while (!(endOfFile && position == limit)) {
      int end = scan();
      if (end >= 0) {
        position = end;
        return true;
      }
      fill();
    }
    return false;
  }

  long line() {
    return line;
  }

  int fields() {
    return fields;
  }

  byte[] buffer() {
    return buffer;
  }

  /** Returns where a field starts, inside any enclosure. Its escapes are still in place. */
  int start(int field) {
    return bounds[2 * field];
  }

  int end(int field) {
    return bounds[2 * field + 1];
  }

  /** Removes a field's escapes in place, and returns its new end. */
  int unescape(int field) {
    int end = end(field);
    if (escape < 0) {
      return end;
    }
    int to = start(field);
    for (int from = to; from < end; from++) {
      if (buffer[from] == escape && from + 1 < end) {
        from++;
        if (breaksAsLetters && (buffer[from] == 'n' || buffer[from] == 'r')) {
          buffer[from] = (byte) (buffer[from] == 'n' ? '\n' : '\r');
        }
      }
      buffer[to++] = buffer[from];
    }
    return to;
  }

  LadleException error(String problem) {
    return new LadleException(fileName + ", line " + line + problem);
  }

  /** Returns where the record ends, or -1 if the buffer does not hold all of it yet. */
  private int scan() {
    // The scan stops short of the buffer's end, where a terminator or an escape could be cut in
    // two.
    int safe = endOfFile ? limit : limit - fieldEnd.length - lineEnd.length - 2;
    fields = 0;
    linesInRecord = 1;
    int at = position;
    while (true) {
      boolean enclosed = at < safe && buffer[at] == enclosure;
      int start = enclosed ? at + 1 : at;
      at = enclosed ? findEnclosure(start, safe) : findTerminator(start, safe);
      if (at >= safe && !endOfFile) {
        return -1;
      }
      if (enclosed && at >= limit) {
        throw error(": a field is opened with " + (char) enclosure + " and never closed.")
            .as(Problem.TEXT_LAYOUT);
      }
      addField(start, Math.min(at, limit));
      at += enclosed ? 1 : 0;
      if (at >= limit) {
        return limit;
      }
      int lineEndLength = lineEndAt(at);
      if (lineEndLength > 0) {
        return at + lineEndLength;
      }
      if (!TextFormat.startsWith(buffer, at, limit, fieldEnd)) {
        throw error(": text follows the " + (char) enclosure + " that closes field " + fields + ".")
            .as(Problem.TEXT_LAYOUT);
      }
      at += fieldEnd.length;
    }
  }

  private int findEnclosure(int from, int safe) {
    int at = from;
    while (at < safe && buffer[at] != enclosure) {
      at = stepOver(at);
    }
    return at;
  }

  private int findTerminator(int from, int safe) {
    int at = from;
    while (at < safe) {
      if (!needsLook[buffer[at] & 255]) {
        at++;
      } else if (TextFormat.startsWith(buffer, at, limit, fieldEnd) || lineEndAt(at) > 0) {
        break;
      } else {
        at = stepOver(at);
      }
    }
    return at;
  }

  private int stepOver(int at) {
    int character = buffer[at] == escape && at + 1 < limit ? at + 1 : at;
    if (buffer[character] == '\n') {
      linesInRecord++;
    }
    return character + 1;
  }

  private int lineEndAt(int at) {
    if (TextFormat.startsWith(buffer, at, limit, lineEnd)) {
      return lineEnd.length;
    }
    return acceptCrlf && TextFormat.startsWith(buffer, at, limit, CRLF) ? CRLF.length : 0;
  }

  private void addField(int start, int end) {
    if (fields == MAX_FIELDS) {
      throw error(" has over " + Words.number(MAX_FIELDS) + " fields.").as(Problem.TEXT_LAYOUT);
    }
    if (2 * fields == bounds.length) {
      bounds = Arrays.copyOf(bounds, 2 * bounds.length);
    }
    bounds[2 * fields] = start;
    bounds[2 * fields + 1] = end;
    fields++;
  }

  private void fill() throws IOException {
    if (position == 0 && limit == buffer.length) {
      if (limit >= recordLimit.bytes()) {
        throw error(" is longer than " + recordLimit + ". Look for a quote that is never closed.")
            .as(Problem.TEXT_LAYOUT);
      }
      buffer = Arrays.copyOf(buffer, (int) Math.min(2L * limit, recordLimit.bytes()));
    }
    System.arraycopy(buffer, position, buffer, 0, limit - position);
    limit -= position;
    position = 0;
    limit += in.readNBytes(buffer, limit, buffer.length - limit);
    endOfFile = limit < buffer.length;
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
