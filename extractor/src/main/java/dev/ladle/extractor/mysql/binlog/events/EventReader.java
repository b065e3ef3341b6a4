package dev.ladle.extractor.mysql.binlog.events;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import com.mysql.cj.NativeSession;
import com.mysql.cj.exceptions.CJException;
import com.mysql.cj.jdbc.JdbcConnection;
import com.mysql.cj.jdbc.exceptions.SQLExceptionsMapping;
import com.mysql.cj.protocol.a.NativePacketPayload;
import com.mysql.cj.protocol.a.NativeProtocol;
import dev.ladle.common.model.LogPosition;
import dev.ladle.common.rows.Bytes;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Tasks;
import dev.ladle.extractor.jdbc.connection.JdbcException;
import dev.ladle.extractor.jdbc.connection.JdbcSession;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.sql.SQLException;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import org.apache.commons.io.input.BoundedInputStream;

/**
 * Streams the binary log over a connection of the driver, and so with the URL's login and TLS.
 * After a lost connection it goes on where it was.
 */
public final class EventReader {
  public static final long FIRST_EVENT = 4;

  private static final int DUMP_COMMAND = 0x12;
  private static final int STOP_AT_END = 1;

  /**
   * MariaDB would otherwise leave these out, and the places of later events could not be counted.
   */
  private static final int WITH_ANNOTATIONS = 2;

  private static final int HEADER_BYTES = 19;
  private static final int CHECKSUM_BYTES = 4;
  private static final int ARTIFICIAL = 0x20;
  private static final int IGNORABLE = 0x80;
  private static final int ZSTD = 0;
  private static final int CANNOT_SEND = 1236;

  /** The command that asks for the log has four bytes for the offset. */
  private static final long GREATEST_OFFSET = 0xFFFF_FFFFL;

  /** Receives each event, and returns false to stop before it. */
  public interface Listener {
    boolean accept(Event event) throws IOException;
  }

  private final byte[] header = new byte[1 + HEADER_BYTES];
  private final Bytes body = new Bytes();
  private final CRC32 checksum = new CRC32();
  private LogPosition.Place place;
  private boolean checksummed;
  private long innerEventsDone;
  private long bytesToSkip;
  private final long greatestOffset;

  public EventReader(LogPosition.Place start) {
    this(start, GREATEST_OFFSET);
  }

  /**
   * To go on beyond {@code greatestOffset}, it asks for the whole file and passes over its start.
   */
  public EventReader(LogPosition.Place start, long greatestOffset) {
    place = start;
    this.greatestOffset = greatestOffset;
  }

  /** Returns where the next event starts. */
  public LogPosition.Place place() {
    return place;
  }

  /**
   * Reads until the listener stops it, or the server has no more to send for now. The connection is
   * of no use afterwards.
   */
  public void read(JdbcSession session, Listener listener) throws IOException {
    try {
      dump(session, listener);
    } catch (JdbcException e) {
      if (e.code() == CANNOT_SEND && e.said().matches("Cannot replicate (anonymous|GTID).*")) {
        throw new RefusedFileException(place.file());
      }
      throw e;
    }
  }

  private void dump(JdbcSession session, Listener listener) throws IOException {
    bytesToSkip = place.offset() > greatestOffset ? place.offset() - FIRST_EVENT : 0;
    session.discardAfterUse();
    // The server sends checksums only to a client which says that it knows of them.

    session.execute(
        "SET @master_binlog_checksum = 'NONE', @source_binlog_checksum = 'NONE',"
            + " @mariadb_slave_capability = 4");
    session.use(
        connection -> {
          NativeProtocol protocol =
              ((NativeSession) connection.unwrap(JdbcConnection.class).getSession()).getProtocol();
          byte[] name = place.file().getBytes(UTF_8);
          // Server id 0 displaces no replica.

          byte[] command =
              ByteBuffer.allocate(11 + name.length)
                  .order(ByteOrder.LITTLE_ENDIAN)
                  .put((byte) DUMP_COMMAND)
                  .putInt((int) (place.offset() - bytesToSkip))
                  .putShort((short) (STOP_AT_END | WITH_ANNOTATIONS))
                  .putInt(0)
                  .put(name)
                  .array();
          NativePacketPayload packet = new NativePacketPayload(command);
          packet.setPosition(command.length);
          try {
            protocol.sendCommand(packet, true, 0);
            readEvents(new PacketStream(protocol.getSocketConnection().getMysqlInput()), listener);
            return true;
          } catch (CJException e) {
            throw SQLExceptionsMapping.translateException(e);
          } catch (PacketStream.LostException e) {
            throw new SQLException("the binary log's connection was lost", "08S01", e.getCause());
          }
        });
  }

