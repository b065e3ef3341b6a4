package dev.ladle.it.publish;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Storage;
import dev.ladle.tables.directory.DirectoryTable;
import dev.ladle.testkit.Disk;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.Servers;
import dev.ladle.testkit.servers.Hdfs;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.hdfs.DFSClient;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Runs in different processes that want one target. */
class LocksIT {
  private static final Duration LEASE = Duration.ofMillis(500);

  @TempDir Path temporary;
  private Path rows;
  private Path pipe;
  private final List<Process> started = new ArrayList<>();

  @BeforeEach
  void writeInputs() throws IOException, InterruptedException {
    rows = Files.writeString(temporary.resolve("rows"), "1,old\n");
    pipe = temporary.resolve("pipe");
    assertThat(new ProcessBuilder("mkfifo", pipe.toString()).start().waitFor()).isZero();
  }

  @AfterEach
  void endHolders() {
    started.forEach(Process::destroyForcibly);
  }

  @ParameterizedTest
  @EnumSource(Disk.class)
  void aSecondRunIsRefusedUntilTheHolderIsKilled(Disk disk) throws IOException {
    Location target = disk.newDirectory(temporary).child("dt=1");
    Ladle.Started holder = hold(target);

    merge(target).refused("Another run holds", "process " + holder.process().pid() + " on ");
    assertThatThrownBy(() -> new DirectoryTable(target.parent()).lock(new Quiet()))
        .hasMessageContaining("process " + holder.process().pid());
    merge(target.parent().child("dt=2")).succeeded();

    holder.process().destroyForcibly();
    holder.finish();
    merge(target).succeeded();
    assertThat(Disk.names(target.parent())).containsExactly("dt=1", "dt=2");
  }

  @ParameterizedTest
  @EnumSource(Disk.class)
  void noPartitionChangesWhileItsTableIsClaimed(Disk disk) throws IOException {
    Location table = disk.newDirectory(temporary);
    merge(table.child("dt=1")).succeeded();
    try (var sync = new DirectoryTable(table).lock(new Quiet())) {
      merge(table.child("dt=2")).refused("Another run holds", "table-lock");
      Ladle.run("delete", table.child("dt=1"), "--where", "TRUE").refused("table-lock");
      Ladle.run("delete", table, "--all-partitions", "--where", "TRUE").refused("table-lock");
      sync.checkHeld();
    }
    assertThat(Disk.names(table)).containsExactly("dt=1");
  }

  @Test
  void theLockOfAnotherHostLapsesWithItsLease() throws IOException {
    Location target = Disk.HDFS.newDirectory(temporary).child("dt=1");
    URI lock = URI.create(target.parent().child(".dt=1.ladle-lock").toString());
    try (DFSClient otherHost = new DFSClient(lock, new Configuration())) {
      FSDataOutputStream lease =
          new FSDataOutputStream(otherHost.create(lock.getPath(), false), null);
      // No process here has that number, which must not count for a process elsewhere.
      lease.write(
          "process 99999999 on edge-2 since 2024-03-01T00:00:00Z (pid space pid:[1])"
              .getBytes(UTF_8));
      lease.hflush();
      merge(target).refused("edge-2", "within a minute");

      otherHost.closeAllFilesBeingWritten(true);
      merge(target).refused("edge-2");
      underAShortLease(
          () -> {
            Thread.sleep(LEASE.toMillis() * 2);
            merge(target).succeeded();
          });
    }
  }

  @Test
  void theLockOfARunThatHdfsCutOffIsRecoveredAfterARestart() throws IOException {
    try (Hdfs hdfs = new Hdfs()) {
      Location target = new Storage(Map.of()).resolve(hdfs.uri("/table/dt=1"));
      Ladle.Started holder = hold(target);
      holder.process().destroyForcibly();
      holder.finish();
      hdfs.restart();
      merge(target).succeeded();
      assertThat(Disk.names(target.parent())).containsExactly("dt=1");
    }
  }

  @Test
  void aHolderThatWakesAfterItsLeaseLapsedPublishesNothing() throws IOException {
    Location target = Disk.HDFS.newDirectory(temporary).child("dt=1");
    Ladle.Started sleeper = hold(target);
    // Clients renew twice a minute, so under a short period every holder seems silent.
    underAShortLease(
        () ->
            await()
                .pollInSameThread()
                .atMost(Duration.ofMinutes(1))
                .untilAsserted(() -> merge(target).succeeded()));

    Files.writeString(pipe, "id,name\n1,late\n");
    sleeper.finish().refused("took over the lock");
    assertThat(target.child("part-r-00000").readText()).isEqualTo("1,old\n");
    assertThat(Disk.names(target.parent())).containsExactly("dt=1");
  }

  @Test
  void aLockInAnErasureCodedDirectoryStillNamesItsHolder() throws IOException {
    Location table = Disk.HDFS.newDirectory(temporary);
    table.makeDirectories();
    Servers.hdfs().fileSystem().setErasureCodingPolicy(Disk.hadoopPath(table), "RS-6-3-1024k");
    try (var sync = new DirectoryTable(table).lock(new Quiet())) {
      merge(table.child("dt=1")).refused("process " + ProcessHandle.current().pid());
      sync.checkHeld();
    }
  }

  private static void underAShortLease(ThrowingCallable work) throws IOException {
    Servers.hdfs().leasePeriod(LEASE);
    try {
      assertThatCode(work).doesNotThrowAnyException();
    } finally {
      Servers.hdfs().leasePeriod(Duration.ofMinutes(1));
    }
  }

  /** A merge that has its lock and waits for input. */
  private Ladle.Started hold(Location target) throws IOException {
    Ladle.Started holder =
        Ladle.start(
            Map.of(), "merge", "--csv", "--new-data", pipe, "--onto", rows, options(target));
    started.add(holder.process());
    await()
        .atMost(Duration.ofMinutes(1))
        .ignoreExceptions()
        .until(
            () ->
                Disk.names(target.parent()).stream()
                    .anyMatch(
                        name ->
                            target.renamesAtomically()
                                ? name.contains("ladle-new")
                                    && hasScratch(target.parent().child(name))
                                : name.endsWith("ladle-lock")));
    return holder;
  }

  private static boolean hasScratch(Location staging) {
    try {
      return !staging.list().isEmpty();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Ladle.Run merge(Location target) {
    return Ladle.run("merge", "--new-data", rows, options(target));
  }

  private static List<Object> options(Location target) {
    return List.of("--target-dir", target, "--merge-key", "id", "--schema", "id int, name string");
  }
}
