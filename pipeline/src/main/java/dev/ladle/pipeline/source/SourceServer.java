package dev.ladle.pipeline.source;

import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Warning;
import dev.ladle.extractor.schema.Zone;
import dev.ladle.extractor.source.SourceDatabase;
import dev.ladle.extractor.source.Watermark;
import java.io.IOException;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A connection pool, and what a run needs to ask its server only once. */
public final class SourceServer {
  private final SourceDatabase database;
  private final Clock host;
  private final Reporter reporter;

  private @Nullable Zone zone;
  private @Nullable Watermark watermark;

  public SourceServer(SourceDatabase database, Clock host, Reporter reporter) {
    this.host = host;

    this.database = database;
    this.reporter = reporter;
  }

  public SourceDatabase database() {
    return database;
  }

  /** Returns the moment that this host's clock and every server's have passed. */
  public static Instant clock(List<SourceServer> servers) throws IOException {
    Instant clock = Instant.MAX;
    for (SourceServer server : servers) {
      clock = Watermark.earlier(clock, server.watermark().clock());
    }
    return clock;
  }

  public synchronized Zone zone() {
    if (zone == null) {
      zone = database.metadata().zone();
    }
    return zone;
  }

  /**
   * It is safe for any later read, because an older watermark only makes the next window longer.
   */
  public synchronized Watermark watermark() throws IOException {
    if (watermark == null) {
      watermark = database.watermarks().measure(host, reporter);
      if (watermark.stalled()) {
        reporter.warning(
            Warning.REPLICA,
            "The replica "
                + database.login()
                + " is not applying changes, so the snapshot may be behind. The next run reads the"
                + " same time again.");
      }
    }
    return watermark;
  }
}
