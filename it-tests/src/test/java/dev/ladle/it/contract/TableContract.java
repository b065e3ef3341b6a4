package dev.ladle.it.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.storage.Lock;
import dev.ladle.formats.registry.Formats;
import dev.ladle.tables.PendingWrite;
import dev.ladle.tables.PeriodLayout;
import dev.ladle.tables.PeriodPartition;
import dev.ladle.tables.Table;
import dev.ladle.tables.manifest.Manifest;
import java.io.IOException;
import java.time.LocalDate;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What every {@link Table} must do. */
abstract class TableContract {
  private static final Schema SCHEMA = Schema.parse("id int");
  private static final LocalDate DAY = LocalDate.parse("2024-03-01");

  private Table table;

  abstract Table newTable() throws IOException;

  @BeforeEach
  void create() throws IOException {
    table = newTable();
  }

  private PeriodPartition day(int offset) {
    return table.place(PeriodLayout.DEFAULT, SyncPeriod.of(DAY.plusDays(offset)));
  }

  private static Manifest rows(PendingWrite write, String... ids) throws IOException {
    return Batches.manifest(
        Batches.write(write.directory(), Formats.DEFAULT, Batches.of(SCHEMA, List.of(ids))));
  }

  private void commit(int offset, String... ids) throws IOException {
    try (Lock lock = table.lock(Reporter.NONE);
        PendingWrite write = table.begin(day(offset), Reporter.NONE)) {
      lock.checkHeld();
      write.commit(rows(write, ids));
    }
  }

  private List<String> read(int offset) throws IOException {
    return Batches.show(table.read(day(offset)).orElseThrow().data());
  }

  @Test
  void aNewTableHasNoDays() throws IOException {
    assertThat(table.periods()).isEmpty();
    assertThat(table.state().latest()).isNull();
    assertThat(table.read(day(0))).isEmpty();
  }

  @Test
  void theLatestDayIsTheGreatestWhateverTheOrderOfCommits() throws IOException {
    commit(2, "1", "2");
    commit(0, "1");
    assertThat(table.state().readFinished().values()).containsExactly(day(0), day(2));
    assertThat(table.state().latest()).isEqualTo(day(2));
    assertThat(read(0)).containsExactly("1");
    assertThat(read(2)).containsExactly("1", "2");
  }

  @Test
  void aWriteIsInvisibleUntilItsCommitAndThenReplacesTheDay() throws IOException {
    commit(0, "1");
    try (Lock lock = table.lock(Reporter.NONE);
        PendingWrite write = table.begin(day(0), Reporter.NONE)) {
      Manifest manifest = rows(write, "2");
      assertThat(Batches.show(write.previous().orElseThrow().data())).containsExactly("1");
      assertThat(read(0)).containsExactly("1");
      lock.checkHeld();
      write.commit(manifest);
    }
    assertThat(read(0)).containsExactly("2");
  }

  @Test
  void aWriteThatIsNotCommittedLeavesNothing() throws IOException {
    commit(0, "1");
    try (Lock lock = table.lock(Reporter.NONE);
        PendingWrite write = table.begin(day(1), Reporter.NONE)) {
      lock.checkHeld();
      rows(write, "2");
    }
    assertThat(table.periods().values()).containsExactly(day(0));
  }

  @Test
  void aManifestThatDisagreesWithTheFilesIsNotCommitted() throws IOException {
    commit(0, "1");
    try (Lock lock = table.lock(Reporter.NONE);
        PendingWrite write = table.begin(day(0), Reporter.NONE)) {
      lock.checkHeld();
      Manifest manifest = rows(write, "2");
      write.directory().child(manifest.files().get(0).name()).delete();
      assertThatThrownBy(() -> write.commit(manifest)).isInstanceOf(LadleException.class);
    }
    assertThat(read(0)).containsExactly("1");
  }

  @Test
  void onlyOneRunHoldsTheLock() throws IOException {
    try (Lock lock = table.lock(Reporter.NONE)) {
      assertThatThrownBy(() -> table.lock(Reporter.NONE)).hasMessageContaining("Another run holds");
      lock.checkHeld();
    }
    table.lock(Reporter.NONE).close();
  }

  @Test
  void expiringADayLeavesTheOthers() throws IOException {
    commit(0, "1");
    commit(1, "2");
    try (Lock lock = table.lock(Reporter.NONE)) {
      table.expire(day(0), lock, Reporter.NONE);
    }
    assertThat(table.periods().values()).containsExactly(day(1));
    assertThat(read(1)).containsExactly("2");
  }
}
