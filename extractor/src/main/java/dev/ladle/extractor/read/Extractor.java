package dev.ladle.extractor.read;

import dev.ladle.common.manifest.Provenance.Consistency;
import dev.ladle.common.run.Engine;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.RunContext;
import dev.ladle.common.run.Tasks;
import dev.ladle.common.run.Warning;
import dev.ladle.common.run.Words;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.RowMapping;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.ValueLosses;
import dev.ladle.extractor.source.ReadOptions;
import dev.ladle.extractor.source.ReadPlan;
import dev.ladle.extractor.source.SourceDatabase;
import java.io.IOException;
import java.util.List;

/** Reads selections into files, in parallel. */
public final class Extractor {
  private final SourceDatabase database;
  private final ReadOptions options;
  private final RunContext context;
  private final Reporter reporter;

  public Extractor(SourceDatabase database, ReadOptions options, RunContext context) {
    this.context = context;
    this.database = database;
    this.options = options;
    this.reporter = context.reporter();
  }

  public ReadPlan plan(
      Selection selection, RowMapping mapping, List<SourceColumn> splitBy, ReadPlan.FileCount files)
      throws IOException {
    // A table without transactions is consistent only within one statement.
    boolean oneStatement = options.consistent() && !selection.relation().isTransactional();
    ReadPlan plan =
        database
            .splitter(options.readers(), options.maxRowsPerSecond())
            .plan(selection, mapping, oneStatement ? List.of() : splitBy, files);
    if (plan.splits() > 1 && !options.consistent()) {
      warnIfRowsCanMove(selection.relation(), Relation.names(splitBy));
    }
    return plan;
  }

  private void warnIfRowsCanMove(Relation relation, List<String> splitBy) {
    if (!relation.naturalKey().containsAll(splitBy) && !relation.keyParts().containsAll(splitBy)) {
      reporter.warning(
          Warning.SPLIT_COLUMN,
          "A row whose %s changes during the read can be missed or read twice, since the splits see"
              + " different moments. If that can happen, add --consistent%s",
          String.join(" or ", splitBy),
          relation.naturalKey().isEmpty() ? "." : ", or leave out --split-by to split by the key.");
    }
  }

  public ReadResult read(
      Relation relation, ReadPlan plan, ReadOutput output, Checkpoints checkpoints)
      throws IOException {
    // One statement sees one table, and a consistent read holds its table until it ends.
    if (plan.splits() == 1 || options.consistent()) {
      return readOnce(relation, plan, output, checkpoints);
    }
    for (boolean again = false; ; again = true) {
      try (SourceDatabase.TableWatch watch = database.watch(relation)) {
        ReadResult read = readOnce(relation, plan, output, again ? Checkpoints.NONE : checkpoints);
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
      reporter.warning(Warning.RELOAD, cause + ", so it is read again.");
    }
  }

  private ReadResult readOnce(
      Relation relation, ReadPlan plan, ReadOutput output, Checkpoints checkpoints)
      throws IOException {
    int readers = Math.min(options.readers(), plan.tasks().size());
    boolean aligned = options.consistent() && plan.splits() > 1;
    List<TaskResult> results;
    try (Reporter.Progress progress =
        reporter.progress("Reading " + relation.name(), plan.rows())) {
      double rowsPerSecond = (double) options.maxRowsPerSecond() / readers;

      List<ReadTask> tasks =
          plan.tasks().stream()
              .map(
                  task -> new ReadTask(database, task, output, readers, rowsPerSecond, checkpoints))
              .toList();
      Engine.Attempt attempt = context.attempt(progress);
      if (aligned) {
        // There are no retries, because a new connection would see a later moment.
        try (SourceDatabase.SharedSnapshot snapshot =
            database.sharedSnapshot(relation, readers, reporter)) {

          results =
              Tasks.run(
                  tasks,
                  snapshot.readers(),
                  task -> snapshot.read(reader -> task.read(reader, attempt)),
                  database::abortInterrupted);
        }
      } else {
        results = context.engine().run(tasks, readers, attempt);
      }
    }
    database.metadata().checkUnchanged(relation, output.mapping().columns());
    return new ReadResult(
        results.stream().map(TaskResult::part).toList(),
        results.stream().map(TaskResult::losses).reduce(ValueLosses.NONE, ValueLosses::plus),
        aligned || plan.splits() == 1 ? Consistency.ONE_MOMENT : Consistency.PER_SPLIT);
  }
}
