package dev.ladle.extractor.mysql.window;

import dev.ladle.extractor.jdbc.connection.JdbcPool;
import dev.ladle.extractor.jdbc.connection.JdbcSession;
import dev.ladle.extractor.schema.Sql;
import java.io.IOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;

/**
 * Finds the stamps that open transactions have written. MySQL does not say how long a statement
 * waited before its transaction began, so this compares a dirty read with a committed one.
 */
record UncommittedRows(JdbcPool database) {

  /** The query selects a stamp and a hash of each row, and sorts by both. */
  OptionalLong first(Sql query) throws IOException {
    return database.retrying(session -> firstUncommitted(session, query));
  }

  private OptionalLong firstUncommitted(JdbcSession committed, Sql query) throws IOException {
    List<Long> first = new ArrayList<>();
    try (JdbcSession dirty = database.session()) {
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
