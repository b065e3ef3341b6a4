package dev.ladle.sync;

import dev.ladle.mysql.Database;
import dev.ladle.mysql.Horizon;
import dev.ladle.mysql.TableVersions;
import dev.ladle.mysql.Zone;
import dev.ladle.run.Reporter;
import dev.ladle.table.Shard;
import java.io.IOException;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A connection pool, and what a run needs to ask its server only once. */
public final class Server {
  private final Database database;
  private final Clock host;
  private final Reporter reporter;
  private final TableVersions versions;
  private @Nullable Zone zone;
  private @Nullable Horizon horizon;

  public Server(Database database, Clock host, Reporter reporter) {
    this.host = host;
    this.versions = new TableVersions(database);
    this.database = database;
    this.reporter = reporter;
  }

  public Database database() {
    return database;
  }

  /** The server that holds a shard. */
  static Server of(Shard shard, List<Server> servers) {
    return servers.stream()
        .filter(server -> server.database.equals(shard.database()))
        .findFirst()
        .orElseThrow();
  }

  /** The moment that this host's clock and every server's have passed. */
  static Instant clock(List<Server> servers) throws IOException {
    Instant clock = Instant.MAX;
    for (Server server : servers) {
      clock = Horizon.earlier(clock, server.horizon().clock());
    }
    return clock;
  }

  TableVersions versions() {
    return versions;
  }

  Zone zone() {
    if (zone == null) {
      zone = Zone.ofServer(database);
    }
    return zone;
  }

  /** Safe for any read that begins later: an older horizon only makes the next window longer. */
  Horizon horizon() throws IOException {
    if (horizon == null) {
      horizon = Horizon.measure(database, host, reporter);
      if (horizon.stalled()) {
        reporter.warning(
            "The replica "
                + database.login()
                + " is not applying changes, so the snapshot may be behind. The next run reads the"
                + " same time again.");
      }
    }
    return horizon;
  }
}
