package dev.ladle.common.model;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A place between two transactions in a server's binary log.
 *
 * @param server its {@code server_uuid}
 * @param fileCreated in seconds since 1970. It tells the file from a later one of the same name
 * @param gtids all transactions before it, if the server numbers them
 * @param prepared where the oldest XA transaction begins that was prepared and had not ended
 * @param at the moment at which the server's tables were as they are here
 */
public record LogPosition(
    String server,
    Place place,
    long fileCreated,
    @Nullable String gtids,
    @Nullable Place prepared,
    Instant at) {
  /** A byte of a log file. */
  public record Place(String file, long offset) {
    public Place {
      requireNonNull(file, "a log position has no file");
    }

    @Override
    public String toString() {
      return file + ":" + offset;
    }
  }

  public LogPosition {
    requireNonNull(server, "a log position has no server");
    requireNonNull(place, "a log position has no place");
    requireNonNull(at, "a log position has no time");
  }
}
