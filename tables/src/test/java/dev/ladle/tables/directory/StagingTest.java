package dev.ladle.tables.directory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ladle.common.rows.RandomRows;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.rows.ValuePrinter;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Warning;
import dev.ladle.common.storage.LocalLocation;
import dev.ladle.common.storage.Location;
import dev.ladle.formats.dataset.Counts;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.ForeignText;
import dev.ladle.formats.dataset.PartAssembler;
import dev.ladle.formats.dataset.PartSpec;
import dev.ladle.formats.dataset.PartWriter;
import dev.ladle.formats.registry.Formats;
import dev.ladle.tables.manifest.Manifest;
import dev.ladle.tables.manifest.Provenance;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StagingTest {
  private static final Schema SCHEMA = Schema.parse("version string");

  private final List<String> messages = new ArrayList<>();
  private final Reporter reporter =
      new Reporter() {
        @Override
        public void notice(String message) {
          messages.add(message);
        }

        @Override
        public void warning(Warning code, String message) {
          messages.add(message);
        }

        @Override
        public Progress progress(String phase, long expectedRows) {
          return rows -> {};
        }
      };

  private Location table;
  private Location target;
  private Location backup;

  @BeforeEach
  void publishTheOldVersion(@TempDir Path directory) throws IOException {
    table = new LocalLocation(directory.resolve("orders"));
    target = table.child("dt=1");
    backup = table.child(".dt=1.ladle-old");
    publish(target, "old");
  }

  @Test
  void aReplacementAppearsWholeAndLeavesNothingElse() throws IOException {
    try (Staging staging = Staging.begin(target, reporter)) {
      assertThatThrownBy(() -> staging.checkFree(false)).hasMessageContaining("already exists");
      staging.scratch("sort").child("run").writeText("working");
      Manifest manifest = stage(staging, "new");
      assertThat(version()).isEqualTo("old");
      staging.commit(manifest);
      assertThat(ManifestJson.read(target)).contains(manifest);
    }
    assertOnlyTheTargetRemains("new");
    assertThat(names(target)).containsExactly("_SUCCESS", "_ladle.json", "part-00000.parquet");
    assertThat(messages).isEmpty();
  }

  @Test
  void aSecondHolderIsRefusedAndDisturbsNothing() throws IOException {
    Staging earlier = Staging.begin(target, reporter);
    earlier.close();
    try (Staging first = Staging.begin(target, reporter)) {
      Manifest manifest = stage(first, "new");
      earlier.close();
      assertThatThrownBy(() -> Staging.begin(target, reporter))
          .hasMessageContainingAll("Another run holds", "process " + ProcessHandle.current().pid());
      first.commit(manifest);
    }
    assertOnlyTheTargetRemains("new");
  }

  @ParameterizedTest
  @CsvSource({"0, old", "1, old", "2, new", "3, new"})
  void aCrashAfterAnyStepIsRecovered(int steps, String survivor) throws IOException {
    Location staged = table.child(".dt=1.ladle-new-abc");
    publish(table.child("other"), "new");
    table.child("other").renameTo(staged);
    table.child(".dt=1.ladle-lock").writeText("a dead process");
    if (steps >= 1) {
      target.renameTo(backup);
    }
    if (steps >= 2) {
      staged.renameTo(target);
    }
    if (steps >= 3) {
      backup.child(Manifest.FILE_NAME).delete();
    }

    Staging.recoverAll(table, null, reporter);

    assertOnlyTheTargetRemains(survivor);
    assertThat(messages).hasSize(steps == 1 ? 1 : 0);
  }

  @Test
  void aDirectoryMadeInTheGapDoesNotCostTheBackup() throws IOException {
    target.renameTo(backup);
    target.makeDirectories();
    target.child("stray").writeText("not ours");
    assertThatThrownBy(() -> Staging.recoverAll(table, null, reporter))
        .hasMessageContaining(backup.toString());

    target.child("stray").delete();
    Staging.recoverAll(table, null, reporter);
    assertOnlyTheTargetRemains("old");
  }

  @Test
  void aFailedRunLeavesTheTargetAsItWas() throws IOException {
    try (Staging staging = Staging.begin(target, reporter)) {
      Manifest manifest = stage(staging, "new");
      staging.directory().child("part-stray").writeText("x");
      assertThatThrownBy(() -> staging.commit(manifest))
          .hasMessageContaining("part-stray is not listed");
      staging.directory().child("part-00000.parquet").writeText("x");
      assertThatThrownBy(() -> staging.commit(manifest)).hasMessageContaining("has 1 byte, not");
      Thread.currentThread().interrupt();
      assertThatThrownBy(() -> staging.commit(manifest)).isInstanceOf(InterruptedIOException.class);
    }
    assertThat(Thread.interrupted()).isTrue();
    assertOnlyTheTargetRemains("old");

    Staging.begin(table.child("new").child("dt=1"), reporter).close();
    assertOnlyTheTargetRemains("old");
  }

  @Test
  void aRunThatLostItsLockPublishesNothing() throws IOException {
    try (Staging staging = Staging.begin(target, reporter)) {
      Manifest manifest = stage(staging, "new");
      table.child(".dt=1.ladle-lock").delete();
      assertThatThrownBy(() -> staging.commit(manifest)).hasMessageContaining("was deleted");
    }
    assertOnlyTheTargetRemains("old");
  }

  private void publish(Location location, String version) throws IOException {
    try (Staging staging = Staging.begin(location, reporter)) {
      staging.commit(stage(staging, version));
    }
  }

  private static Manifest stage(Staging staging, String version) throws IOException {
    PartSpec spec = new PartSpec(staging.directory(), Formats.PARQUET, SCHEMA, List.of());
    try (PartWriter out = new PartWriter(spec, "task")) {
      out.writeGroup(RandomRows.parse(SCHEMA, version));
      return Manifest.of(
          PartAssembler.pack(spec, List.of(out.finish()), "part-", 1),
          Counts.NONE,
          Provenance.of("merge", Instant.EPOCH, Clock.systemUTC(), List.of()));
    }
  }

  private String version() throws IOException {
    Dataset data = Datasets.open(target, "--onto", ForeignText.UNDESCRIBED);
    return ValuePrinter.show(RandomRows.drain(data.read(data.files().get(0)), SCHEMA).column(0), 0);
  }

  private void assertOnlyTheTargetRemains(String version) throws IOException {
    assertThat(names(table)).containsExactly("dt=1");
    assertThat(version()).isEqualTo(version);
  }

  private static List<String> names(Location directory) throws IOException {
    return directory.list().stream().map(Location.Entry::name).toList();
  }
}
