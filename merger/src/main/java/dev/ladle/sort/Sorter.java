package dev.ladle.sort;

/** Turns datasets into sorted runs. Ladle's own sorted Parquet already is one. */
public final class Sorter {
  // Larger inputs get longer segments, so that their index stays this small.
  private static final int MAX_SEGMENTS = 20_000;

  /** {@code read} counts the rows that went in, and {@code kept} those that are in the runs. */
  private record Spilled(List<Run> runs, long read, long kept) {}

  /** {@code read} counts every row of the dataset, repeated keys too. */
  public record Result(Sorted sorted, long read) {}

  private final Location scratch;
  private final Sizing sizing;
  private final Reporter reporter;

  public Sorter(Location scratch, Sizing sizing, Reporter reporter) {
    this.scratch = scratch;
    this.sizing = sizing;
    this.reporter = reporter;
  }

  public Result sort(Dataset data, Ordering ordering) throws IOException {
    if (isInOrder(data, ordering)) {
      return new Result(new Sorted(ordering, List.of(rowGroups(data, ordering)), data.rows()), data.rows());
    }
    long segmentBytes = data.bytes() / MAX_SEGMENTS;
    List<Spilled> files;
    try (Reporter.Progress progress = reporter.progress("Sorting", data.rows())) {
      files = Tasks.run(data.files(), sizing.threads(), file -> spill(data, file, ordering, segmentBytes, progress));
    }
    Spilled all = together(files);
    long read = all.read;
    while (all.runs.size() > sizing.fanIn()) {
      Spilled before = all;
      List<List<Run>> groups =
          IntStream.iterate(0, start -> start < before.runs.size(), start -> start + sizing.fanIn())
              .mapToObj(start -> before.runs.subList(start, Math.min(before.runs.size(), start + sizing.fanIn())))
              .toList();
      all = together(Tasks.run(groups, sizing.threads(), group -> mergeRuns(group, ordering, segmentBytes)));
      if (all.read != before.kept) {
        throw new IllegalStateException("a sort read " + all.read + " rows of " + before.kept);
      }
      for (Location file : before.runs.stream().flatMap(run -> run.segments().stream()).map(Run.Segment::file).distinct().toList()) {
        file.delete();
      }
    }
    return new Result(new Sorted(ordering, all.runs, all.kept), read);
  }

  private static Spilled together(List<Spilled> parts) {
    return new Spilled(
        Run.joinAscending(parts.stream().flatMap(part -> part.runs.stream()).toList()),
        parts.stream().mapToLong(Spilled::read).sum(),
        parts.stream().mapToLong(Spilled::kept).sum());
  }

  private static boolean isInOrder(Dataset data, Ordering ordering) {
    return data.format().isParquet()
        && data.isSortedBy(ordering.keyColumns())
        // Widening keeps the order, unless it turns a time or a number into text.
        && ordering.key().schema().columns().stream()
            .allMatch(column -> column.type().kind() != ColumnType.Kind.STRING || data.schema().type(data.schema().indexOf(column.name())).equals(column.type()));
  }

  private Run rowGroups(Dataset data, Ordering ordering) throws IOException {
    Schema keySchema = ordering.key().schema();
    List<List<Run.Segment>> files =
        Tasks.run(data.files(), sizing.threads(),
            file -> {
              try (ParquetInput input = data.openGroups(file)) {
                List<RowGroup> groups = input.groups();
                return IntStream.range(0, groups.size())
                    .mapToObj(i -> new Run.Segment(data.directory().child(file.name()), i, groups.get(i).storedBytes(), groups.get(i).keyBounds(keySchema)))
                    .toList();
              }
            });
    return new Run(data.schema(), false, files.stream().flatMap(List::stream).toList());
  }

  private Spilled spill(Dataset data, DataFile file, Ordering ordering, long segmentBytes, Reporter.Progress progress) throws IOException {
    Projection projection = new Projection(data.schema(), ordering.schema());
    Batch chunk = new Batch(ordering.schema());
    List<Run> runs = new ArrayList<>();
    long read = 0;
    long kept = 0;
    try (BatchReader in = data.read(file);
        SpillWriter out = newSpill(ordering, segmentBytes)) {
      for (boolean more = true; more; ) {
        Batch batch = in.next();
        more = batch != null;
        if (batch != null) {
          chunk.addRange(projection.apply(batch), 0, batch.size());
          read += batch.size();
          progress.advance(batch.size());
        }
        if (!chunk.isEmpty() && (!more || sizing.chunk().fullness(chunk) >= 0.6)) {
          kept += writeSorted(chunk, ordering, out);
          runs.add(out.endRun());
          chunk.clear();
        }
      }
    }
    return new Spilled(runs, read, kept);
  }

  private static int writeSorted(Batch chunk, Ordering ordering, SpillWriter out) throws IOException {
    ordering.defaults().forEach((name, text) -> fillNulls(chunk, Constant.of(ordering.schema(), name, text, "--history")));
    Key key = ordering.key();
    key.sort(chunk);
    Batch rows = chunk;
    if (!key.ascends(chunk, 0, chunk.size())) {
      OnePerKey distinct = new OnePerKey(ordering);
      Batch keys = key.of(chunk);
      for (int row = 0; row < chunk.size(); row++) {
        distinct.add(chunk, keys, row);
      }
      rows = distinct.kept();
    }
    out.write(rows);
    return rows.size();
  }

  private static void fillNulls(Batch rows, Constant constant) {
    Vector column = rows.column(constant.column());
    IntStream.range(0, rows.size()).filter(column::isNull).forEach(row -> column.setFrom(row, constant.value(), 0));
  }

  private Spilled mergeRuns(List<Run> runs, Ordering ordering, long segmentBytes) throws IOException {
    try (BlockReader in = new MergedRuns(runs, KeyRange.ALL, ordering);
        SpillWriter out = newSpill(ordering, segmentBytes)) {
      long kept = 0;
      for (Block block = in.next(); block != null; block = in.next()) {
        out.write(block.rows());
        kept += block.size();
      }
      return new Spilled(List.of(out.endRun()), kept + in.collapsed(), kept);
    }
  }

  private SpillWriter newSpill(Ordering ordering, long segmentBytes) throws IOException {
    return new SpillWriter(scratch.child("run-" + Long.toHexString(ThreadLocalRandom.current().nextLong())), ordering, segmentBytes);
  }
}
