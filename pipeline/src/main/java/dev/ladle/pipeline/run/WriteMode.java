package dev.ladle.pipeline.run;

import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.MergeResult;
import dev.ladle.pipeline.feed.ChangeFeed;
import dev.ladle.pipeline.feed.PeriodPlan;
import dev.ladle.tables.Transaction;
import dev.ladle.tables.manifest.Provenance;
import java.io.IOException;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** How one period's change set becomes its partition's files. It commits nothing. */
sealed interface WriteMode permits LoggedAppending, Loading, Merging, Appending, Replacing {
  /** {@code before} are the rows that the partition follows or replaces, if any. */
  record Written(
      ChangeFeed.Changes changes,
      MergeResult result,
      @Nullable Dataset before,
      Provenance provenance) {}

  Written write(PeriodPlan period, Transaction.Side out, Instant startedAt) throws IOException;

  /** Is called once the gates, which read the change set's files, are passed. */
  default void passed(Written written) throws IOException {}
}
