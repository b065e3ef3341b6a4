package dev.ladle.it.lake;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Tasks;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Storage;
import dev.ladle.formats.registry.Formats;
import dev.ladle.it.contract.Batches;
import dev.ladle.tables.PendingWrite;
import dev.ladle.tables.PeriodLayout;
import dev.ladle.tables.Table;
import dev.ladle.tables.iceberg.IcebergCatalog;
import dev.ladle.tables.iceberg.IcebergTable;
import dev.ladle.tables.iceberg.RestCatalog;
import dev.ladle.tables.iceberg.ServedCatalog;
import dev.ladle.testkit.Disk;
import dev.ladle.testkit.PyIceberg;
import dev.ladle.testkit.Servers;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.io.FileIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Commits to a real catalog whose answers are spoiled. */
class IcebergCommitsIT {
  private static final Schema SCHEMA = Schema.parse("id int");
  private final Location directory;
  private final IcebergCatalog real;

  private interface Spoiler {
    void commit(Runnable commit) throws IOException;
  }

  IcebergCommitsIT() throws IOException {
    directory = Disk.S3.newDirectory(Path.of("/"));
    real =
        new RestCatalog(
            Servers.s3().catalog(),
            new ServedCatalog.Request(
                Map.of(),
                List.of("commits", "t" + directory.name().replace("-", "")),
                false,
                "",
                new Storage(Map.of())));
    commit(0, Runnable::run);
  }

  private void commit(int day, Spoiler spoiler) throws IOException {
    Table table =
        new IcebergTable(
            directory,
            new IcebergCatalog() {
              @Override
              public Optional<TableMetadata> load(FileIO files) throws IOException {
                return real.load(files);
              }

              @Override
              public Optional<TableMetadata> create(TableMetadata empty, FileIO files)
                  throws IOException {
                return real.create(empty, files);
              }

              @Override
              public void commit(TableMetadata base, TableMetadata next, FileIO files)
                  throws IOException {
                spoiler.commit(
                    () ->
                        assertThatCode(() -> real.commit(base, next, files))
                            .doesNotThrowAnyException());
              }
            });
    try (var lock = table.lock(Reporter.NONE);
        PendingWrite write =
            table.begin(
                table.place(PeriodLayout.DEFAULT, SyncPeriod.parse(Lake.day(day))),
                Reporter.NONE)) {
      lock.checkHeld();
      write.commit(
          Batches.manifest(
              Batches.write(
                  write.directory(),
                  Formats.DEFAULT,
                  Batches.of(SCHEMA, List.of(Integer.toString(day))))));
    }
  }

  private List<String> days() throws IOException {
    return Disk.names(directory.child("data")).stream().map(name -> name.substring(6, 16)).toList();
  }

  @Test
  void aLostRaceIsRetried() throws Exception {
    AtomicInteger attempts = new AtomicInteger();
    commit(
        1,
        commit -> {
          if (attempts.incrementAndGet() < 3) {
            throw new CommitFailedException("lost");
          }
          commit.run();
        });
    assertThat(PyIceberg.rows(directory, Lake.day(1), "FROM t")).containsExactly("1");
  }

  @Test
  void theFilesOfARefusedCommitStayUntilALaterOneShowsThatItCannotLand() throws IOException {
    assertThatThrownBy(
            () ->
                commit(
                    1,
                    commit -> {
                      throw new CommitFailedException("lost");
                    }))
        .hasMessageContaining("5 times in a row");
    assertThat(days()).containsExactly(Lake.day(0), Lake.day(1));
    commit(2, Runnable::run);
    assertThat(days()).containsExactly(Lake.day(0), Lake.day(2));
  }

  @Test
  void aRefusedTryThatLandsAfterTheLastOneKeepsItsFiles() throws Exception {
    List<Runnable> delayed = new ArrayList<>();
    assertThatThrownBy(
            () ->
                commit(
                    1,
                    commit -> {
                      delayed.add(commit);
                      throw new CommitFailedException("conflict");
                    }))
        .hasMessageContaining("Run again");
    delayed.get(0).run();
    commit(2, Runnable::run);
    assertThat(PyIceberg.rows(directory, Lake.day(1), "FROM t")).containsExactly("1");
  }

  @Test
  void aCommitThatIsRefusedAsARepeatOfItselfCounts() throws Exception {
    commit(
        1,
        commit -> {
          commit.run();
          throw new CommitFailedException("repeated");
        });
    assertThat(PyIceberg.rows(directory, Lake.day(1), "FROM t")).containsExactly("1");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anUnknownOutcomeDeletesNothingUntilALaterCommitSettlesIt(boolean landed) throws Exception {
    assertThatThrownBy(
            () ->
                commit(
                    1,
                    commit -> {
                      if (landed) {
                        commit.run();
                      }
                      throw new IOException("no answer");
                    }))
        .hasMessageContaining("may or may not");
    assertThat(days()).containsExactly(Lake.day(0), Lake.day(1));
    commit(2, Runnable::run);
    assertThat(days().contains(Lake.day(1))).isEqualTo(landed);
    assertThat(PyIceberg.rows(directory, Lake.day(landed ? 1 : 0), "FROM t"))
        .containsExactly(landed ? "1" : "0");
    assertThat(Disk.names(directory)).containsExactly("data", "metadata");
  }

  @ParameterizedTest
  @EnumSource(Disk.class)
  void ofManyWhoCreateOneVersionExactlyOneWins(Disk disk, @TempDir Path temporary)
      throws IOException {
    Location file = disk.newDirectory(temporary).child("v1.metadata.json");
    file.parent().makeDirectories();
    List<Boolean> won =
        Tasks.run(
            IntStream.range(0, 16).boxed().toList(),
            16,
            writer -> file.createIfAbsent(("writer " + writer).getBytes(UTF_8)));
    assertThat(won).containsOnlyOnce(true);
    assertThat(file.readText()).isEqualTo("writer " + won.indexOf(true));
  }
}
