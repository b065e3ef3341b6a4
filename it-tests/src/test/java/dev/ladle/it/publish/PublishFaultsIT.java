package dev.ladle.it.publish;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Tasks;
import dev.ladle.common.storage.Location;
import dev.ladle.formats.TextLayout;
import dev.ladle.formats.dataset.Counts;
import dev.ladle.formats.dataset.DataFile;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.registry.Formats;
import dev.ladle.tables.directory.ManifestJson;
import dev.ladle.tables.directory.Staging;
import dev.ladle.tables.manifest.Manifest;
import dev.ladle.tables.manifest.Provenance;
import dev.ladle.testkit.Disk;
import dev.ladle.testkit.Ladle;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Whichever step of publishing fails, the target is whole, and a rerun needs no help. */
class PublishFaultsIT {
  private static final String FILE = "part-r-00000";
  private static final String ABSENT = "no partition";
  private static final Reporter QUIET = new Quiet();

  @TempDir Path temporary;

  @ParameterizedTest
  @CsvSource({"LOCAL, true", "LOCAL, false", "HDFS, true"})
  void aFaultAtAnyStepLeavesTheOldDataOrTheNew(Disk disk, boolean replacing) throws IOException {
    Fault none = new Fault(Fault.Kind.FAILS, Integer.MAX_VALUE);
    attempt(disk, replacing, none);
    assertThat(none.steps())
        .contains("lock", "mkdir", "create", "write", "rename", "delete", "unlock");

    List<Fault> faults = new ArrayList<>();
    for (int step = 0; step < none.steps().size(); step++) {
      // A step that only looks has no effect that could come late, or that a death could miss.
      boolean looks = Set.of("status", "list", "check lock").contains(none.steps().get(step));
      for (Fault.Kind kind :
          looks ? EnumSet.of(Fault.Kind.FAILS) : EnumSet.range(Fault.Kind.FAILS, Fault.Kind.DIES)) {
        faults.add(new Fault(kind, step));
      }
    }
    // Side by side, because most of the time goes in waiting for files to be made durable.
    Set<String> survivors =
        new HashSet<>(Tasks.run(faults, 16, fault -> attempt(disk, replacing, fault)));
    assertThat(survivors).containsExactlyInAnyOrder(replacing ? "old" : ABSENT, "new");
  }

  @Test
  void aFaultAtAnyChangeOnS3LeavesTheOldDataOrTheNewOnceTheNextRunHasBegun() throws IOException {
    Fault none = new Fault(Fault.Kind.FAILS, Integer.MAX_VALUE);
    attemptOnS3(none);
    assertThat(none.steps()).contains("copy").doesNotContain("rename");
    List<Fault> faults =
        IntStream.range(0, none.steps().size())
            .filter(step -> Set.of("write", "copy", "delete").contains(none.steps().get(step)))
            .boxed()
            .flatMap(
                step ->
                    Stream.of(
                        new Fault(Fault.Kind.DIES, step), new Fault(Fault.Kind.FAILS_LATE, step)))
            .toList();
    assertThat(Tasks.run(faults, 8, this::attemptOnS3)).containsOnly("old", "new");
  }

  private String attemptOnS3(Fault fault) throws IOException {
    Location target = Disk.S3.newDirectory(temporary).child("dt=1");
    publish(target, "old");
    try {
      publish(new FaultyLocation(target, fault), "new");
    } catch (IOException | LadleException e) {
      assertThat(e).hasMessageContaining("injected fault");
    }
    if (target.child("_SUCCESS").exists()) {
      assertThat(target.child(FILE).readText())
          .isEqualTo(ManifestJson.read(target).orElseThrow().provenance().command());
    } else {
      Ladle.run("cat", target).refused("only partly written");
    }
    Staging.begin(target, QUIET).close();
    assertThat(Disk.names(target.parent())).containsExactly("dt=1");
    return contents(target);
  }

  /** Returns what the target holds once the next run has taken its lock. */
  private String attempt(Disk disk, boolean replacing, Fault fault) throws IOException {
    Location target = disk.newDirectory(temporary).child("dt=1");
    if (replacing) {
      publish(target, "old");
    }
    boolean succeeded = true;
    try {
      publish(new FaultyLocation(target, fault), "new");
    } catch (IOException | LadleException e) {
      assertThat(e).hasMessageContaining("injected fault");
      succeeded = false;
    }
    String seen = contents(target);
    if (succeeded) {
      assertThat(seen).as("after %s", fault.steps()).isEqualTo("new");
    }

    String recovered;
    try (Staging rerun = Staging.begin(target, QUIET)) {
      recovered = contents(target);
      rerun.commit(stage(rerun, "again"));
    }
    assertThat(recovered)
        .as("after %s", fault.steps())
        .isEqualTo(replacing && seen.equals(ABSENT) ? "old" : seen);
    assertThat(contents(target)).isEqualTo("again");
    assertThat(Disk.names(target.parent())).containsExactly("dt=1");
    return recovered;
  }

  @Test
  void aBackupThatWasHalfDeletedIsNeverRestored() throws IOException {
    for (int step = 0; step < 50; step++) {
      Location target = Disk.LOCAL.newDirectory(temporary).child("dt=1");
      publish(target, "old");
      try {
        publish(new FaultyLocation(target, new Fault(Fault.Kind.DIES, step)), "new");
      } catch (IOException | LadleException e) {
        assertThat(e).hasMessageContaining("injected fault");
      }
      target.delete();
      Staging.begin(target, QUIET).close();
      assertThat(contents(target)).isIn("old", ABSENT);
    }
  }

  private static void publish(Location target, String version) throws IOException {
    try (Staging staging = Staging.begin(target, QUIET)) {
      staging.commit(stage(staging, version));
    }
  }

  private static Manifest stage(Staging staging, String version) throws IOException {
    staging.scratch("sort");
    staging.directory().child(FILE).writeText(version);
    Dataset data =
        new Dataset(
            staging.directory(),
            Formats.text(TextLayout.DEFAULT),
            Schema.parse("version string"),
            List.of(new DataFile(FILE, version.length(), 1)),
            List.of(),
            false);
    return Manifest.of(
        data, Counts.NONE, Provenance.of(version, Instant.now(), Clock.systemUTC(), List.of()));
  }

  /** Fails unless the target is absent or whole. */
  private static String contents(Location target) throws IOException {
    if (!target.exists()) {
      return ABSENT;
    }
    assertThat(Disk.names(target)).containsExactly("_SUCCESS", Manifest.FILE_NAME, FILE);
    String version = target.child(FILE).readText();
    assertThat(ManifestJson.read(target).orElseThrow().provenance().command()).isEqualTo(version);
    return version;
  }
}
