package dev.ladle.extract;

import static java.util.stream.Collectors.joining;

import dev.ladle.mysql.Database;
import dev.ladle.mysql.MySqlException;
import dev.ladle.mysql.Session;
import dev.ladle.mysql.SourceColumn;
import dev.ladle.mysql.Sql;
import dev.ladle.mysql.Zone;
import java.io.IOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * Finds the stamps that open transactions have written. MySQL does not say how long a statement
 * waited before its transaction began, so this compares a dirty read with a committed one.
 */
public record UncommittedRows(
    Database database, Selection rows, List<SourceColumn> columns, CheckColumns checks) {
  private static final int LOCK_WAIT_TIMEOUT = 1205;

  /** The earliest such stamp in {@code [from, to)}. */
  public Optional<Instant> earliest(Zone.Moment from, Zone.Moment to) throws IOException {
    String hash =
        columns.stream()
            .map(column -> "IFNULL(CRC32(" + column.sql() + "), '')")
            .collect(joining(", ", "CRC32(CONCAT_WS(',', ", "))"));
    List<Instant> found = new ArrayList<>();
    for (SourceColumn stamp : checks.columns()) {
      Sql query =
          rows.and(checks.only(stamp).between(from, to))
              .select(checks.seconds(stamp, stamp.sql()) + ", " + hash)
              .then(" ORDER BY 1, 2");
      try {
        database
            .retrying(session -> firstUncommitted(session, query))
            .ifPresent(seconds -> found.add(checks.instant(stamp, seconds)));
      } catch (MySqlException e) {
        if (e.code() != LOCK_WAIT_TIMEOUT) {
          throw e;
        }
        return Optional.of(from.instant());
      }
    }
    return found.stream().min(Comparator.naturalOrder());
  }

  private OptionalLong firstUncommitted(Session committed, Sql query) throws IOException {
    List<Long> first = new ArrayList<>();
    try (Session dirty = database.session()) {
      dirty.discardAfterUse();
      dirty.execute("SET SESSION TRANSACTION ISOLATION LEVEL READ UNCOMMITTED");
      // An ALTER that waits for the first read would keep the second waiting for ever.
      dirty.execute("SET SESSION lock_wait_timeout = 3");
      // The committed read goes first, so a row that changes in between only leaves the window.
      committed.stream(
          query, before -> dirty.stream(query, after -> compare(before, after, first)));
    }
    return first.stream().mapToLong(seconds -> seconds).findFirst();
  }

  private static void compare(ResultSet committed, ResultSet dirty, List<Long> first)
      throws SQLException {
    boolean more = committed.next();
    while (first.isEmpty() && dirty.next()) {
      while (more && order(committed, dirty) < 0) {
        more = committed.next();
      }
      if (!more || order(committed, dirty) > 0) {
        first.add(dirty.getLong(1));
      }
    }
  }

  private static int order(ResultSet one, ResultSet other) throws SQLException {
    int byStamp = Long.compare(one.getLong(1), other.getLong(1));
    return byStamp != 0 ? byStamp : Long.compare(one.getLong(2), other.getLong(2));
  }
}
