package dev.ladle.extractor.mysql.read;

import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Tasks;
import dev.ladle.common.run.Warning;
import dev.ladle.extractor.jdbc.connection.JdbcException;
import dev.ladle.extractor.jdbc.connection.JdbcPool;
import dev.ladle.extractor.jdbc.connection.JdbcSession;
import dev.ladle.extractor.mysql.connection.MySqlErrors;
import dev.ladle.extractor.mysql.types.MySqlSyntax;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.source.SourceDatabase;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Connections whose transactions all see one moment. */
public final class MySqlSharedSnapshot implements SourceDatabase.SharedSnapshot {
  private static final int LOCK_WAIT_SECONDS = 3;
  // Unless it is read-only, it holds back the watermark of every other run on the server.
  private static final String BEGIN = "START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY";

  private final List<JdbcSession> all = new ArrayList<>();
  private final Queue<JdbcSession> idle = new ConcurrentLinkedQueue<>();

  private MySqlSharedSnapshot() {}

  /** Falls back to one reader if the table cannot be locked, since one snapshot needs no lock. */
  public static MySqlSharedSnapshot open(
      JdbcPool database, Relation relation, int readers, Reporter reporter) throws IOException {
    MySqlSharedSnapshot snapshot = new MySqlSharedSnapshot();
    try {
      int parallel = Math.min(readers, database.maxConnections() - 1);
      if (parallel < 2 || !snapshot.alignUnderLock(database, relation, parallel, reporter)) {
        snapshot.close();
        snapshot.adopt(database.sessions(1));
        snapshot.all.get(0).execute(BEGIN);
      }
      return snapshot;
    } catch (IOException | RuntimeException e) {
      snapshot.close();
      throw e;
    }
  }

  private void adopt(List<JdbcSession> sessions) {
    sessions.forEach(JdbcSession::discardAfterUse);
    all.addAll(sessions);
    idle.addAll(sessions);
  }

  private boolean alignUnderLock(
      JdbcPool database, Relation relation, int readers, Reporter reporter) throws IOException {
    List<JdbcSession> sessions = database.sessions(readers + 1);
    adopt(sessions.subList(0, readers));
    try (JdbcSession lock = sessions.get(readers)) {
      lock.discardAfterUse();
      for (JdbcSession session : sessions) {
        session.execute(
            "SET SESSION lock_wait_timeout = "
                + LOCK_WAIT_SECONDS
                + ", innodb_lock_wait_timeout = "
                + LOCK_WAIT_SECONDS);
      }
      lock.execute("LOCK TABLES " + relation.from() + " READ");
      for (JdbcSession session : all) {
        session.execute(BEGIN);
        // A reader that came to the table later could queue behind an ALTER that waits for the
        // others.
        session.execute("SELECT 1 FROM " + relation.from() + " LIMIT 0");
      }
      // This fails if the lock's connection was lost, and the lock with it, before all had begun.
      lock.execute("UNLOCK TABLES");
      return true;
    } catch (JdbcException e) {
      if (!e.isDenied() && e.code() != MySqlErrors.LOCK_WAIT_TIMEOUT) {
        throw e;
      }
      reporter.warning(
          Warning.ONE_READER,
          "--consistent reads %s on one connection, because %s",
          relation.name(),
          e.isDenied()
              ? "the account may not lock it. For parallel reads: GRANT LOCK TABLES ON "
                  + MySqlSyntax.quote(relation.database())
                  + ".* to the account."
              : "writers kept its lock for over " + LOCK_WAIT_SECONDS + " seconds.");
      return false;
    }
  }

  @Override
  public int readers() {
    return all.size();
  }

  @Override
  public <R> R read(Tasks.Work<SourceDatabase.Reader, R> work) throws IOException {
    JdbcSession session = idle.remove();
    try {
      return work.run(new MySqlReader(session));
    } finally {
      idle.add(session);
    }
  }

  @Override
  public void close() {
    all.forEach(JdbcSession::close);
    all.clear();
    idle.clear();
  }
}
