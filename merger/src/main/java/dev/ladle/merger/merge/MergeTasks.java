package dev.ladle.merger.merge;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.run.Engine;
import dev.ladle.common.storage.Location;
import dev.ladle.formats.dataset.DataFile;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.PartSpec;
import dev.ladle.merger.sort.KeyRange;
import dev.ladle.merger.sort.KeyRanges;
import dev.ladle.merger.sort.MergeSizing;
import dev.ladle.merger.sort.SortedInput;
import dev.ladle.merger.sort.SortedRun;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Divides a merge into tasks, in the order of their keys. */
record MergeTasks(MergePlan plan, PartSpec spec, List<SortedInput> inputs, MergeSizing sizing) {
  /** A smaller file is written again, so that it can grow. */
  private static final int KEPT_FILE_SHARE = 4;

  private record Untouched(Dataset data, Batch bounds) {}

  /**
   * {@code stored} is what {@code old} was sorted from, or null if its files are only working
   * files.
   */
  List<Engine.Task<MergeTask.Result>> of(SortedInput old, @Nullable Dataset stored)
      throws IOException {
    List<Untouched> kept = stored == null ? List.of() : untouched(old, stored);
    SortedInput rest =
        old.without(
            kept.stream()
                .map(file -> file.data.files().get(0).in(file.data.directory()))
                .collect(toSet()));
    List<Engine.Task<MergeTask.Result>> tasks = new ArrayList<>();
    Deque<Untouched> waiting = new ArrayDeque<>(kept);
    for (KeyRange range : KeyRanges.plan(rest, inputs, sizing)) {
      Batch from = range.from();
      while (!waiting.isEmpty()
          && (range.to() == null || waiting.element().bounds.compareRows(0, range.to(), 0) < 0)) {
        Untouched file = waiting.remove();
        add(rest, new KeyRange(from, file.bounds), tasks);
        tasks.add(
            new KeepFileTask(file.data, file.bounds, spec.directory(), ".merged-" + tasks.size()));
        from = file.bounds;
      }
      add(rest, new KeyRange(from, range.to()), tasks);
    }
    return tasks;
  }

  private void add(SortedInput old, KeyRange range, List<Engine.Task<MergeTask.Result>> tasks) {
    MergeTask task =
        new MergeTask(
            plan,
            spec,
            ".merged-" + tasks.size(),
            range,
            old.within(range),
            inputs.stream().map(input -> input.within(range)).toList());
    if (!task.old().runs().isEmpty()
        || task.inputs().stream().anyMatch(input -> !input.runs().isEmpty())) {
      tasks.add(task);
    }
  }

  private List<Untouched> untouched(SortedInput old, Dataset stored) throws IOException {
    if (!stored.hasRowGroups()
        || !stored.format().equals(plan.format())
        || !stored.schema().equals(plan.schema())
        || old.runs().size() != 1
        || old.runs().get(0).spilled()
        || plan.adoptsHistory()
        || ChangedRowsTask.visitsEveryRow(plan)) {
      return List.of();
    }
    Map<Location, List<SortedRun.Segment>> byFile =
        old.runs().get(0).segments().stream().collect(groupingBy(SortedRun.Segment::file));
    List<Untouched> found = new ArrayList<>();
    for (DataFile file : stored.files()) {
      Location location = file.in(stored.directory());
      List<SortedRun.Segment> groups = byFile.get(location);
      if (groups != null
          && file.checksum() != null
          && file.bytes() >= sizing.fileBytes() / KEPT_FILE_SHARE) {
        Batch bounds = groups.get(0).bounds().copy(0, 1);
        bounds.addRow(groups.get(groups.size() - 1).bounds(), 1);
        if (inputs.stream().noneMatch(input -> input.mayHaveKeyIn(bounds))
            && location.canShareWith(spec.directory())) {
          found.add(new Untouched(stored.only(List.of(file)), bounds));
        }
      }
    }
    return found;
  }
}
