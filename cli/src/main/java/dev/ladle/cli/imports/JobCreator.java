package dev.ladle.cli.imports;

import static java.util.Objects.requireNonNull;

import dev.ladle.cli.command.Failures;
import dev.ladle.cli.command.Parsers;
import dev.ladle.cli.command.Remedies;
import dev.ladle.cli.command.Result;
import dev.ladle.cli.sqoop.SqoopJob;
import dev.ladle.cli.sqoop.SqoopMetastore;
import dev.ladle.cli.sqoop.ToolArguments;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Warning;
import dev.ladle.common.run.Words;
import dev.ladle.tables.directory.DirectoryLock;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;

/** Checks new jobs and saves them, without their passwords. */
record JobCreator(JobStore store, Reporter reporter) {
  private static final Set<String> OF_ONE_RUN = Set.of("--verbose", "--json", "--dry-run");

  /** {@code asks} says that a run needs a password, though {@code given} holds none. */
  void create(
      String name, String tool, ToolArguments given, boolean asks, @Nullable String lastValue)
      throws IOException {
    if (Parsers.parse(given.parser(), given.forPicocli(reporter))
        instanceof ImportCommand command) {
      command.check(lastValue, reporter);
    }
    if (given.has("--dry-run")) {
      throw new UsageException(
          "A saved job cannot be a dry run. Leave out --dry-run, and give it to job --exec after"
              + " --.");
    }
    ToolArguments kept =
        JobSecrets.withoutPassword(given).only(option -> !OF_ONE_RUN.contains(option.name()));
    boolean needsPassword = asks || JobSecrets.holdsPassword(given);
    try (DirectoryLock lock = store.lock(name)) {
      lock.checkHeld();
      if (store.has(name)) {
        throw new LadleException(
            "The job "
                + name
                + " already exists. Delete it first with job --delete, or choose another name.");
      }
      store.write(
          name,
          new SavedJob(
              SavedJob.FORMAT_VERSION,
              UUID.randomUUID().toString(),
              tool,
              kept.words(),
              needsPassword,
              lastValue,
              null));
    }
    if (needsPassword) {
      reporter.warning(
          Warning.PASSWORD_NOT_SAVED,
          "The password is not saved, so each run asks for it. For cron, set LADLE_PASSWORD, or"
              + " create the job with --password-file.");
    }
    if (OF_ONE_RUN.stream().anyMatch(given::has)) {
      reporter.notice("--verbose and --json are not saved. Give them to job --exec.");
    }
  }

  /**
   * A job that exists here is left alone, since its last value may be the newer. One bad job stops
   * no other.
   */
  Result takeOver(Path metastore, Function<String, CommandLine> tools, Remedies remedies)
      throws IOException {
    List<String> lines = new ArrayList<>();
    List<String> imported = new ArrayList<>();
    Map<String, String> failed = new TreeMap<>();
    Map<String, Map<String, String>> jobs = SqoopMetastore.read(metastore);
    if (jobs.isEmpty()) {
      throw new LadleException(
          "%s holds no saved job. Check that it is the metastore of the user who runs them.",
          metastore);
    }
    for (String name : jobs.keySet()) {
      SqoopJob job = new SqoopJob(requireNonNull(jobs.get(name)));
      try {
        if (store.has(name)) {
          lines.add(name + ": exists already, and was left as it is");
          continue;
        }
        CommandLine parser = tools.apply(job.tool());
        new JobCreator(store, reporter.prefixed(name + ": "))
            .create(
                name,
                job.tool(),
                ToolArguments.read(
                    parser, job.arguments(parser.getCommandSpec().optionsMap()::containsKey)),
                job.asksPassword(),
                job.lastValue());
        imported.add(name);
        lines.add(
            name
                + ": "
                + job.tool()
                + (job.lastValue() == null ? "" : ", last value " + job.lastValue()));
      } catch (LadleException e) {
        failed.put(name, Failures.explain(e, remedies));
        reporter.notice("Error: %s: %s", name, Failures.explain(e, remedies));
      }
    }
    lines.add(
        "Took over "
            + Words.count(imported.size(), "job")
            + " of "
            + jobs.size()
            + " into "
            + store.directory()
            + ".");
    Map<String, Object> fields = new HashMap<>(Map.of("jobs", imported, "failed", failed));
    if (!failed.isEmpty()) {
      fields.put("error", "Could not take over " + String.join(", ", failed.keySet()) + ".");
    }
    return new Result(failed.isEmpty() ? Result.SUCCESS : Result.FAILURE, lines, fields);
  }
}
