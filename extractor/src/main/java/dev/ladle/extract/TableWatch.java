package dev.ladle.extract;

import dev.ladle.mysql.Database;
import dev.ladle.mysql.MySqlException;
import dev.ladle.mysql.Relation;
import dev.ladle.mysql.Session;
import dev.ladle.mysql.Sql;
import dev.ladle.mysql.TableVersions;
import dev.ladle.partition.TableVersion;
import java.io.IOException;
import java.sql.PreparedStatement;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * Notices that a table is truncated, swapped or rebuilt between the statements of one read, with no
 * lock and no privilege. MySQL then prepares a statement on that table anew, and counts that.
 */
final class TableWatch implements AutoCloseable {
  private final Database database;
  private final Relation relation;
  private final TableVersion before;
  private final Session session;
  private @Nullable PreparedStatement statement;
  private long timesPrepared = -1;

  TableWatch(Database database, Relation relation) throws IOException {
    this.database = database;
    this.relation = relation;
    this.before = new TableVersions(database).of(relation);
    this.session = database.session();
    session.discardAfterUse();
    boolean watching = false;
    try {
      // The connection is idle for as long as the read takes.
      session.execute("SET SESSION wait_timeout = 2000000");
      timesPrepared = timesPrepared().orElse(-1);
      watching = true;
    } finally {
      if (!watching) {
        session.close();
      }
    }
  }

  /** Whether the table may be another than it was. It may be called once. */
  boolean sawReplacement() throws IOException {
    boolean untouched = timesPrepared().equals(OptionalLong.of(timesPrepared));
    session.close();
    // FLUSH TABLES and a new index count too, and InnoDB's ids tell those from a replacement.
    return !untouched
        && !(before.isProof() && before.equals(new TableVersions(database).of(relation)));
  }

  /** Empty if the connection was lost. */
  private OptionalLong timesPrepared() throws IOException {
    try {
      session.use(
          connection -> {
            if (statement == null) {
              statement =
                  connection.serverPrepareStatement(
                      "SELECT 1 FROM " + relation.from() + " WHERE FALSE");
            }
            return statement.execute();
          });
      return OptionalLong.of(
          session
              .list(Sql.of("SHOW SESSION STATUS LIKE 'Com_stmt_reprepare'"), row -> row.getLong(2))
              .stream()
              .findFirst()
              .orElse(0L));
    } catch (MySqlException e) {
      if (!e.isPassing()) {
        throw e;
      }
      return OptionalLong.empty();
    }
  }

  @Override
  public void close() {
    session.close();
  }
}
