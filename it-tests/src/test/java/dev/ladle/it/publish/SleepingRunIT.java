package dev.ladle.it.publish;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Tasks;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Lock;
import dev.ladle.formats.registry.Formats;
import dev.ladle.it.contract.Batches;
import dev.ladle.it.lake.Lake;
import dev.ladle.tables.PendingWrite;
import dev.ladle.tables.PeriodLayout;
import dev.ladle.tables.PeriodPartition;
import dev.ladle.tables.Table;
import dev.ladle.tables.directory.DirectoryTable;
import dev.ladle.tables.iceberg.IcebergTable;
import dev.ladle.tables.manifest.Manifest;
import dev.ladle.testkit.Disk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * A run may sleep past its lease at any step. When it wakes, it must not harm its successor's work.
 */
class SleepingRunIT {
  private static final Schema SCHEMA = Schema.parse("id int");

  @TempDir Path temporary;

  @ParameterizedTest
  @CsvSource({"LOCAL, true", "LOCAL, false", "S3, false"})
  void whatTheNextRunPublishedStaysWhole(Disk disk, boolean iceberg) throws IOException {
    Fault none = Fault.sleeping(Integer.MAX_VALUE, () -> {});
    night(open(new FaultyLocation(prepare(disk, iceberg), none), iceberg), "1");
    assertThat(none.steps()).contains("delete");
    // A step that only looks at one file does the same just before the next that lists or changes.
    List<Integer> steps =
        IntStream.range(0, none.steps().size())
            .filter(
                step ->
                    !Set.of(
                            "status",
                            "read",
                            "open",
                            "mkdir",
                            "create",
                            "lock",
                            "unlock",
                            "check lock")
                        .contains(none.steps().get(step)))
            .boxed()
            .toList();
    // Iceberg's threads are the whole JVM's, and several sleepers would hold them all.
    Tasks.run(steps, iceberg ? 1 : 8, step -> sleepAt(step, disk, iceberg));
  }

  private boolean sleepAt(int step, Disk disk, boolean iceberg) throws IOException {
    Location directory = prepare(disk, iceberg);
    boolean[] slept = {false};
    Fault fault =
        Fault.sleeping(
            step,
            () -> {
              Table table = open(directory, iceberg);
              try (Lock lock = table.lock(Reporter.NONE)) {
                commit(table, lock, 1, "2");
                commit(table, lock, 2, "3");
              }
              slept[0] = true;
            });
    Throwable failure =
        catchThrowable(() -> night(open(new FaultyLocation(directory, fault), iceberg), "1"));
    String when = "at step %d of %s, ending in %s".formatted(step, fault.steps(), failure);
    assertThat(
            failure == null || failure instanceof LadleException || failure instanceof IOException)
        .as(when)
        .isTrue();
    assertThat(slept[0]).as(when).isTrue();
    Table table = open(directory, iceberg);
    // Before it takes the lock, the sleeper is simply the later run.
    boolean hadLock = fault.steps().subList(0, step).contains("lock");
    assertThat(read(table, 1)).as(when).containsExactly(hadLock ? "2" : "1");
    assertThat(read(table, 2)).as(when).containsExactly("3");
    if (iceberg) {
      assertThat(directory.child("metadata/version-hint.text").readText())
          .as(when)
          .isEqualTo(
              Disk.names(directory.child("metadata")).stream()
                  .filter(name -> name.matches("v\\d\\..*"))
                  .reduce("", (first, last) -> last.substring(1, 2)));
    } else {
      assertThat(Disk.names(day(table, 1).location())).as(when).contains("_SUCCESS").hasSize(3);
    }
    return true;
  }

  /** Two days, and the sign that a run has died, so that the next one sweeps. */
  private Location prepare(Disk disk, boolean iceberg) throws IOException {
    Location directory = disk.newDirectory(temporary);
    Table table = open(directory, iceberg);
    try (Lock lock = table.lock(Reporter.NONE)) {
      commit(table, lock, 0, "0");
      commit(table, lock, 1, "0");
    }
    directory.child(".ladle-unswept").writeText("");
    return directory;
  }

  private static Table open(Location directory, boolean iceberg) throws IOException {
    return iceberg ? IcebergTable.at(directory) : new DirectoryTable(directory);
  }

  private static void night(Table table, String row) throws IOException {
    try (Lock lock = table.lock(Reporter.NONE)) {
      commit(table, lock, 1, row);
      table.expire(day(table, 0), lock, Reporter.NONE);
    }
  }

  private static void commit(Table table, Lock lock, int day, String row) throws IOException {
    try (PendingWrite write = table.begin(day(table, day), Reporter.NONE)) {
      Manifest manifest =
          Batches.manifest(
              Batches.write(write.directory(), Formats.DEFAULT, Batches.of(SCHEMA, List.of(row))));
      lock.checkHeld();
      write.commit(manifest);
    }
  }

  private static PeriodPartition day(Table table, int day) {
    return table.place(PeriodLayout.DEFAULT, SyncPeriod.parse(Lake.day(day)));
  }

  private static List<String> read(Table table, int day) throws IOException {
    return Batches.show(table.read(day(table, day)).orElseThrow().data());
  }
}
