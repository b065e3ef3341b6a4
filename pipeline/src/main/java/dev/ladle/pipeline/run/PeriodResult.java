package dev.ladle.pipeline.run;

import dev.ladle.pipeline.feed.PeriodPlan;
import dev.ladle.tables.Partition;
import org.jspecify.annotations.Nullable;

/**
 * A day that a run has published.
 *
 * @param increment null after a first load
 */
public record PeriodResult(PeriodPlan period, @Nullable Partition increment, Partition snapshot) {}
