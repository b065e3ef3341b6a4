package dev.ladle.cli.sync;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.ladle.cli.command.CommandContext;
import dev.ladle.cli.command.Failures;
import dev.ladle.cli.command.Result;
import dev.ladle.common.run.Engine;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.StuckTasksException;
import dev.ladle.common.run.Tasks;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Warning;
import dev.ladle.common.run.Words;
import dev.ladle.extractor.registry.Sources;
import dev.ladle.extractor.source.Login;
import dev.ladle.extractor.source.SourceException;
import dev.ladle.pipeline.source.SourceServer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Runs tables in turn or side by side, within one budget of connections and memory. */
final class TableRunner implements AutoCloseable {
  private static final int MAX_AT_ONCE = 64;

  private final CommandContext context;
  private final boolean configured;
  private final boolean verbose;
  private final Map<Login, SourceServer> open = new HashMap<>();
  private final Set<String> warned = ConcurrentHashMap.newKeySet();
  private int poolSize;
  private int atOnce = 1;

  /** {@code configured} is true for several tables, whose messages must name their table. */
  TableRunner(CommandContext context, boolean configured, boolean verbose) {
    this.context = context;
    this.configured = configured;
    this.verbose = verbose;
  }

  Result run(List<TableTask> tasks, int parallel, Engine engine) throws IOException {
    if (parallel < 1 || parallel > MAX_AT_ONCE) {
      throw new UsageException("--parallel-tables is %s. Give 1 to %s.", parallel, MAX_AT_ONCE);
    }
    if (parallel > 1 && !engine.equals(Engine.THREADS)) {
      throw new UsageException(
          "--parallel-tables cannot work with --engine spark, which runs one job at a time. Leave"
              + " one of them out.");
    }
    atOnce = Math.max(1, Math.min(parallel, tasks.size()));
    if (atOnce > 1) {
      // A table may hold one connection while it waits for others, so each further table adds one.

      poolSize = tasks.stream().mapToInt(TableTask::connections).max().orElseThrow() + atOnce - 1;
      return result(Tasks.run(tasks, atOnce, task -> run(task, engine), Sources::abortInterrupted));
    }
    List<TableOutcome> outcomes = new ArrayList<>();
    for (TableTask task : tasks) {
      outcomes.add(run(task, engine));
    }
    return result(outcomes);
  }

  /** A failure ends only this table, unless the run is being stopped. */
  private TableOutcome run(TableTask task, Engine engine) throws IOException {
    Tasks.checkNotStopped();
    String prefix = configured ? task.name() + ": " : "";
    Reporter reporter = reporter(prefix, task.silenced());
    try {
      task.run(() -> connect(task), context.tasks(engine, reporter).sharedBy(atOnce));
    } catch (IOException | RuntimeException | OutOfMemoryError e) {
      if (Failures.isStop(e)) {
        throw e;
      }
      if (e instanceof StuckTasksException && atOnce == 1) {
        // The next table would wait for ever for the connections that those tasks hold.

        closeAllBut(List.of());
      }
      Throwable shown = task.hidesValues() ? SourceException.withoutValues(e) : e;
      TableFailure failure = new TableFailure(shown, context.explain(shown));
      context
          .reporter()
          .notice(
              "Error: "
                  + prefix
                  + failure.message()
                  + (verbose ? "\n" + Failures.stackTrace(shown) : ""));
      return printed(task.end(failure, reporter));
    }
    return printed(task.end(null, reporter));
  }

  /**
   * A later table may wait for hours, or the run be killed, so each table's lines go out as it
   * ends.
   */
  private TableOutcome printed(TableOutcome outcome) {
    context.print(outcome.lines());
    return outcome;
  }

  private synchronized List<SourceServer> connect(TableTask task) {
    if (atOnce == 1) {
      closeAllBut(task.connections() == poolSize ? task.logins() : List.of());
      poolSize = task.connections();
    }
    Reporter ofServer = reporter("", task.silenced());
    return task.logins().stream()
        .map(
            login ->
                open.computeIfAbsent(
                    login,
                    absent ->
                        new SourceServer(
                            context.host().sources().connect(login, poolSize, ofServer),
                            context.clock(),
                            ofServer)))
        .toList();
  }

  private synchronized void closeAllBut(List<Login> kept) {
    for (Login login : List.copyOf(open.keySet())) {
      if (!kept.contains(login)) {
        requireNonNull(open.remove(login)).database().close();
      }
    }
  }

  /**
   * Gives each warning once. Several bars cannot share a line, so tables that run side by side show
   * none.
   */
  private Reporter reporter(String prefix, Set<Warning> silenced) {
    Reporter terminal = context.reporter();
    return new Reporter() {
      @Override
      public void notice(String message) {
        terminal.notice(prefix + message);
      }

      @Override
      public void warning(Warning kind, String message) {
        if (!silenced.contains(kind) && warned.add(prefix + message)) {
          terminal.warning(kind, prefix + message);
        }
      }

      @Override
      public Progress progress(String phase, long expectedRows) {
        return (atOnce == 1 ? terminal : Reporter.NONE).progress(phase, expectedRows);
      }
    };
  }

  private Result result(List<TableOutcome> outcomes) {
    List<String> lines = new ArrayList<>();
    List<TableOutcome> failed =
        outcomes.stream()
            .filter(outcome -> outcome.failure() != null && !outcome.failure().isGate())
            .toList();
    List<TableOutcome> blocked =
        outcomes.stream()
            .filter(outcome -> outcome.failure() != null && outcome.failure().isGate())
            .toList();
    List<TableOutcome> different =
        outcomes.stream()
            .filter(outcome -> outcome.differs() && outcome.failure() == null)
            .toList();
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("tables", outcomes.stream().map(TableOutcome::summary).toList());
    if (configured) {
      lines.add(
          Words.count(outcomes.size(), "table")
              + ": "
              + (outcomes.size() - failed.size() - blocked.size() - different.size())
              + " succeeded"
              + naming(different, "with differences")
              + naming(blocked, "stopped at a gate")
              + naming(failed, "failed"));
    }
    TableFailure first =
        Stream.concat(failed.stream(), blocked.stream())
            .map(TableOutcome::failure)
            .findFirst()
            .orElse(null);
    if (first != null) {
      fields.put("error", configured ? lines.get(lines.size() - 1) : first.message());
    }
    if (failed.isEmpty()) {
      return new Result(
          different.isEmpty() && blocked.isEmpty() ? Result.SUCCESS : Result.DIFFERENCES,
          lines,
          fields);
    }
    return new Result(
        !configured && requireNonNull(first).cause() instanceof UsageException
            ? Result.WRONG_USAGE
            : Result.FAILURE,
        lines,
        fields);
  }

  private static String naming(List<TableOutcome> tables, String what) {
    return tables.isEmpty()
        ? ""
        : ", "
            + tables.size()
            + " "
            + what
            + tables.stream().map(TableOutcome::table).collect(joining(", ", " (", ")"));
  }

  @Override
  public void close() {
    closeAllBut(List.of());
  }
}
