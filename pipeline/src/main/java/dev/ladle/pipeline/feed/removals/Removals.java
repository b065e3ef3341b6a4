package dev.ladle.pipeline.feed.removals;

import dev.ladle.common.model.WhenMissing;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.MergeBase;
import dev.ladle.merger.merge.MergeInput;
import dev.ladle.pipeline.feed.ChangeFeed;
import dev.ladle.pipeline.feed.PeriodPlan;
import dev.ladle.pipeline.source.SourceTable;
import dev.ladle.pipeline.verify.Verifier;
import java.io.IOException;
import java.time.OffsetDateTime;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds the stored keys that must go although the source has not deleted them. */
public final class Removals {
  private Removals() {}

  /** Returns the keys that the source now spells differently, which would become two rows. */
  public static Dataset respelled(
      ChangeFeed.Request request,
      MergeBase previous,
      Dataset rows,
      @Nullable OffsetDateTime since,
      ChangeFeed.Output snapshot)
      throws IOException {
    return request.table().hasCollatedKey()
        ? verifier(request, request.table(), snapshot)
            .respelledKeys(previous, rows, since, snapshot.write().scratch("respelled"))
        : rows.only(List.of());
  }

  /** Adds the keys of the shards that are gone to {@code gone}, and returns how many they are. */
  public static long ofDroppedShards(
      ChangeFeed.Request request,
      MergeBase previous,
      PeriodPlan period,
      ChangeFeed.Output snapshot,
      List<MergeInput> gone)
      throws IOException {
    if (request.deletes() == WhenMissing.KEEP || period.shards().dropped().isEmpty()) {
      return 0;
    }
    Dataset keys =
        verifier(request, request.table(), snapshot)
            .keysOfAbsentShards(previous, snapshot.write().scratch("dropped"));
    gone.add(new MergeInput(keys, MergeInput.Role.ofKeys(request.deletes())));
    return keys.rows();
  }

  /** Returns what compares a snapshot's keys with those of some of the table's shards. */
  public static Verifier verifier(
      ChangeFeed.Request request, SourceTable shards, ChangeFeed.Output snapshot) {
    return new Verifier(shards.inLayout(snapshot.layout()), request.reading(), request.context());
  }
}
