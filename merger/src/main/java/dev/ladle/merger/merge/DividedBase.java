package dev.ladle.merger.merge;

import dev.ladle.common.run.Engine;
import dev.ladle.common.run.RunContext;
import dev.ladle.common.storage.Location;
import dev.ladle.formats.dataset.DataFile;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.merger.sort.SortedInput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * The old side of a merge, divided into the files that stay and the rows that must be written
 * again.
 *
 * @param kept shared files, with the rows that change deleted
 * @param unchangedKeys the keys of the kept rows that an input has, which the merge must not take
 *     for new
 */
record DividedBase(List<DataFile> kept, Dataset rewritten, Dataset unchangedKeys) {
  /** Returns the old side in the result's columns, if the result could keep files of it. */
  static Optional<Dataset> divisible(Dataset old, MergePlan plan) {
    // A column that the merge itself adds may need a value in every row.
    boolean suits =
        old.hasSharedFiles()
            && old.format().equals(plan.format())
            && old.isSortedBy(plan.fileKey())
            && !plan.adoptsHistory()
            && plan.rules().addedColumns().stream()
                .allMatch(name -> old.schema().indexOf(name) >= 0);
    return !suits
        ? Optional.empty()
        : old.schema().equals(plan.schema())
            ? Optional.of(old)
            : old.evolved(plan.schema(), name -> name);
  }

  static DividedBase of(
      Dataset old, MergePlan plan, List<SortedInput> inputs, Location scratch, RunContext context)
      throws IOException {
    List<DataFile> shared = old.files().stream().filter(file -> file.shared() != null).toList();
    List<ChangedRowsTask.Result> found =
        context.run(
            "Finding changed rows",
            old.only(shared).rows(),
            shared.stream()
                .<Engine.Task<ChangedRowsTask.Result>>map(
                    file ->
                        file.isUnsorted()
                            ? new UnsortedRowsTask(plan, old.only(List.of(file)), inputs, scratch)
                            : new ChangedRowsTask(plan, old.only(List.of(file)), inputs, scratch))
                .toList(),
            context.threads());
    // A run that changes nothing writes nothing.
    boolean quiet =
        inputs.stream().allMatch(input -> input.rows() == 0)
            && found.stream().allMatch(result -> result.changed() == null);
    Predicate<DataFile> compacted =
        quiet
            ? file -> false
            : Compaction.among(found.stream().map(ChangedRowsTask.Result::rest).toList());
    List<DataFile> kept = new ArrayList<>();
    List<DataFile> rewritten =
        new ArrayList<>(
            old.only(old.files().stream().filter(file -> file.shared() == null).toList())
                .moveTo(scratch)
                .files());
    List<DataFile> keys = new ArrayList<>();
    for (ChangedRowsTask.Result result : found) {
      boolean stays = !compacted.test(result.rest());
      if (result.changed() != null) {
        rewritten.add(result.changed());
      }
      if (result.rest().rows() > 0) {
        (stays ? kept : rewritten).add(result.rest());
      }
      if (stays && result.unchangedKeys() != null) {
        keys.add(result.unchangedKeys());
      }
    }
    // Each file ascends by itself, which counts as an order only if there is one, or if some are
    // shared.
    boolean sorted =
        rewritten.stream().anyMatch(file -> file.shared() != null)
            || (rewritten.size() == 1
                && found.stream().noneMatch(result -> result.rest().isUnsorted()));
    DividedBase divided =
        new DividedBase(
            kept,
            new Dataset(
                scratch,
                plan.format(),
                plan.schema(),
                rewritten,
                sorted ? plan.fileKey() : List.of(),
                false),
            Dataset.empty(scratch, plan.format(), ChangedRowsTask.keysSpec(plan, scratch).schema())
                .only(keys));
    long rows = old.only(kept).rows() + divided.rewritten.rows();
    if (rows != old.rows()) {
      throw new IllegalStateException(
          "the old side has " + old.rows() + " rows, and was divided into " + rows);
    }
    return divided;
  }
}
