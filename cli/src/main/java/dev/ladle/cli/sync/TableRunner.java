package dev.ladle.cli.sync;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.ladle.cli.command.CommandContext;
import dev.ladle.cli.command.Failures;
import dev.ladle.cli.command.Result;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.StuckTasksException;
import dev.ladle.common.run.Tasks;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Warning;
import dev.ladle.common.run.Words;
import dev.ladle.extractor.registry.Sources;
import dev.ladle.extractor.source.Login;
import dev.ladle.pipeline.source.SourceServer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Runs tables one after another, so that they share one budget of connections and memory. */
final class TableRunner implements AutoCloseable {
  /** One table's work. */
  interface Work {
    void run(List<SourceServer> servers, Reporter reporter) throws IOException;
  }

  private final CommandContext context;
  private final boolean configured;
  private final boolean verbose;
  private final Map<Login, SourceServer> open = new HashMap<>();
  private final Set<String> warned = new HashSet<>();
  private final List<TableOutcome> outcomes = new ArrayList<>();
  private int poolSize;

  /** {@code configured} is true for the tables of a config file, whose messages must name their table. */
  TableRunner(CommandContext context, boolean configured, boolean verbose) {
    this.context = context;
    this.configured = configured;
    this.verbose = verbose;
  }

  /** A failure ends only this table, unless the run is being stopped. */
  void run(
      String table,
      List<Login> logins,
      int connections,
      Work work,
      Function<@Nullable Throwable, TableOutcome> end)
      throws IOException {
    Tasks.checkNotStopped();
    String prefix = configured ? table + ": " : "";
    Throwable failure = null;
    try {
      work.run(connect(logins, connections), reporter(prefix));
    } catch (IOException | RuntimeException | OutOfMemoryError e) {
      if (Failures.isStop(e)) {
        throw e;
      }
      failure = e;
      if (e instanceof StuckTasksException) {
        // The next table would wait for ever for the connections that those tasks hold.
        closeAllBut(List.of());
      }
      context
          .reporter()
          .notice(
              "Error: "
                  + prefix
                  + Failures.explain(e)
                  + (verbose ? "\n" + Failures.stackTrace(e) : ""));
    }
    outcomes.add(end.apply(failure));
  }

  private List<SourceServer> connect(List<Login> logins, int connections) {
    closeAllBut(connections == poolSize ? logins : List.of());
    poolSize = connections;
    return logins.stream()
        .map(
            login ->
                open.computeIfAbsent(
                    login,
                    absent ->
                        new SourceServer(
                            Sources.connect(login, connections, reporter("")),
                            context.clock(),
                            reporter(""))))
        .toList();
  }

  private void closeAllBut(List<Login> kept) {
    for (Login login : List.copyOf(open.keySet())) {
      if (!kept.contains(login)) {
        requireNonNull(open.remove(login)).database().close();
      }
    }
  }

  /** Gives each warning once. */
  private Reporter reporter(String prefix) {
    Reporter terminal = context.reporter();
    return new Reporter() {
      @Override
      public void notice(String message) {
        terminal.notice(prefix + message);
      }

      @Override
      public synchronized void warning(Warning kind, String message) {
        if (warned.add(prefix + message)) {
          terminal.warning(kind, prefix + message);
        }
      }

      @Override
      public Progress progress(String phase, long expectedRows) {
        return terminal.progress(phase, expectedRows);
      }
    };
  }

  Result result() {
    List<String> lines =
        new ArrayList<>(outcomes.stream().flatMap(outcome -> outcome.lines().stream()).toList());
    List<TableOutcome> failed =
        outcomes.stream().filter(outcome -> outcome.failure() != null).toList();
    List<TableOutcome> different = outcomes.stream().filter(TableOutcome::differs).toList();
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("tables", outcomes.stream().map(TableOutcome::summary).toList());
    if (configured) {
      lines.add(
          Words.count(outcomes.size(), "table")
              + ": "
              + (outcomes.size() - failed.size() - different.size())
              + " succeeded"
              + naming(different, "with differences")
              + naming(failed, "failed"));
    }
    if (failed.isEmpty()) {
      return new Result(different.isEmpty() ? Result.SUCCESS : Result.DIFFERENCES, lines, fields);
    }
    Throwable first = requireNonNull(failed.get(0).failure());
    fields.put("error", configured ? lines.get(lines.size() - 1) : Failures.explain(first));
    return new Result(
        !configured && first instanceof UsageException ? Result.WRONG_USAGE : Result.FAILURE,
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
