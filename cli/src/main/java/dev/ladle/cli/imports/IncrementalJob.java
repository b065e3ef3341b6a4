package dev.ladle.cli.imports;

import dev.ladle.cli.command.CommandContext;
import dev.ladle.cli.command.Result;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.storage.LocalLocation;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Storage;
import dev.ladle.pipeline.imports.ImportResult;
import dev.ladle.tables.directory.JobCommitLog;
import java.io.IOException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One run of a saved incremental import. The job's file names the run before it can publish, and
 * the data names it once it has, so after a crash the next run can tell which last value is true.
 */
final class IncrementalJob {
  private final JobStore store;
  private final String name;
  private SavedJob job;

  IncrementalJob(JobStore store, String name, SavedJob job) {
    this.store = store;
    this.name = name;
    this.job = job;
  }

  Result run(ImportCommand command, boolean valueGiven, CommandContext context) throws IOException {
    Storage storage = command.storage(context);
    if (command.isDryRun()) {
      return command.preview(
          command.check(valueGiven ? null : job.lastValue(), context.reporter()), storage, context);
    }
    settle(storage, context.reporter());
    ImportResult imported =
        command.run(
            command.check(valueGiven ? null : job.lastValue(), context.reporter()),
            storage,
            this::begin,
            context);
    save(imported.nextLastValue() == null ? job.lastValue() : imported.nextLastValue(), null);
    return ImportReport.of(imported);
  }

  private void settle(Storage storage, Reporter reporter) throws IOException {
    SavedJob.Pending pending = job.pending();
    if (pending != null) {
      Optional<String> published =
          JobCommitLog.lastValue(storage.resolve(pending.target()), pending.run(), reporter);
      published.ifPresent(
          value ->
              reporter.notice(
                  "The last run published its rows but stopped before it saved its place. Going on"
                      + " from "
                      + value
                      + "."));
      save(published.orElse(job.lastValue()), null);
    }
  }

  private String begin(Location target) throws IOException {
    String run = JobCommitLog.newRun(job.id());
    // A bare path would mean another file system under other site files.
    save(
        job.lastValue(),
        new SavedJob.Pending(run, (target instanceof LocalLocation ? "file:" : "") + target));
    return run;
  }

  private void save(@Nullable String lastValue, SavedJob.@Nullable Pending pending)
      throws IOException {
    job = job.at(lastValue, pending);
    store.write(name, job);
  }
}
