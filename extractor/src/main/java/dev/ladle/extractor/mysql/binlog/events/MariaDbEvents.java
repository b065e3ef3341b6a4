package dev.ladle.extractor.mysql.binlog.events;

import dev.ladle.common.rows.Bytes;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.zip.InflaterInputStream;

/**
 * Puts MariaDB's compressed events, and its older events of rows, into the forms that MySQL logs.
 */
final class MariaDbEvents {
  private static final int FIRST_ROWS = 23;
  private static final int COMPRESSED_QUERY = 165;
  private static final int COMPRESSED_ROWS = 166;
  private static final int BEFORE_EXTRA_DATA = 8;

  private MariaDbEvents() {}

  static Event translate(Event event) throws IOException {
    int type = event.type();
    boolean compressed = type >= COMPRESSED_QUERY && type < COMPRESSED_ROWS + 3;
    if (!compressed && (type < FIRST_ROWS || type >= FIRST_ROWS + 3)) {
      return event;
    }
    EventBytes in = event.body();
    int start = in.position();
    Bytes out = new Bytes();
    if (type == COMPRESSED_QUERY) {
      type = EventType.QUERY;
      in.skip(8);
      int database = in.oneByte();
      in.skip(2);
      in.skip((int) in.fixed(2) + database + 1);
    } else {
      type = EventType.WRITE_ROWS + type - (compressed ? COMPRESSED_ROWS : FIRST_ROWS);
      out.add(in.array(), in.skip(BEFORE_EXTRA_DATA), BEFORE_EXTRA_DATA);
      out.add(new byte[] {2, 0});
      start = in.position();
      in.skip((in.packed() + 7) / 8 * (type == EventType.UPDATE_ROWS ? 2 : 1));
    }
    out.add(in.array(), start, in.position() - start);
    if (compressed) {
      in.skip(in.oneByte() & 7);
      try (InputStream rest =
          new InflaterInputStream(
              new ByteArrayInputStream(in.array(), in.position(), in.remaining()))) {
        out.add(rest.readAllBytes());
      }
    } else {
      out.add(in.array(), in.position(), in.remaining());
    }
    return new Event(
        type,
        event.place(),
        event.seconds(),
        event.serverId(),
        new EventBytes(out.array(), 0, out.size()));
  }
}
