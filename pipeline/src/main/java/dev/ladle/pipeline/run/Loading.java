package dev.ladle.pipeline.run;

import dev.ladle.formats.dataset.FileLayout;
import dev.ladle.formats.dataset.MergeBase;
import dev.ladle.formats.dataset.MergeResult;
import dev.ladle.formats.dataset.PartNames;
import dev.ladle.pipeline.feed.ChangeFeed;
import dev.ladle.pipeline.feed.ChangeSet;
import dev.ladle.pipeline.feed.PeriodPlan;
import dev.ladle.pipeline.plan.DailyRules;
import dev.ladle.tables.Transaction;
import java.io.IOException;
import java.time.Instant;
import java.util.List;

/** Makes a first snapshot, or starts one afresh. */
record Loading(Night night) implements WriteMode {
  @Override
  public Written write(PeriodPlan period, Transaction.Side out, Instant startedAt)
      throws IOException {
    FileLayout layout = night.shape().snapshot();
    ChangeFeed.Changes changes =
        night.feed().read(period, new ChangeFeed.Output(layout, out.files()), null);
    ChangeSet rows = changes.forSnapshot();
    MergeBase none = night.plan().base();
    List<String> key = night.table().key();
    DailyRules policy = night.request().policy();
    boolean needsNoMerge =
        none.rules().deleteWhen() == null
            && none.rules().addedColumns().isEmpty()
            && rows.data().isSortedBy(key)
            && rows.data().schema().equals(layout.schema());
    MergeResult result =
        needsNoMerge
            ? rows.asRead(none.rules())
            : rows.mergeOnto(
                none,
                policy.spec(key, period.when().day(), true, startedAt),
                out.files(),
                PartNames.unique(),
                night.context());
    return new Written(
        changes,
        result.under(policy.deletes()),
        null,
        night.provenance(
            changes, night.afterWholeRead(changes, startedAt), null, startedAt, List.of()));
  }
}
