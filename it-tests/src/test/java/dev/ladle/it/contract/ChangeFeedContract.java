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
import dev.ladle.formats.registry.Formats;
import dev.ladle.pipeline.feed.ChangeFeed;
import dev.ladle.pipeline.feed.ChangeSet;
import dev.ladle.pipeline.feed.PeriodPlan;
import dev.ladle.pipeline.feed.Timing;
import dev.ladle.pipeline.source.ColumnRequest;
import dev.ladle.pipeline.source.SourceRequest;
import dev.ladle.pipeline.source.SourceServer;
import dev.ladle.pipeline.source.SourceTable;
import dev.ladle.tables.PendingWrite;
import dev.ladle.tables.PeriodLayout;
import dev.ladle.tables.Table;
import dev.ladle.tables.directory.DirectoryTable;
import dev.ladle.tables.manifest.SyncMode;
import dev.ladle.testkit.TestDatabase;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What every {@link ChangeFeed} must do. The days that it reads are yesterday and today. */
abstract class ChangeFeedContract {
  static final RunContext CONTEXT = RunContext.of(Engine.THREADS, Reporter.NONE);

  @TempDir Path directory;
  final LocalDate today = LocalDate.now(ZoneOffset.UTC);
  TestDatabase db;
  private SourceDatabase database;
  Table snapshots;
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

  ChangeFeed open() throws IOException {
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
                CONTEXT,
                null));
  }

  ChangeFeed.Output output(PendingWrite write) {
    return new ChangeFeed.Output(new FileLayout(Formats.DEFAULT, table.schema()), write);
  }

  PendingWrite begin(Table target, LocalDate day) throws IOException {
    return target.begin(target.place(PeriodLayout.DEFAULT, SyncPeriod.of(day)), Reporter.NONE);
  }

  @Test
  void aFirstRunReadsEveryRowOnceAndCommitsNothing() throws IOException {
    ChangeFeed source = open();
    List<String> rows = new ArrayList<>();
    for (PeriodPlan period : source.plan(List.of(SyncPeriod.of(today)), null, false)) {
      try (PendingWrite write = begin(snapshots, period.when().day())) {
        assertThat(source.explain(period, output(write).layout())).isNotEmpty();
        assertThat(source.unfinishedLoad(output(write).layout())).isEmpty();
        ChangeSet all = source.read(period, output(write), null).forSnapshot();
        rows.addAll(Batches.show(all.data()));
        assertThat(all.position().completeUntil()).isBeforeOrEqualTo(Instant.now());
      }
    }
    assertThat(rows).containsExactly("1|a", "2|b", "3|c");
    assertThat(snapshots.periods()).isEmpty();
  }
}
