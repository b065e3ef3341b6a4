package dev.ladle.sort;

import dev.ladle.parquet.ParquetInput;
import dev.ladle.parquet.RowGroup;
import dev.ladle.partition.Dataset;
import dev.ladle.rows.ColumnType;
import dev.ladle.rows.Schema;
import dev.ladle.run.Engine;
import dev.ladle.run.Reporter;
import dev.ladle.run.Tasks;
import dev.ladle.storage.Location;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;

/** Turns datasets into sorted runs. Ladle's own sorted Parquet already is one. */
public final class Sorter {
  // Larger inputs get longer segments, so that their index stays this small.
  private static final int MAX_SEGMENTS = 20_000;

  /** {@code read} counts every row of the dataset, repeated keys too. */
  public record Result(Sorted sorted, long read) {}

  private final Engine engine;
  private final Location scratch;
  private final Sizing sizing;
  private final Reporter reporter;

  public Sorter(Engine engine, Location scratch, Sizing sizing, Reporter reporter) {
    this.engine = engine;
    this.scratch = scratch;
    this.sizing = sizing;
    this.reporter = reporter;
  }

  public Result sort(Dataset data, Ordering ordering) throws IOException {
    if (isInOrder(data, ordering)) {
      return new Result(
          new Sorted(ordering, List.of(rowGroups(data, ordering)), data.rows()), data.rows());
    }
    Spills spills = new Spills(scratch, ordering, sizing.chunk(), data.bytes() / MAX_SEGMENTS);
    Spilled all =
        run(
            "Sorting",
            data.rows(),
            data.files().stream()
                .map(file -> new Spills.SortFile(spills, data.only(file), file))
                .toList());
    long read = all.read();
    while (all.runs().size() > sizing.fanIn()) {
      Spilled before = all;
      List<List<Run>> groups =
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
              groups.stream().map(group -> new Spills.MergeRuns(spills, group)).toList());
      if (all.read() != before.kept()) {
        throw new IllegalStateException("a sort read " + all.read() + " rows of " + before.kept());
      }
      for (Location file :
          before.runs().stream()
              .flatMap(run -> run.segments().stream())
              .map(Run.Segment::file)
              .distinct()
              .toList()) {
        file.delete();
      }
    }
    return new Result(new Sorted(ordering, all.runs(), all.kept()), read);
  }

  private Spilled run(String phase, long rows, List<? extends Engine.Task<Spilled>> tasks)
      throws IOException {
    List<Spilled> parts;
    try (Reporter.Progress progress = reporter.progress(phase, rows)) {
      parts = engine.run(tasks, sizing.threads(), Engine.Attempt.only(progress, reporter));
    }
    return new Spilled(
        Run.joinAscending(parts.stream().flatMap(part -> part.runs().stream()).toList()),
        parts.stream().mapToLong(Spilled::read).sum(),
        parts.stream().mapToLong(Spilled::kept).sum());
  }

  private static boolean isInOrder(Dataset data, Ordering ordering) {
    return data.format().isParquet()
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

  private Run rowGroups(Dataset data, Ordering ordering) throws IOException {
    Schema keySchema = ordering.key().schema();
    List<List<Run.Segment>> files =
        Tasks.run(
            data.files(),
            sizing.threads(),
            file -> {
              try (ParquetInput input = data.openGroups(file)) {
                List<RowGroup> groups = input.groups();
                return IntStream.range(0, groups.size())
                    .mapToObj(
                        i ->
                            new Run.Segment(
                                data.directory().child(file.name()),
                                i,
                                groups.get(i).storedBytes(),
                                groups.get(i).keyBounds(keySchema)))
                    .toList();
              }
            });
    return new Run(data.schema(), false, files.stream().flatMap(List::stream).toList());
  }
}
