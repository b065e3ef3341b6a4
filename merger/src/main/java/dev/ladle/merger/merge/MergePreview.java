package dev.ladle.merger.merge;

import dev.ladle.common.dataset.Dataset;
import dev.ladle.common.rows.Schema;
import java.time.Instant;
import java.util.List;

/** What a merge will make of its inputs, found before any row is read. */
public final class MergePreview {
  private MergePreview() {}

  /**
   * Returns an empty result with the merge's columns. It fails as the merge would if the rules do
   * not suit them.
   */
  public static MergeBase of(MergeBase base, Schema tableRows, MergeSpec spec) {
    Dataset old = base.data();
    MergeInput input =
        new MergeInput(
            Dataset.empty(old.directory(), old.format(), tableRows), MergeInput.Role.TABLE_ROWS);
    MergePlan plan = MergePlan.of(base, List.of(input), spec, old.format(), Instant.now());
    RowResolver unused = new RowResolver(plan);
    return new MergeBase(Dataset.empty(old.directory(), old.format(), plan.schema()), plan.rules());
  }
}
