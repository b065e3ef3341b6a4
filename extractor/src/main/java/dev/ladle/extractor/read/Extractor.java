package dev.ladle.extractor.read;

import dev.ladle.common.model.Consistency;
import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.BatchLimit;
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
import dev.ladle.extractor.source.SnapshotExport;
import dev.ladle.extractor.source.SourceDatabase;
import dev.ladle.extractor.source.Throttle;
import dev.ladle.formats.dataset.Dataset;
import java.io.IOException;
import java.util.List;
import java.util.function.Supplier;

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
    boolean exported =
        database.isolation(selection.relation()) == SourceDatabase.Isolation.WHOLE_READ;
    boolean oneStatement =
        options.consistent() && !exported && !selection.relation().isTransactional();
    ReadPlan plan =
        database
            .splitter(options.readers(), options.maxRowsPerSecond())
            .plan(selection, mapping, oneStatement ? List.of() : splitBy, files);
    if (plan.splits() > 1 && !options.consistent() && !exported) {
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
    SourceDatabase.Isolation isolation = database.isolation(relation);
    // One statement sees one table, and a consistent read holds its table until it ends. An
    // exported snapshot holds nothing, and shows a truncated table as empty.

    if (isolation != SourceDatabase.Isolation.WHOLE_READ
        && (plan.splits() == 1 || options.consistent())) {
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
                + ", twice, so nothing was published. Run again once it is left alone."
                + (isolation == SourceDatabase.Isolation.STATEMENT
                    ? " Only an account with PROCESS can tell that from FLUSH TABLES."
                    : ""));
      }
      reporter.warning(Warning.RELOAD, cause + ", so it is read again.");
    }
  }

  /**
   * Shows every row to visitors, masked, and writes no file. Each thread asks for its own visitor.
   * After a lost connection a row may come again.
   */
  public void scan(
      Selection rows,
      RowMapping mapping,
      List<SourceColumn> splitBy,
      Supplier<Dataset.Visitor> visitors)
      throws IOException {
    ReadPlan plan = plan(rows, mapping, splitBy, ReadPlan.FileCount.BY_BYTES);
    try (Reporter.Progress progress =
        reporter.progress("Reading " + rows.relation().name(), plan.rows())) {
      scan(plan, mapping, visitors, progress);
    }
  }

  public void scan(
      ReadPlan plan,
      RowMapping mapping,
      Supplier<Dataset.Visitor> visitors,
      Reporter.Progress progress)
      throws IOException {
    Throttle throttle = new Throttle((double) options.maxRowsPerSecond());
    Tasks.run(
        plan.tasks(),
        options.readers(),
        task ->
            database.read(
                reporter,
                reader -> {
                  Batch batch = new Batch(mapping.schema());
                  Dataset.Visitor visitor = visitors.get();
                  long[] bytes = {0};
                  ValueLosses losses =
                      reader.read(
                          task.splits(),
                          mapping,
                          batch,
                          added -> {
                            bytes[0] += added;
                            if (batch.size() >= BatchLimit.STEP.rows()
                                || bytes[0] >= BatchLimit.STEP.bytes()) {
                              visitor.visit(mapping.masker().apply(batch));
                              progress.advance(batch.size());
                              throttle.pass(batch.size());
                              Tasks.checkNotStopped();
                              batch.clear();
                              bytes[0] = 0;
                            }
                          });
                  visitor.visit(mapping.masker().apply(batch));
                  return losses;
                }),
        database::abortInterrupted);
  }

  private ReadResult readOnce(
      Relation relation, ReadPlan plan, ReadOutput output, Checkpoints checkpoints)
      throws IOException {
    int readers = Math.min(options.readers(), plan.tasks().size());
    SourceDatabase.Isolation isolation = database.isolation(relation);
    boolean oneMoment =
        isolation == SourceDatabase.Isolation.WHOLE_READ
            || (isolation == SourceDatabase.Isolation.STATEMENT && plan.splits() == 1);
    boolean aligned = options.consistent() && !oneMoment;
    List<TaskResult> results;
    try (Reporter.Progress progress = reporter.progress("Reading " + relation.name(), plan.rows());
        SnapshotExport.Snapshot exported =
            isolation == SourceDatabase.Isolation.WHOLE_READ && plan.splits() > 1
                ? ((SnapshotExport) database).exportSnapshot()
                : null) {
      double rowsPerSecond = (double) options.maxRowsPerSecond() / readers;

      List<ReadTask> tasks =
          plan.tasks().stream()
              .map(
                  task ->
                      new ReadTask(
                          database,
                          task,
                          output,
                          readers,
                          rowsPerSecond,
                          checkpoints,
                          exported == null ? null : exported.id()))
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
        aligned || oneMoment ? Consistency.ONE_MOMENT : Consistency.PER_SPLIT);
  }
}
