package dev.ladle.pipeline.sync;

import dev.ladle.pipeline.changes.PeriodPlan;
import dev.ladle.tables.Partition;
import org.jspecify.annotations.Nullable;

/**
 * A day that a run has published.
 *
 * @param increment null after a first load
 */
public record PeriodResult(PeriodPlan period, @Nullable Partition increment, Partition snapshot) {}
