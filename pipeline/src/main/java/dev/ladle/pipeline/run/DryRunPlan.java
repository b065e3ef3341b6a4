package dev.ladle.pipeline.run;

import dev.ladle.common.rows.Schema;
import dev.ladle.common.storage.Location;
import dev.ladle.extractor.schema.Zone;
import dev.ladle.pipeline.feed.PeriodPlan;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a run would do for one day.
 *
 * @param increment null for a first load
 * @param statements one for each split
 */
public record DryRunPlan(
    PeriodPlan period,
    Zone zone,
    @Nullable Location increment,
    Location snapshot,
    Schema columns,
    long estimatedRows,
    List<String> statements) {}
