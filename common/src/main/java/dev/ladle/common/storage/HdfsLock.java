package dev.ladle.common.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.failsafe.RetryPolicy;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.time.Duration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.ipc.RemoteException;

/** A file kept open for writing. Whoever has its lease holds the lock. */
final class HdfsLock implements Lock {
  private static final Duration POLL = Duration.ofMillis(200);
  private static final int POLLS_PER_RECOVERY = 150;

  private final Location location;
  private final String holder;
  private final FSDataOutputStream lease;

  private HdfsLock(Location location, String holder, FSDataOutputStream lease) {
    this.location = location;
    this.holder = holder;
    this.lease = lease;
  }

  static Lock take(Location location, DistributedFileSystem hdfs, Path path) throws IOException {
    RetryPolicy<FSDataOutputStream> whileChangingHands =
        RetryPolicy.<FSDataOutputStream>builder()
            .handleIf(e -> e instanceof FileNotFoundException || isRecovering(e))
            .withDelay(POLL)
            .withMaxRetries(3)
            .build();
    FSDataOutputStream lease =
        Retry.get(whileChangingHands, () -> createOrTakeOver(location, hdfs, path));
    String holder = LockHolder.thisProcess();
    try {
      lease.write(holder.getBytes(UTF_8));
      lease.hflush();
    } catch (IOException e) {
      // A space quota causes this. The empty file would block other runs until its lease lapsed.
      location.delete();
      closeDeleted(lease);
      throw e;
    }
    return new HdfsLock(location, holder, lease);
  }

  private static FSDataOutputStream createOrTakeOver(
      Location location, DistributedFileSystem hdfs, Path path) throws IOException {
    if (!hdfs.exists(path)) {
      try {
        return create(hdfs, path, false);
      } catch (IOException e) {
        if (!hdfs.exists(path)) {
          throw e;
        }
      }
    }
    String holder = location.readText();
    if (LockHolder.diedOnThisHost(holder) && !hdfs.recoverLease(path)) {
      awaitRecovery(location, hdfs, path, holder);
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
      if (isRecovering(e)) {
        awaitRecovery(location, hdfs, path, holder);
      }
      throw e;
    }
    FSDataOutputStream fresh = create(hdfs, path, true);
    closeDeleted(stale);
    return fresh;
  }

  // The lock is replicated, because an erasure-coded file can be neither flushed nor appended to.
  private static FSDataOutputStream create(DistributedFileSystem hdfs, Path path, boolean overwrite)
      throws IOException {
    return hdfs.createFile(path).replicate().overwrite(overwrite).recursive().build();
  }

  // Until the file is closed, the NameNode answers as if its holder were alive.
  private static void awaitRecovery(
      Location location, DistributedFileSystem hdfs, Path path, String holder) throws IOException {
    RetryPolicy<Boolean> untilTrue =
        RetryPolicy.<Boolean>builder()
            .handleResult(false)
            .abortOn(IOException.class)
            .withDelay(POLL)
            .withMaxRetries(POLLS_PER_RECOVERY)
            .build();
    Retry.get(untilTrue, () -> hdfs.isFileClosed(path) || !location.readText().equals(holder));
  }

  private static boolean isRecovering(Throwable failure) {
    return isRemote(failure, "RecoveryInProgressException");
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
      throw LockHolder.takenOver(location);
    }
  }

  @Override
  public void close() throws IOException {
    try {
      // The file is deleted while it is still leased. Once closed, it could be the next holder's.
      if (held()) {
        location.delete();
      }
    } finally {
      closeDeleted(lease);
    }
  }
}
