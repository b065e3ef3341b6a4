package dev.ladle.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.failsafe.Failsafe;
import dev.failsafe.FailsafeException;
import dev.failsafe.RetryPolicy;
import dev.ladle.run.LadleException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.time.Duration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.ipc.RemoteException;

/** A file kept open for writing. Whoever has its lease holds the lock. */
final class HdfsLock implements Lock {
  private final Location location;
  private final String holder;
  private final FSDataOutputStream lease;

  private HdfsLock(Location location, String holder, FSDataOutputStream lease) {
    this.location = location;
    this.holder = holder;
    this.lease = lease;
  }

  static Lock take(Location location, DistributedFileSystem hdfs, Path path) throws IOException {
    RetryPolicy<Object> whileChangingHands =
        RetryPolicy.builder()
            .handleIf(
                e ->
                    e instanceof FileNotFoundException
                        || isRemote(e, "RecoveryInProgressException"))
            .withDelay(Duration.ofMillis(250))
            .withMaxRetries(240)
            .build();
    FSDataOutputStream lease;
    try {
      lease = Failsafe.with(whileChangingHands).get(() -> createOrTakeOver(location, hdfs, path));
    } catch (FailsafeException e) {
      throw e.getCause() instanceof IOException cause ? cause : new IOException(e);
    }
    String holder = LockHolder.thisProcess();
    lease.write(holder.getBytes(UTF_8));
    lease.hflush();
    return new HdfsLock(location, holder, lease);
  }

  private static FSDataOutputStream createOrTakeOver(
      Location location, DistributedFileSystem hdfs, Path path) throws IOException {
    if (!hdfs.exists(path)) {
      try {
        return hdfs.create(path, false);
      } catch (IOException e) {
        if (!hdfs.exists(path)) {
          throw e;
        }
      }
    }
    String holder = location.readText();
    if (LockHolder.diedOnThisHost(holder)) {
      hdfs.recoverLease(path);
    }
    FSDataOutputStream stale;
    try {
      // The NameNode grants this to one caller only, and only when the holder's lease has lapsed.
      stale = hdfs.append(path);
    } catch (IOException e) {
      if (isRemote(e, "AlreadyBeingCreatedException")) {
        throw LockHolder.refusal(
            location, holder, " The lock of a run that died frees itself within a minute.");
      }
      throw e;
    }
    FSDataOutputStream fresh = hdfs.create(path, true);
    closeDeleted(stale);
    return fresh;
  }

  private static boolean isRemote(Throwable failure, String name) {
    return failure instanceof RemoteException remote && remote.getClassName().endsWith(name);
  }

  private static void closeDeleted(FSDataOutputStream stream) {
    try {
      stream.close();
    } catch (IOException expected) {
      // The file is gone by design; closing only frees the client's threads.
    }
  }

  private boolean held() throws IOException {
    return location.exists() && location.readText().equals(holder);
  }

  @Override
  public void checkHeld() throws IOException {
    if (!held()) {
      throw new LadleException(
          "Another run took over the lock "
              + location
              + ", so this one published nothing more. Run again once it has finished.");
    }
  }

  @Override
  public void close() throws IOException {
    try {
      // Deleted while still leased: once closed, the file could already be the next holder's.
      if (held()) {
        location.delete();
      }
    } finally {
      closeDeleted(lease);
    }
  }
}
