package dev.ladle.pipeline.changes;

import dev.ladle.common.dataset.Dataset;
import dev.ladle.common.manifest.WhenMissing;
import dev.ladle.merger.merge.MergeBase;
import dev.ladle.merger.merge.MergeInput;
import dev.ladle.pipeline.verify.Verifier;
import java.io.IOException;
import java.util.List;

/** Finds the rows of the shards that are gone, which no source of changes reports. */
public final class DroppedShards {
  private DroppedShards() {}

  /** Adds their keys to {@code gone}, and returns how many they are. */
  public static long remove(
      ChangeSource.Request request,
      MergeBase previous,
      PeriodPlan period,
      ChangeSource.Output snapshot,
      List<MergeInput> gone)
      throws IOException {
    if (request.deletes() == WhenMissing.KEEP || period.shards().dropped().isEmpty()) {
      return 0;
    }
    Dataset keys =
        new Verifier(
                request.table().inLayout(snapshot.layout()), request.reading(), request.context())
            .keysOfAbsentShards(previous, snapshot.write().scratch("dropped"));
    gone.add(new MergeInput(keys, MergeInput.Role.ofKeys(request.deletes())));
    return keys.rows();
  }
}
