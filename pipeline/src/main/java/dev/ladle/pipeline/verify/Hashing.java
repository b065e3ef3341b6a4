package dev.ladle.pipeline.verify;

import dev.ladle.pipeline.source.Shard;
import java.util.List;

/** Where the source's rows are hashed, so that only the buckets which differ need be compared. */
enum Hashing {
  /** That spares the network, and costs the server more than sending the rows. */
  ON_SERVER,
  /** The rows are sent, and written nowhere. */
  HERE,
  /** Every row is fetched. For a small table, that takes the fewest statements. */
  NOWHERE;

  private static final long SMALL_BYTES = 1 << 20;
  private static final long FEW_KEYS = 4096;

  /** The server has only the clear values of a masked column, so it cannot hash that. */
  static boolean serverCan(Shard shard, List<String> columns) {
    return shard.database().checksums().hashesOnServer()
        && !ComparedColumns.only(shard.mapping(), columns).hasMask();
  }

  /** Counting keys costs the server less than sending them. */
  static Hashing ofKeys(Shard shard, ComparedColumns columns, long rows) {
    return rows <= FEW_KEYS && shard.database().isWorthSending(0)
        ? NOWHERE
        : serverCan(shard, columns.compared()) ? ON_SERVER : HERE;
  }

  static Hashing ofRows(Shard shard, ComparedColumns columns, long rows) {
    long bytes = rows * shard.relation().rowBytes();
    return serverCan(shard, columns.compared()) && !shard.database().isWorthSending(bytes)
        ? ON_SERVER
        : bytes <= SMALL_BYTES ? NOWHERE : HERE;
  }
}