  private void readEvents(PacketStream in, Listener listener) throws IOException, SQLException {
    checksummed = false;
    for (boolean more = true; more; ) {
      Tasks.checkNotStopped();
      in.nextMessage();
      int got = in.readNBytes(header, 0, header.length);
      if (header[0] == (byte) 0xFF) {
        String said =
            new String(header, 9, Math.max(0, got - 9), UTF_8)
                + new String(in.readAllBytes(), UTF_8);
        throw new SQLException(
            said, new String(header, 4, 5, UTF_8), (int) EventBytes.littleEndian(header, 1, 2));
      }
      more = header[0] == 0 && readEvent(in, listener);
    }
  }

  private boolean readEvent(PacketStream in, Listener listener) throws IOException {
    int type = header[5] & 255;
    long size = EventBytes.littleEndian(header, 10, 4);
    boolean artificial = (header[18] & ARTIFICIAL) != 0;
    if (bytesToSkip > 0) {
      bytesToSkip -= artificial ? 0 : size;
      if (bytesToSkip < 0) {
        throw damaged();
      }
      if (type != EventType.FORMAT) {
        return true;
      }
    }
    checksum.reset();
    checksum.update(header, 1, HEADER_BYTES);
    if (type == EventType.PAYLOAD) {
      readCompressed(in, size, listener);
    } else {
      int length = fill(in, size);
      if (type == EventType.FORMAT) {
        checksummed = body.array()[length - CHECKSUM_BYTES - 1] != 0;
      } else if (checksummed) {
        length -= CHECKSUM_BYTES;
        checksum.update(body.array(), 0, length);
        verify(body.array(), length);
      }
      Event event = MariaDbEvents.translate(event(header, length));
      if (type == EventType.ROTATE) {
        long offset = event.body().fixed(8);
        place = new LogPosition.Place(event.body().text(length - 8), offset);
        return true;
      }
      if (!listener.accept(
          (header[18] & IGNORABLE) == 0 || EventType.beginsTransaction(type)
              ? event
              : new Event(EventType.IGNORABLE, place, 0, 0, event.body()))) {
        return false;
      }
    }
    // A read that starts inside a file is first sent that file's description.

    if (!artificial && (type != EventType.FORMAT || place.offset() == FIRST_EVENT)) {
      place = new LogPosition.Place(place.file(), place.offset() + size);
    }
    return true;
  }

  private int fill(InputStream in, long size) throws IOException {
    int length = Math.toIntExact(size - HEADER_BYTES);
    body.clear();
    body.extend(length);
    if (in.readNBytes(body.array(), 0, length) != length) {
      throw damaged();
    }
    return length;
  }

  private Event event(byte[] head, int length) {
    return new Event(
        head[5] & 255,
        place,
        EventBytes.littleEndian(head, 1, 4),
        EventBytes.littleEndian(head, 6, 4),
        new EventBytes(body.array(), 0, length));
  }

  private void verify(byte[] bytes, int at) {
    if (EventBytes.littleEndian(bytes, at, CHECKSUM_BYTES) != checksum.getValue()) {
      throw damaged();
    }
  }

  private LadleException damaged() {
    return new LadleException(
        "The binary log is damaged at %s. Check it with mysqlbinlog, and run once with --full.",
        place);
  }

  /**
   * Its fields are each a kind, a length and a value, up to a kind of 0. The transaction's events
   * follow.
   */
  private void readCompressed(PacketStream in, long size, Listener listener) throws IOException {
    InputStream checked = new CheckedInputStream(in, checksum);
    long left = size - HEADER_BYTES - (checksummed ? CHECKSUM_BYTES : 0) - 1;
    boolean zstd = true;
    for (int kind; (kind = checked.read()) > 0; ) {
      byte[] value = checked.readNBytes(checked.read());
      zstd &= kind != 2 || value[0] == ZSTD;
      left -= 2 + value.length;
    }
    InputStream payload =
        BoundedInputStream.builder()
            .setInputStream(checked)
            .setMaxCount(left)
            .setPropagateClose(false)
            .get();
    byte[] head = new byte[1 + HEADER_BYTES];
    try (InputStream events =
        zstd
            ? new BufferedInputStream(new ZstdInputStreamNoFinalizer(payload), 1 << 16)
            : payload) {
      for (long number = 0; events.readNBytes(head, 1, HEADER_BYTES) > 0; number++) {
        int length = fill(events, EventBytes.littleEndian(head, 10, 4));
        if (number == innerEventsDone) {
          listener.accept(event(head, length));
          innerEventsDone++;
        }
      }
    }
    if (checksummed) {
      verify(in.readNBytes(CHECKSUM_BYTES), 0);
    }
    innerEventsDone = 0;
  }
}
