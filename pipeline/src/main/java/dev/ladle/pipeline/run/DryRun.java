package dev.ladle.pipeline.run;

import dev.ladle.common.model.WhenMissing;
import dev.ladle.common.storage.Location;
import dev.ladle.extractor.schema.Zone;
import dev.ladle.extractor.source.ReadPlan;
import dev.ladle.pipeline.feed.PeriodPlan;
import dev.ladle.pipeline.plan.Plan;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a run would do.
 *
 * @param removed the partitions that retention would then remove
 */
public record DryRun(
    Plan plan, WhenMissing deletes, Zone zone, List<Period> periods, List<Location> removed) {
  /**
   * One period's part.
   *
   * @param increment null unless it is merged
   * @param statements one for each split
   */
  public record Period(
      PeriodPlan bounds,
      @Nullable Location increment,
      Location snapshot,
      long estimatedRows,
      List<String> statements) {}

  static DryRun of(Night night, Expiration expiration) throws IOException {
    List<Period> periods = new ArrayList<>();
    for (PeriodPlan period : night.periods()) {
      List<ReadPlan> reads = night.feed().explain(period, night.shape().snapshot());
      periods.add(
          new Period(
              period,
              night.plan().step() instanceof Plan.Step.Merge
                  ? night.incrementOf(period).location()
                  : null,
              night.snapshotOf(period).location(),
              reads.stream().mapToLong(ReadPlan::rows).sum(),
              reads.stream().flatMap(read -> read.statements().stream()).toList()));
    }
    return new DryRun(
        night.plan(),
        night.request().policy().deletes(),
        night.table().zone(),
        periods,
        expiration.find(night).stream().map(expired -> expired.place().location()).toList());
  }
}
