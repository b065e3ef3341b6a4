package dev.ladle.cli.command;

import dev.ladle.common.run.Engine;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.RunContext;
import java.io.PrintWriter;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * The environment, output and clock of one command.
 *
 * @param out for results too large to return
 * @param arguments the command's name and options, as typed
 * @param options the values of each option that was given, by its longest name
 * @param json whether standard output is to hold one JSON object and nothing else
 * @param typedPassword the answer to {@code -P}, which is asked for once
 */
public record CommandContext(
    Map<String, String> environment,
    PrintWriter out,
    Reporter reporter,
    List<String> arguments,
    Map<String, List<String>> options,
    Host host,
    Remedies remedies,
    boolean json,
    AtomicReference<@Nullable String> typedPassword) {
  /** Shows part of the result at once. */
  public void print(List<String> lines) {
    if (!json) {
      synchronized (out) {
        reporter.makeRoom();
        lines.forEach(out::println);
        out.flush();
      }
    }
  }

  public String explain(Throwable failure) {
    return Failures.explain(failure, remedies);
  }

  public Clock clock() {
    return host.clock();
  }

  public RunContext tasks(Engine engine, Reporter ofTasks) {
    return new RunContext(engine, host.memory(), ofTasks, host.clock());
  }
}
