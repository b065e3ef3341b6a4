package dev.ladle.extractor.mysql.read;

import dev.ladle.common.model.TableVersion;
import dev.ladle.extractor.jdbc.connection.JdbcException;
import dev.ladle.extractor.jdbc.connection.JdbcPool;
import dev.ladle.extractor.jdbc.connection.JdbcSession;
import dev.ladle.extractor.mysql.connection.MySqlDialect;
import dev.ladle.extractor.mysql.metadata.TableVersions;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.source.SourceDatabase;
import java.io.IOException;
import java.sql.PreparedStatement;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * Notices that a table is truncated, swapped or rebuilt between the statements of one read, with no
 * lock and no privilege. MySQL then prepares a statement on that table anew, and counts that.
 */
public final class MySqlTableWatch implements SourceDatabase.TableWatch {
  private final JdbcPool database;
  private final Relation relation;
  private final TableVersion before;
  private final JdbcSession session;
  private @Nullable PreparedStatement statement;
  private long timesPrepared = -1;

  public MySqlTableWatch(JdbcPool database, Relation relation) throws IOException {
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

  @Override
  public boolean sawReplacement() throws IOException {
    boolean untouched = timesPrepared().equals(OptionalLong.of(timesPrepared));
    session.close();
    // FLUSH TABLES and a new index count too, and InnoDB's ids tell those from a replacement.
    return !untouched
        && !(before.isProof() && before.equals(new TableVersions(database).of(relation)));
  }

  /** Returns empty if the connection was lost. */
  private OptionalLong timesPrepared() throws IOException {
    try {
      session.use(
          connection -> {
            if (statement == null) {
              statement =
                  MySqlDialect.onServer(
                      connection, "SELECT 1 FROM " + relation.from() + " WHERE FALSE");
            }
            return statement.execute();
          });
      return OptionalLong.of(
          session
              .list(Sql.of("SHOW SESSION STATUS LIKE 'Com_stmt_reprepare'"), row -> row.getLong(2))
              .stream()
              .findFirst()
              .orElse(0L));
    } catch (JdbcException e) {
      if (!e.isTransient()) {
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
