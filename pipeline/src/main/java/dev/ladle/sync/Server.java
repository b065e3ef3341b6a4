package dev.ladle.sync;

import dev.ladle.mysql.Database;
import dev.ladle.mysql.Horizon;
import dev.ladle.mysql.Zone;
import dev.ladle.run.Reporter;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A connection pool, and what a run needs to ask its server only once. */
public final class Server {
  private final Database database;
  private final Reporter reporter;
  private @Nullable Zone zone;
  private @Nullable Horizon horizon;

  public Server(Database database, Reporter reporter) {
    this.database = database;
    this.reporter = reporter;
  }

  public Database database() {
    return database;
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
      horizon = Horizon.measure(database, reporter);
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
