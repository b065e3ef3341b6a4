package dev.ladle.extractor.jdbc.read;

import static java.util.Objects.requireNonNull;

import dev.ladle.extractor.jdbc.connection.JdbcException;
import dev.ladle.extractor.jdbc.connection.JdbcPool;
import dev.ladle.extractor.schema.SourceType;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.schema.Zone;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/** The clock and the zone of a server that plain JDBC can ask only for its wall clock. */
public final class ServerClock {
  private static final int OFFSET_STEP_SECONDS = 900;
  private final JdbcPool database;
  private final @Nullable String query;
  private final Zone zone;

  public ServerClock(JdbcPool database) {
    this.database = database;
    query =
        database.dialect().clockQueries().stream().filter(this::answers).findFirst().orElse(null);
    Instant now = Instant.now();
    ZoneId own = ZoneId.systemDefault();
    long seconds =
        query == null
            ? Long.MAX_VALUE
            : Math.round(
                    (double)
                            Duration.between(now, wallClock(query).toInstant(ZoneOffset.UTC))
                                .toSeconds()
                        / OFFSET_STEP_SECONDS)
                * OFFSET_STEP_SECONDS;
    // A difference that no zone has is a wrong clock, of which the watermark warns.

    if (seconds == own.getRules().getOffset(now).getTotalSeconds()
        || Math.abs(seconds) > ZoneOffset.MAX.getTotalSeconds()) {
      zone = new Zone(own.normalized(), null, true);
    } else {
      ZoneOffset offset = ZoneOffset.ofTotalSeconds((int) seconds);
      zone = new Zone(offset, "UTC" + (seconds == 0 ? "+00:00" : offset.getId()), true);
    }
  }

  private boolean answers(String candidate) {
    try {
      wallClock(candidate);
      return true;
    } catch (JdbcException e) {
      if (e.isTransient()) {
        throw e;
      }
      return false;
    }
  }

  private LocalDateTime wallClock(String statement) {
    return database.one(
        Sql.of(statement),
        row -> requireNonNull(database.values().moment(row, 1, SourceType.Family.DATETIME)));
  }

  /**
   * Returns this machine's zone if the two clocks agree, and otherwise just the server's present
   * offset.
   */
  public Zone zone() {
    return zone;
  }

  /** A database that does not tell the time goes by this machine's. */
  public Instant now() {
    Instant own = Instant.now();
    return (query == null ? own : wallClock(query).toInstant(zone.id().getRules().getOffset(own)))
        .truncatedTo(ChronoUnit.SECONDS);
  }
}
