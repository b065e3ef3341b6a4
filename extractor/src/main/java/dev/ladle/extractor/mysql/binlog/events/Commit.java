package dev.ladle.extractor.mysql.binlog.events;

import dev.ladle.common.rows.Days;
import java.util.HexFormat;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What the first event of a transaction says about it.
 *
 * @param source its GTID without the number; null if the server numbers no transactions
 * @param micros when it committed on the server that first ran it. MariaDB and MySQL 5.7 give the
 *     second in which its last statement began
 * @param xa its id, if MariaDB prepares it
 * @param twoPhaseDdl whether it is one of the two entries that MariaDB can make for an ALTER
 */
public record Commit(
    @Nullable String source, long number, long micros, @Nullable String xa, boolean twoPhaseDdl) {
  private static final int IN_GROUP = 2;
  private static final int PREPARED = 64;
  private static final int COMPLETED = 128;
  private static final int PHASES_OF_ALTER = 14;
  private static final long ORIGINAL_FOLLOWS = 1L << 55;

  public long second() {
    return micros / Days.MICROS_PER_SECOND;
  }

  /**
   * A session can claim any original time, so that counts only for a transaction from another
   * server.
   */
  public static Commit of(Event event, long ownServerId) {
    EventBytes in = event.body();
    boolean replicated = event.serverId() != ownServerId;
    if (event.type() == EventType.MARIADB_GTID) {
      return ofMariaDb(in, event.seconds() * Days.MICROS_PER_SECOND);
    }
    if (event.type() == EventType.TAGGED_GTID) {
      return ofTagged(in, replicated);
    }
    in.skip(1);
    String source = uuid(in.array(), in.skip(16));
    long number = in.fixed(8);
    long micros = event.seconds() * Days.MICROS_PER_SECOND;
    if (in.remaining() >= 17 + 7) {
      in.skip(17);
      long immediate = in.fixed(7);
      long original = (immediate & ORIGINAL_FOLLOWS) == 0 ? 0 : in.fixed(7);
      micros = replicated && original != 0 ? original : immediate & ~ORIGINAL_FOLLOWS;
    }
    return new Commit(event.type() == EventType.GTID ? source : null, number, micros, null, false);
  }

  private static Commit ofMariaDb(EventBytes in, long micros) {
    in.skip(12);
    int flags = in.oneByte();
    in.skip((flags & IN_GROUP) == 0 ? 0 : 8);
    String xa = null;
    if ((flags & (PREPARED | COMPLETED)) != 0) {
      int format = (int) in.fixed(4);
      int global = in.oneByte();
      int branch = in.oneByte();
      int at = in.skip(global + branch);
      xa =
          "X'"
              + HexFormat.of().formatHex(in.array(), at, at + global)
              + "',X'"
              + HexFormat.of().formatHex(in.array(), at + global, at + global + branch)
              + "',"
              + format;
    }
    return new Commit(
        null,
        0,
        micros,
        (flags & PREPARED) == 0 ? null : xa,
        in.remaining() > 0 && (in.oneByte() & PHASES_OF_ALTER) != 0);
  }

  /** After three numbers about the format, each field follows its id. */
  private static Commit ofTagged(EventBytes in, boolean replicated) {
    for (int i = 0; i < 3; i++) {
      in.variable();
    }
    byte[] uuid = new byte[16];
    String tag = "";
    long[] values = new long[8];
    for (int field; (field = (int) in.variable()) < values.length; ) {
      if (field == 1) {
        for (int i = 0; i < uuid.length; i++) {
          uuid[i] = (byte) in.variable();
        }
      } else if (field == 3) {
        tag = in.text((int) in.variable());
      } else {
        values[field] = in.variable();
      }
    }
    return new Commit(
        uuid(uuid, 0) + (tag.isEmpty() ? "" : ":" + tag),
        values[2] >>> 1,
        replicated && values[7] != 0 ? values[7] : values[6],
        null,
        false);
  }

  private static String uuid(byte[] bytes, int at) {
    return new UUID(EventBytes.bigEndian(bytes, at, 8), EventBytes.bigEndian(bytes, at + 8, 8))
        .toString();
  }
}
