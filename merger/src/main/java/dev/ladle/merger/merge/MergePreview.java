package dev.ladle.merger.merge;

import dev.ladle.common.rows.Schema;
import dev.ladle.formats.FileFormat;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.MergeBase;
import java.util.List;
import org.jspecify.annotations.Nullable;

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
    MergePlan plan = MergePlan.of(base, List.of(input), spec, old.format(), spec.now());
    RowResolver unused = new RowResolver(plan);
    return new MergeBase(Dataset.empty(old.directory(), old.format(), plan.schema()), plan.rules());
  }

  /** Returns the columns that the merge's result will have. */
  public static Schema columns(
      @Nullable MergeBase base, List<MergeInput> inputs, MergeSpec spec, FileFormat format) {
    return MergePlan.of(base, inputs, spec, format, spec.now()).schema();
  }
}
