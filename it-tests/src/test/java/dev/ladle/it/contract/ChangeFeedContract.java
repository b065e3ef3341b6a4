package dev.ladle.it.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.model.WhenMissing;
import dev.ladle.common.run.Engine;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.RunContext;
import dev.ladle.common.storage.LocalLocation;
import dev.ladle.extractor.registry.Sources;
import dev.ladle.extractor.schema.ValueStyle;
import dev.ladle.extractor.source.ReadOptions;
import dev.ladle.extractor.source.SourceDatabase;
import dev.ladle.formats.dataset.FileLayout;
import dev.ladle.formats.dataset.ForeignText;
import dev.ladle.formats.dataset.MergeBase;
import dev.ladle.formats.registry.Formats;
import dev.ladle.merger.merge.MergeSpec;
import dev.ladle.pipeline.feed.ChangeFeed;
import dev.ladle.pipeline.feed.ChangeSet;
import dev.ladle.pipeline.feed.PeriodPlan;
import dev.ladle.pipeline.feed.Timing;
import dev.ladle.pipeline.source.ColumnRequest;
import dev.ladle.pipeline.source.LatestSnapshot;
import dev.ladle.pipeline.source.SourceRequest;
import dev.ladle.pipeline.source.SourceServer;
import dev.ladle.pipeline.source.SourceTable;
import dev.ladle.tables.PendingWrite;
import dev.ladle.tables.PeriodLayout;
import dev.ladle.tables.Table;
import dev.ladle.tables.directory.DirectoryTable;
import dev.ladle.tables.manifest.SyncMode;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.TestDatabase;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What every {@link ChangeFeed} must do. The days that it reads are yesterday and today. */
abstract class ChangeFeedContract {
  private static final RunContext CONTEXT = RunContext.of(Engine.THREADS, Reporter.NONE);
  private static final MergeSpec BY_ID = MergeSpec.upsert(List.of("id"));

  @TempDir Path directory;
  private final LocalDate today = LocalDate.now(ZoneOffset.UTC);
  private TestDatabase db;
  private SourceDatabase database;
  private Table snapshots;
  private SourceTable table;

  abstract ChangeFeed.Factory factory();

  @BeforeEach
  void create() throws Exception {
    db =
        TestDatabase.create()
            .execute(
                "CREATE TABLE t (id INT PRIMARY KEY, name VARCHAR(20), u DATETIME DEFAULT NOW() ON"
                    + " UPDATE NOW(), KEY (u)); INSERT INTO t VALUES (1, 'a', '2024-01-01'), (2,"
                    + " 'b', '2024-01-01'), (3, 'c', '2024-01-01')");
    database = Sources.connect(Sources.login(db.url(), "root", null, Map.of()), 3, Reporter.NONE);
    snapshots = new DirectoryTable(new LocalLocation(directory.resolve("snapshots")));
    table =
        SourceTable.open(
                List.of(database),
                new SourceRequest(
                    "t",
                    null,
                    null,
                    null,
                    ColumnRequest.of(List.of("id", "name")),
                    List.of(),
                    List.of("u"),
                    null,
                    SyncMode.MERGE),
                SourceTable.style(
                    Formats.DEFAULT, ValueStyle.Timestamps.INT64, database.metadata().zone()))
            .withVersions();
  }

  @AfterEach
  void disconnect() {
    database.close();
  }

  private ChangeFeed open() throws IOException {
    return factory()
        .open(
            new ChangeFeed.Request(
                table,
                ColumnRequest.of(List.of()),
                List.of(new SourceServer(database, Clock.systemUTC(), Reporter.NONE)),
                new Timing(null, null, null, null, Duration.ZERO, false, false),
                new ReadOptions(2, List.of(), false, 0),
                WhenMissing.DELETE,
                snapshots.state(),
                CONTEXT));
  }

  private ChangeFeed.Output output(PendingWrite write) {
    return new ChangeFeed.Output(new FileLayout(Formats.DEFAULT, table.schema()), write);
  }

  private PendingWrite begin(Table target, LocalDate day) throws IOException {
    return target.begin(target.place(PeriodLayout.DEFAULT, SyncPeriod.of(day)), Reporter.NONE);
  }

  /** Runs the whole first load, so that the manifest holds whatever the source records there. */
  private LatestSnapshot load() throws IOException {
    Ladle.run(
            "sync",
            db.login(),
            "--table",
            "t",
            "--columns",
            "id,name",
            loadOptions(),
            "--snapshot-dir",
            snapshots.location(),
            "--increment-dir",
            directory.resolve("increments"))
        .succeeded();
    return LatestSnapshot.of(snapshots.state());
  }

  /** Returns the options with which {@code sync} uses this source of changes. */
  abstract List<String> loadOptions();

  @Test
  void aFirstDayReadsEveryRowAndCommitsNothing() throws IOException {
    ChangeFeed source = open();
    PeriodPlan period = source.plan(List.of(SyncPeriod.of(today)), null, false).get(0);
    assertThat(period.wholeTable()).isTrue();
    try (PendingWrite write = begin(snapshots, today)) {
      assertThat(source.explain(period, output(write).layout())).isNotEmpty();
      assertThat(source.unfinishedLoad(output(write).layout())).isEmpty();
      ChangeSet all = source.read(period, output(write), null).forSnapshot();
      assertThat(Batches.show(all.data())).containsExactly("1|a", "2|b", "3|c");
      assertThat(all.position().completeUntil()).isBeforeOrEqualTo(Instant.now());
    }
    assertThat(snapshots.periods()).isEmpty();
  }

  @Test
  void theChangesTurnThePreviousSnapshotIntoTheTable() throws Exception {
    LatestSnapshot previous = load();
    db.execute(
        "UPDATE t SET name = 'B' WHERE id = 2; DELETE FROM t WHERE id = 3; INSERT INTO t (id, name)"
            + " VALUES (4, 'd')");
    ChangeFeed source = open();
    PeriodPlan period = source.plan(List.of(SyncPeriod.of(today)), previous, false).get(0);
    MergeBase base = previous.open(ForeignText.UNDESCRIBED);
    try (PendingWrite snapshot = begin(snapshots, today);
        PendingWrite increment =
            begin(new DirectoryTable(snapshots.location().parent().child("increments")), today)) {
      ChangeFeed.Changes changes =
          source.read(period, output(snapshot), new ChangeFeed.Onto(base, output(increment)));
      assertThat(Batches.show(changes.forIncrement())).containsExactly("2|B", "4|d");
      assertThat(
              Batches.show(
                  changes.forSnapshot().mergeOnto(base, BY_ID, snapshot, "part-", CONTEXT).data()))
          .containsExactly("1|a", "2|B", "4|d");
    }
  }

  @Test
  void aReloadReadsEveryRowAgain() throws IOException {
    LatestSnapshot previous = load();
    ChangeFeed source = open();
    PeriodPlan period = source.plan(List.of(SyncPeriod.of(today)), previous, true).get(0);
    try (PendingWrite snapshot = begin(snapshots, today);
        PendingWrite increment =
            begin(new DirectoryTable(snapshots.location().parent().child("increments")), today)) {
      ChangeFeed.Changes changes =
          source.read(
              period,
              output(snapshot),
              new ChangeFeed.Onto(previous.open(ForeignText.UNDESCRIBED), output(increment)));
      assertThat(changes.period().wholeTable()).isTrue();
      assertThat(Batches.show(changes.forSnapshot().data())).containsExactly("1|a", "2|b", "3|c");
    }
  }
}
