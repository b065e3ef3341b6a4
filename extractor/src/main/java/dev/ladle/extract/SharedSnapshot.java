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
  private static final int LOCK_WAIT_SECONDS = 5;
  private static final int LOCK_WAIT_TIMEOUT = 1205;

  private final List<Session> all = new ArrayList<>();
  private final Queue<Session> idle = new ConcurrentLinkedQueue<>();

  private SharedSnapshot() {}

  /** One reader's snapshot needs no lock, so that is what is left when the lock cannot be had. */
  static SharedSnapshot open(Database database, Relation relation, int readers, Reporter reporter)
      throws IOException {
    SharedSnapshot snapshot = new SharedSnapshot();
    try {
      snapshot.connect(database, readers);
      if (readers > 1 && !snapshot.alignUnderLock(database, relation, reporter)) {
        snapshot.close();
        snapshot.connect(database, 1);
      }
      if (snapshot.readers() == 1) {
        snapshot.begin();
      }
      return snapshot;
    } catch (IOException | RuntimeException e) {
      snapshot.close();
      throw e;
    }
  }

  private void connect(Database database, int readers) {
    while (all.size() < readers) {
      Session session = database.session();
      session.discardAfterUse();
      all.add(session);
      idle.add(session);
    }
  }

  private boolean alignUnderLock(Database database, Relation relation, Reporter reporter)
      throws IOException {
    try (Session lock = database.session()) {
      lock.discardAfterUse();
      lock.execute(
          "SET SESSION lock_wait_timeout = "
              + LOCK_WAIT_SECONDS
              + ", innodb_lock_wait_timeout = "
              + LOCK_WAIT_SECONDS);
      lock.execute("LOCK TABLES " + relation.from() + " READ");
      begin();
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

  private void begin() throws IOException {
    for (Session session : all) {
      session.execute("START TRANSACTION WITH CONSISTENT SNAPSHOT");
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
