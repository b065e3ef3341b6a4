package dev.ladle.tables.hive.metastore;

import dev.ladle.common.run.Tasks;
import dev.ladle.tables.hive.TableName;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.apache.hadoop.hive.metastore.api.CheckLockRequest;
import org.apache.hadoop.hive.metastore.api.HeartbeatRequest;
import org.apache.hadoop.hive.metastore.api.LockComponent;
import org.apache.hadoop.hive.metastore.api.LockLevel;
import org.apache.hadoop.hive.metastore.api.LockRequest;
import org.apache.hadoop.hive.metastore.api.LockResponse;
import org.apache.hadoop.hive.metastore.api.LockState;
import org.apache.hadoop.hive.metastore.api.LockType;
import org.apache.hadoop.hive.metastore.api.ShowLocksRequest;
import org.apache.hadoop.hive.metastore.api.ShowLocksResponseElement;
import org.apache.hadoop.hive.metastore.api.UnlockRequest;
import org.apache.iceberg.exceptions.CommitFailedException;

/** The metastore's exclusive lock on a table, under which every Iceberg engine commits. */
record MetastoreLock(MetastoreConnection metastore, TableName name, long id)
    implements AutoCloseable {
  private static final String AGENT = "Ladle";
  private static final Duration POLL = Duration.ofMillis(250);
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  static MetastoreLock take(MetastoreConnection metastore, TableName name) throws IOException {
    LockComponent table = new LockComponent(LockType.EXCLUSIVE, LockLevel.TABLE, name.database());
    table.setTablename(name.table());
    LockRequest request = new LockRequest(List.of(table), HiveCatalog.userName(), AGENT);
    request.setAgentInfo(AGENT);
    LockResponse answer = metastore.call("lock the table " + name, client -> client.lock(request));
    MetastoreLock lock = new MetastoreLock(metastore, name, answer.getLockid());
    try {
      if (answer.getState() != LockState.ACQUIRED) {
        lock.await();
      }
      return lock;
    } catch (IOException | RuntimeException e) {
      try (lock) {
        throw e;
      }
    }
  }

  private void await() throws IOException {
    releaseDeadRuns();
    for (long left = PATIENCE.dividedBy(POLL); left > 0; left--) {
      if (metastore
              .call("lock the table " + name, client -> client.check_lock(new CheckLockRequest(id)))
              .getState()
          == LockState.ACQUIRED) {
        return;
      }
      Tasks.sleep(POLL);
    }
    throw new CommitFailedException("another engine holds the lock on %s", name);
  }

  /**
   * This run holds Ladle's own lock on the table, so an older lock of Ladle's is that of a run that
   * died.
   */
  private void releaseDeadRuns() {
    ShowLocksRequest request = new ShowLocksRequest();
    request.setDbname(name.database());
    request.setTablename(name.table());
    for (ShowLocksResponseElement other :
        metastore
            .call("list the locks of " + name, client -> client.show_locks(request))
            .getLocks()) {
      if (AGENT.equals(other.getAgentInfo())
          && other.getLockid() < id
          && name.toString().equalsIgnoreCase(other.getDbname() + "." + other.getTablename())) {
        new MetastoreLock(metastore, name, other.getLockid()).close();
      }
    }
  }

  void checkHeld() {
    HeartbeatRequest request = new HeartbeatRequest();
    request.setLockid(id);
    metastore.run("renew the lock on " + name, client -> client.heartbeat(request));
  }

  @Override
  public void close() {
    metastore.run("unlock the table " + name, client -> client.unlock(new UnlockRequest(id)));
  }
}
