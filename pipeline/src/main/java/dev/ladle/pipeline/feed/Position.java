package dev.ladle.pipeline.feed;

import dev.ladle.tables.manifest.LogState;
import dev.ladle.tables.manifest.Provenance;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** How far a feed has read. The next run goes on from there. */
public sealed interface Position {
  /** Every change stamped before this is included. A resumed load makes it earlier. */
  Instant completeUntil();

  /** Adds what only this kind of feed needs to a manifest's window. */
  Provenance.Window storedIn(Provenance.Window window);

  /** Returns it for rows that may not be those of its moment. Only a log claims that they are. */
  default Position inexact(String reason) {
    return this;
  }

  record Stamp(Instant completeUntil, Provenance.@Nullable NewestStamps newest)
      implements Position {
    @Override
    public Provenance.Window storedIn(Provenance.Window window) {
      return window.withNewest(newest);
    }
  }

  /** {@code restarted} says that some shard's ids have begun anew. */
  record Ids(
      Instant completeUntil,
      Map<String, Provenance.IdRange> byShard,
      boolean restarted,
      Provenance.@Nullable NewestStamps newest)
      implements Position {
    @Override
    public Provenance.Window storedIn(Provenance.Window window) {
      return window.withIds(byShard).withNewest(newest);
    }
  }

  record Log(Instant completeUntil, LogState state) implements Position {
    @Override
    public Provenance.Window storedIn(Provenance.Window window) {
      return window.withLog(state);
    }

    @Override
    public Position inexact(String reason) {
      return new Log(completeUntil, state.inexact(reason));
    }
  }
}
