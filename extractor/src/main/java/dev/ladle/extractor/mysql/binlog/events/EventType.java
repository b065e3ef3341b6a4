package dev.ladle.extractor.mysql.binlog.events;

import java.util.Set;

/** The numbers of the events that Ladle knows. */
public final class EventType {
  public static final int QUERY = 2;
  public static final int ROTATE = 4;
  public static final int FORMAT = 15;
  public static final int LOAD_QUERY = 18;
  public static final int TABLE_MAP = 19;
  public static final int INCIDENT = 26;
  public static final int IGNORABLE = 28;
  public static final int WRITE_ROWS = 30;
  public static final int UPDATE_ROWS = 31;
  public static final int DELETE_ROWS = 32;
  public static final int GTID = 33;
  public static final int ANONYMOUS_GTID = 34;
  public static final int XA_PREPARE = 38;
  public static final int PARTIAL_UPDATE = 39;
  public static final int PAYLOAD = 40;
  public static final int TAGGED_GTID = 42;
  public static final int MARIADB_GTID = 162;

  // These end a transaction or a file, give a statement its context, or serve replicas.

  private static final Set<Integer> WITHOUT_CHANGES =
      Set.of(3, 5, 9, 11, 13, 14, 16, 17, 27, 28, 29, 35, 36, 37, 41, 160, 161, 163, 164);

  private EventType() {}

  public static boolean changesNothing(int type) {
    return WITHOUT_CHANGES.contains(type);
  }

  public static boolean beginsTransaction(int type) {
    return type == GTID || type == ANONYMOUS_GTID || type == TAGGED_GTID || type == MARIADB_GTID;
  }
}
