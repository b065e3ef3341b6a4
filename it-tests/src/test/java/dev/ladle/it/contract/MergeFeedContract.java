package dev.ladle.it.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.common.model.SyncPeriod;
import dev.ladle.formats.dataset.ForeignText;
import dev.ladle.formats.dataset.MergeBase;
import dev.ladle.merger.merge.MergeSpec;
import dev.ladle.pipeline.feed.ChangeFeed;
import dev.ladle.pipeline.feed.PeriodPlan;
import dev.ladle.pipeline.source.LatestSnapshot;
import dev.ladle.tables.PendingWrite;
import dev.ladle.tables.directory.DirectoryTable;
import dev.ladle.testkit.Ladle;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What a feed must also do whose changes are merged onto a snapshot. */
abstract class MergeFeedContract extends ChangeFeedContract {
  private static final MergeSpec BY_ID = MergeSpec.upsert(List.of("id"));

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
          source.read(
              period, output(snapshot), new ChangeFeed.Onto(base, output(increment), List.of()));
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
              new ChangeFeed.Onto(
                  previous.open(ForeignText.UNDESCRIBED), output(increment), List.of()));
      assertThat(changes.period().wholeTable()).isTrue();
      assertThat(Batches.show(changes.forSnapshot().data())).containsExactly("1|a", "2|b", "3|c");
    }
  }
}
