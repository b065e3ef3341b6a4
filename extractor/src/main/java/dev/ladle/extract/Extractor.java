package dev.ladle.extract;

import dev.ladle.mapping.Losses;
import dev.ladle.mapping.RowMapping;
import dev.ladle.mysql.Catalog;
import dev.ladle.mysql.Database;
import dev.ladle.mysql.Relation;
import dev.ladle.mysql.Session;
import dev.ladle.mysql.SourceColumn;
import dev.ladle.partition.PartSpec;
import dev.ladle.partition.Provenance.Consistency;
import dev.ladle.run.Engine;
import dev.ladle.run.LadleException;
import dev.ladle.run.Reporter;
import dev.ladle.run.Tasks;
import dev.ladle.run.Words;
import java.io.IOException;
import java.util.List;

/** Reads selections into files, in parallel. */
public final class Extractor {
  private final Database database;
  private final ReadOptions options;
  private final Engine engine;
  private final Reporter reporter;

  public Extractor(Database database, ReadOptions options, Engine engine, Reporter reporter) {
    this.engine = engine;
    this.database = database;
    this.options = options;
    this.reporter = reporter;
  }

  public ReadPlan plan(
      Selection selection, RowMapping mapping, List<SourceColumn> splitBy, Planner.FileCount files)
      throws IOException {
    // Only InnoDB has snapshots; anything else is consistent within one statement alone.
    boolean oneStatement = options.consistent() && !selection.relation().isInnoDb();
    ReadPlan plan =
        new Planner(database, options.readers(), options.maxRowsPerSecond())
            .plan(selection, mapping, oneStatement ? List.of() : splitBy, files);
    if (plan.splits() > 1 && !options.consistent()) {
      warnIfRowsCanMove(selection.relation(), Relation.names(splitBy));
    }
    return plan;
  }

  private void warnIfRowsCanMove(Relation relation, List<String> splitBy) {
    if (!relation.naturalKey().containsAll(splitBy) && !relation.keyParts().containsAll(splitBy)) {
      reporter.warning(
          "A row whose "
              + String.join(" or ", splitBy)
              + " changes during the read can be missed or read twice, since the splits see"
              + " different moments. If that can happen, add --consistent"
              + (relation.naturalKey().isEmpty()
                  ? "."
                  : ", or leave out --split-by to split by the key."));
    }
  }

  /**
   * {@code prefix} starts the name of each file, and starts with a dot unless they are all kept.
   */
  public Extracted read(
      Relation relation,
      ReadPlan plan,
      RowMapping mapping,
      PartSpec spec,
      String prefix,
      Checkpoints checkpoints)
      throws IOException {
    // One statement sees one table, and a consistent read holds its table until it ends.
    if (plan.splits() == 1 || options.consistent()) {
      return readOnce(relation, plan, mapping, spec, prefix, checkpoints);
    }
    for (boolean again = false; ; again = true) {
      try (TableWatch watch = new TableWatch(database, relation)) {
        Extracted read =
            readOnce(relation, plan, mapping, spec, prefix, again ? Checkpoints.NONE : checkpoints);
        if (!watch.sawReplacement()) {
          return read;
        }
      }
      String cause =
          Words.quoted(relation.name())
              + " may have been truncated, swapped or rebuilt during the read";
      if (again) {
        throw new LadleException(
            cause
                + ", twice, so nothing was published. Run again once it is left alone. Only an"
                + " account with PROCESS can tell that from FLUSH TABLES.");
      }
      reporter.warning(cause + ", so it is read again.");
    }
  }

  private Extracted readOnce(
      Relation relation,
      ReadPlan plan,
      RowMapping mapping,
      PartSpec spec,
      String prefix,
      Checkpoints checkpoints)
      throws IOException {
    int readers = Math.min(options.readers(), plan.tasks().size());
    boolean aligned = options.consistent() && plan.splits() > 1;
    List<TaskResult> results;
    try (Reporter.Progress progress =
        reporter.progress("Reading " + relation.name(), plan.rows())) {
      double rowsPerSecond = (double) options.maxRowsPerSecond() / readers;
      ReadTask.Output output = new ReadTask.Output(mapping, spec, prefix, readers, rowsPerSecond);
      List<ReadTask> tasks =
          plan.tasks().stream()
              .map(task -> new ReadTask(database, task, output, checkpoints))
              .toList();
      if (aligned) {
        // No retries: a new connection would see a later moment.
        try (SharedSnapshot snapshot = SharedSnapshot.open(database, relation, readers, reporter)) {
          Engine.Attempt attempt = Engine.Attempt.only(progress, reporter);
          results =
              Tasks.run(
                  tasks,
                  snapshot.readers(),
                  task -> snapshot.use(session -> task.read(session, attempt)),
                  Session::abortInterrupted);
        }
      } else {
        results = engine.run(tasks, readers, Engine.Attempt.only(progress, reporter));
      }
    }
    new Catalog(database).checkUnchanged(relation, mapping.columns());
    return new Extracted(
        results.stream().map(TaskResult::part).toList(),
        results.stream().map(TaskResult::losses).reduce(Losses.NONE, Losses::plus),
        aligned || plan.splits() == 1 ? Consistency.ONE_MOMENT : Consistency.PER_SPLIT);
  }
}
