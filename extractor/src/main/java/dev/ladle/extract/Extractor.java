package dev.ladle.extract;

import dev.ladle.partition.Provenance.Consistency;

/** Reads selections into files, in parallel. */
public final class Extractor {
  private final Database database;
  private final ReadOptions options;
  private final Reporter reporter;

  public Extractor(Database database, ReadOptions options, Reporter reporter) {
    this.database = database;
    this.options = options;
    this.reporter = reporter;
  }

  public ReadPlan plan(Selection selection, RowMapping mapping, List<SourceColumn> splitBy, Planner.Files files) throws IOException {
    // Only InnoDB has snapshots; anything else is consistent within one statement alone.
    boolean oneStatement = options.consistent() && !selection.relation().isInnoDb();
    return new Planner(database, options.readers()).plan(selection, mapping, oneStatement ? List.of() : splitBy, files);
  }

  /** {@code prefix} starts the name of each file. */
  public Extracted read(Relation relation, ReadPlan plan, RowMapping mapping, PartSpec spec, String prefix, Checkpoints checkpoints) throws IOException {
    int readers = Math.min(options.readers(), plan.tasks().size());
    boolean aligned = options.consistent() && plan.splits() > 1;
    List<TaskResult> results;
    try (Reporter.Progress progress = reporter.progress("Reading " + relation.name(), plan.rows())) {
      TaskReader.Pace pace = TaskReader.Pace.of(progress, options.maxRowsPerSecond());
      Function<ReadPlan.Task, Tasks.Work<Session, TaskResult>> reading =
          task -> session -> new TaskReader(spec, mapping, readers, pace).read(session, task, prefix + task.number());
      if (aligned) {
        // No retries: a new connection would see a later moment.
        try (SharedSnapshot snapshot = SharedSnapshot.open(database, relation, readers, reporter)) {
          results = Tasks.run(plan.tasks(), snapshot.readers(), task -> snapshot.use(reading.apply(task)), Session::abortInterrupted);
        }
      } else {
        results = Tasks.run(plan.tasks(), readers, task -> resumeOrRead(task, checkpoints, reading.apply(task)), Session::abortInterrupted);
      }
    }
    new Catalog(database).checkUnchanged(relation, mapping.columns());
    return new Extracted(
        results.stream().map(TaskResult::part).toList(),
        results.stream().mapToLong(TaskResult::invalidDates).sum(),
        aligned || plan.splits() == 1 ? Consistency.ONE_MOMENT : Consistency.PER_SPLIT);
  }

  private TaskResult resumeOrRead(ReadPlan.Task task, Checkpoints checkpoints, Tasks.Work<Session, TaskResult> reading) throws IOException {
    Optional<TaskResult> earlier = checkpoints.finished(task);
    if (earlier.isPresent()) {
      return earlier.get();
    }
    TaskResult result = Retries.run(database, reporter, reading);
    checkpoints.record(task, result);
    return result;
  }
}
