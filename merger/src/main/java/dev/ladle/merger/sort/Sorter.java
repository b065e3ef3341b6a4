package dev.ladle.merger.sort;

import static java.util.stream.Collectors.toSet;

import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.run.Engine;
import dev.ladle.common.run.RunContext;
import dev.ladle.common.run.Tasks;
import dev.ladle.common.storage.Location;
import dev.ladle.formats.dataset.DataFile;
import dev.ladle.formats.dataset.Dataset;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Turns datasets into sorted runs. Ladle's own sorted files with row groups already are one. */
public final class Sorter {
  // Larger inputs get longer segments, so that their index stays this small.
  private static final int MAX_SEGMENTS = 20_000;

  /** {@code read} counts every row of the dataset, repeated keys too. */
  public record Result(SortedInput sorted, long read) {}

  private final RunContext context;
  private final Location scratch;
  private final MergeSizing sizing;

  public Sorter(RunContext context, Location scratch, MergeSizing sizing) {
    this.context = context;
    this.scratch = scratch;
    this.sizing = sizing;
  }

  public Result sort(Dataset data, Ordering ordering) throws IOException {
    if (!isInOrder(data, ordering)) {
      return spill(data, ordering);
    }
    List<DataFile> files =
        data.hasSharedFiles()
            ? data.files().stream()
                .filter(file -> file.shared() != null && !file.isUnsorted())
                .toList()
            : data.files();
    List<FileGroups> groups =
        Tasks.run(files, sizing.threads(), file -> FileGroups.read(data, file, ordering));
    List<FileGroups> run = data.hasSharedFiles() ? FileGroups.apart(groups) : groups;
    SortedRun inPlace =
        new SortedRun(
            files.isEmpty() ? data.schema() : data.columnsOf(files.get(0)),
            files.isEmpty() ? data.format() : data.formatOf(files.get(0)),
            run.stream().flatMap(file -> file.segments().stream()).toList());
    if (run.size() == data.files().size()) {
      return new Result(new SortedInput(ordering, List.of(inPlace), data.rows()), data.rows());
    }
    // Each run that is read in place holds a whole row group in memory, so the other files are
    // spilled.
    Set<DataFile> taken = run.stream().map(FileGroups::file).collect(toSet());
    Dataset others =
        data.only(data.files().stream().filter(file -> !taken.contains(file)).toList());
    Result spilled = spill(others, ordering);
    long rows = data.rows() - others.rows();
    return new Result(
        new SortedInput(
            ordering,
            Stream.concat(Stream.of(inPlace), spilled.sorted.runs().stream()).toList(),
            rows + spilled.sorted.rows()),
        rows + spilled.read);
  }

  private Result spill(Dataset data, Ordering ordering) throws IOException {
    SpillTasks spills =
        new SpillTasks(scratch, ordering, sizing.batch(), data.bytes() / MAX_SEGMENTS);
    SpillResult all =
        run(
            "Sorting",
            data.rows(),
            data.files().stream()
                .map(file -> new SpillTasks.SortFile(spills, data.only(List.of(file)), file))
                .toList());
    long read = all.read();
    while (all.runs().size() > sizing.fanIn()) {
      SpillResult before = all;
      List<List<SortedRun>> groups =
          IntStream.iterate(
                  0, start -> start < before.runs().size(), start -> start + sizing.fanIn())
              .mapToObj(
                  start ->
                      before
                          .runs()
                          .subList(start, Math.min(before.runs().size(), start + sizing.fanIn())))
              .toList();
      all =
          run(
              "Merging sorted runs",
              before.kept(),
              groups.stream().map(group -> new SpillTasks.MergeRuns(spills, group)).toList());
      if (all.read() != before.kept()) {
        throw new IllegalStateException("a sort read " + all.read() + " rows of " + before.kept());
      }
      for (Location file :
          before.runs().stream()
              .flatMap(run -> run.segments().stream())
              .map(SortedRun.Segment::file)
              .distinct()
              .toList()) {
        file.delete();
      }
    }
    return new Result(new SortedInput(ordering, all.runs(), all.kept()), read);
  }

  private SpillResult run(String phase, long rows, List<? extends Engine.Task<SpillResult>> tasks)
      throws IOException {
    List<SpillResult> parts = context.run(phase, rows, tasks, sizing.threads());
    return new SpillResult(
        SortedRun.joinAscending(parts.stream().flatMap(part -> part.runs().stream()).toList()),
        parts.stream().mapToLong(SpillResult::read).sum(),
        parts.stream().mapToLong(SpillResult::kept).sum());
  }

  private static boolean isInOrder(Dataset data, Ordering ordering) {
    return (data.hasRowGroups() || data.hasSharedFiles())
        && data.isSortedBy(ordering.keyColumns())
        // Widening keeps the order, unless it turns a time or a number into text.
        && ordering.key().schema().columns().stream()
            .allMatch(
                column ->
                    column.type().kind() != ColumnType.Kind.STRING
                        || data.schema()
                            .type(data.schema().indexOf(column.name()))
                            .equals(column.type()));
  }
}
