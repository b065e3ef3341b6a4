package dev.ladle.extract;

import dev.ladle.mysql.Database;
import dev.ladle.mysql.MySqlException;
import dev.ladle.mysql.Relation;
import dev.ladle.mysql.Session;
import dev.ladle.mysql.Sql;
import dev.ladle.run.Reporter;
import dev.ladle.run.Tasks;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Connections whose transactions all see one moment. */
final class SharedSnapshot implements AutoCloseable {
  private static final int LOCK_WAIT_SECONDS = 3;
  private static final int LOCK_WAIT_TIMEOUT = 1205;
  // Unless it is read-only, it holds back the watermark of every other run on the server.
  private static final String BEGIN = "START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY";

  private final List<Session> all = new ArrayList<>();
  private final Queue<Session> idle = new ConcurrentLinkedQueue<>();

  private SharedSnapshot() {}

  /** One reader's snapshot needs no lock, so that is what is left when the lock cannot be had. */
  static SharedSnapshot open(Database database, Relation relation, int readers, Reporter reporter)
      throws IOException {
    SharedSnapshot snapshot = new SharedSnapshot();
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

  private void adopt(List<Session> sessions) {
    sessions.forEach(Session::discardAfterUse);
    all.addAll(sessions);
    idle.addAll(sessions);
  }

  private boolean alignUnderLock(
      Database database, Relation relation, int readers, Reporter reporter) throws IOException {
    List<Session> sessions = database.sessions(readers + 1);
    adopt(sessions.subList(0, readers));
    try (Session lock = sessions.get(readers)) {
      lock.discardAfterUse();
      for (Session session : sessions) {
        session.execute(
            "SET SESSION lock_wait_timeout = "
                + LOCK_WAIT_SECONDS
                + ", innodb_lock_wait_timeout = "
                + LOCK_WAIT_SECONDS);
      }
      lock.execute("LOCK TABLES " + relation.from() + " READ");
      for (Session session : all) {
        session.execute(BEGIN);
        // A reader that came to the table later could queue behind an ALTER that waits for the
        // others.
        session.execute("SELECT 1 FROM " + relation.from() + " LIMIT 0");
      }
      // This fails if the lock's connection was lost, and the lock with it, before all had begun.
      lock.execute("UNLOCK TABLES");
      return true;
    } catch (MySqlException e) {
      if (!e.isDenied() && e.code() != LOCK_WAIT_TIMEOUT) {
        throw e;
      }
      reporter.warning(
          "--consistent reads "
              + relation.name()
              + " on one connection, because "
              + (e.isDenied()
                  ? "the account may not lock it. For parallel reads: GRANT LOCK TABLES ON "
                      + Sql.quote(relation.database())
                      + ".* to the account."
                  : "writers kept its lock for over " + LOCK_WAIT_SECONDS + " seconds."));
      return false;
    }
  }

  int readers() {
    return all.size();
  }

  /** No more than {@link #readers} threads may call this at once. */
  <R> R use(Tasks.Work<Session, R> work) throws IOException {
    Session session = idle.remove();
    try {
      return work.run(session);
    } finally {
      idle.add(session);
    }
  }

  @Override
  public void close() {
    all.forEach(Session::close);
    all.clear();
    idle.clear();
  }
}
