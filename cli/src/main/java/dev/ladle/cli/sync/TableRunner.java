package dev.ladle.cli.sync;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.ladle.cli.command.CommandContext;
import dev.ladle.cli.command.Failures;
import dev.ladle.common.run.Engine;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.StuckTasksException;
import dev.ladle.common.run.Tasks;
import dev.ladle.common.run.UsageException;
import dev.ladle.extractor.registry.Sources;
import dev.ladle.extractor.source.SourceException;
import dev.ladle.pipeline.source.SourceServer;
import java.io.IOException;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs tables side by side, within one budget of connections and memory.
 *
 * @param several whether there can be more than one table, so that messages must name theirs
 */
record TableRunner(
    CommandContext context, SourceServers servers, boolean several, boolean verbose) {
  // Given to every table, one of these would let through what should stop the others, or read them
  // all again.
  private static final Pattern REMEDY =
      Pattern.compile(
          "(?<=with |[Aa]dd |[Gg]ive"
              + " )--(max-deleted|max-changed|full|force|allow-discard|keep-foreign-changes|deletes|on-schema-change|dt)\\b");

  /** Tables that run {@code atOnce}, each with one of so many {@code shares} of the machine. */
  private record Lane(List<TableTask> tasks, int atOnce, int shares) {}

  /** {@code connections} is 0 where tables run in turn, each with a pool of its own size. */
  private record Run(Engine engine, RunWatch watch, int connections) {}

  RunSummary run(List<TableTask> tasks, ParallelOption parallel, Engine engine) throws IOException {
    return run(tasks, Map.of(), parallel, engine);
  }

  /** {@code refused} are the tables that count as failed without a run. */
  RunSummary run(
      List<TableTask> tasks,
      Map<String, LadleException> refused,
      ParallelOption parallel,
      Engine engine)
      throws IOException {
    List<TableOutcome> unstarted =
        refused.entrySet().stream().map(table -> refuse(table.getKey(), table.getValue())).toList();
    List<Lane> lanes = lanes(tasks, parallel.tables(), engine);
    boolean inTurn = lanes.stream().mapToInt(Lane::atOnce).sum() <= 1;
    Map<TableTask, TableOutcome> outcomes = Collections.synchronizedMap(new IdentityHashMap<>());
    try (RunWatch watch =
        new RunWatch(
            context.reporter(), context.clock(), System::nanoTime, tasks.size(), several)) {
      if (inTurn) {
        for (TableTask task : tasks) {
          outcomes.put(task, run(task, new Run(engine, watch, 0), 1));
        }
      } else {
        Run run =
            new Run(
                engine,
                watch,
                parallel.connections(
                    tasks.stream().mapToInt(TableTask::connections).max().orElseThrow(), true));
        servers.expectPoolsOf(run.connections);
        Tasks.run(
            lanes,
            lanes.size(),
            lane ->
                Tasks.run(
                    lane.tasks,
                    lane.atOnce,
                    task -> outcomes.put(task, run(task, run, lane.shares)) == null,
                    Sources::abortInterrupted),
            Sources::abortInterrupted);
      }
    }
    return new RunSummary(
        Stream.concat(
                tasks.stream().map(task -> requireNonNull(outcomes.get(task))), unstarted.stream())
            .toList(),
        several);
  }

  private TableOutcome refuse(String table, LadleException cause) {
    String message = context.explain(cause);
    context.reporter().notice("Error: " + table + ": " + message);
    return new TableOutcome(
        table,
        new TableFailure(cause, message),
        false,
        List.of(),
        TableReport.Summary.ofRefused(table, message));
  }

  /** A large table can use every core, and a small one mostly waits for answers. */
  private static List<Lane> lanes(List<TableTask> tasks, @Nullable Integer asked, Engine engine) {
    boolean threads = engine.equals(Engine.THREADS);
    if (asked != null && asked > 1 && !threads) {
      throw new UsageException(
          "--parallel-tables cannot work with --engine spark, which runs one job at a time. Leave"
              + " one of them out.");
    }
    if (asked != null || !threads) {
      int atOnce = Math.max(1, Math.min(requireNonNullElse(asked, 1), tasks.size()));
      return List.of(new Lane(tasks, atOnce, atOnce));
    }
    List<TableTask> large = tasks.stream().filter(TableTask::isLarge).toList();
    List<TableTask> small = tasks.stream().filter(task -> !task.isLarge()).toList();
    int atOnce = Math.min(small.size(), ParallelOption.USUAL - (large.isEmpty() ? 0 : 1));
    return Stream.of(new Lane(large, 1, 1), new Lane(small, atOnce, Math.max(1, atOnce)))
        .filter(lane -> !lane.tasks.isEmpty())
        .toList();
  }

  /** A failure ends only this table, unless the run is being stopped. */
  private TableOutcome run(TableTask task, Run run, int shares) throws IOException {
    Tasks.checkNotStopped();
    String prefix = several ? task.name() + ": " : "";
    RunWatch.Running running = run.watch.start(task.name());
    Reporter reporter = servers.warnings().reporter(prefix, task.silenced(), running::progress);
    TableFailure failure = null;
    try {
      task.run(
          () -> connect(task, run.connections),
          context.tasks(run.engine, reporter).sharedBy(shares));
    } catch (IOException | RuntimeException | OutOfMemoryError e) {
      if (Failures.isStop(e)) {
        throw e;
      }
      if (e instanceof StuckTasksException && run.connections == 0) {
        // The next table would wait for ever for the connections that those tasks hold.
        servers.closeAllBut(List.of());
      }
      Throwable shown = task.hidesValues() ? SourceException.withoutValues(e) : e;
      failure = new TableFailure(shown, naming(task, context.explain(shown)));
      context
          .reporter()
          .notice(
              "Error: "
                  + prefix
                  + failure.message()
                  + (verbose ? "\n" + Failures.stackTrace(shown) : ""));
    }
    TableOutcome outcome = task.end(failure, reporter);
    // A later table may wait for hours, or the run be killed, so each table's lines go out as it
    // ends.
    context.print(outcome.lines());
    running.end(outcome.word());
    return outcome;
  }

  private String naming(TableTask task, String message) {
    return several
        ? REMEDY
            .matcher(message)
            .replaceFirst(
                Matcher.quoteReplacement("--only " + Settings.typed(task.name()) + " ") + "$0")
        : message;
  }

  private List<SourceServer> connect(TableTask task, int connections) {
    if (connections == 0) {
      servers.closeAllBut(task.logins());
    }
    return servers.of(
        task.logins(), connections == 0 ? task.connections() : connections, task.silenced());
  }
}
