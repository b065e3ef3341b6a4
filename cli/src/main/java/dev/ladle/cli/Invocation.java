package dev.ladle.cli;

import static java.util.Objects.requireNonNullElse;

import com.google.gson.GsonBuilder;
import dev.ladle.cli.command.CommandContext;
import dev.ladle.cli.command.Failures;
import dev.ladle.cli.command.Host;
import dev.ladle.cli.command.Parsers;
import dev.ladle.cli.command.Remedies;
import dev.ladle.cli.command.Result;
import dev.ladle.cli.command.Subcommand;
import dev.ladle.cli.sqoop.ConnectorArguments;
import dev.ladle.cli.sqoop.OptionsFile;
import dev.ladle.cli.sqoop.ToolArguments;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Warning;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Clock;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;

/** One run of the program. */
public final class Invocation {
  private final Map<String, String> environment;
  private final PrintWriter out;
  private final PrintWriter err;
  private final Host host;
  private final Set<String> offered = new HashSet<>();
  private final Remedies remedies = new Remedies(offered);
  private final Terminal terminal;
  private boolean json;
  private boolean verbose;

  public Invocation(Map<String, String> environment, PrintWriter out, PrintWriter err) {
    this(environment, out, err, Host.thisMachine(Clock.systemUTC()));
  }

  public Invocation(Map<String, String> environment, PrintWriter out, PrintWriter err, Host host) {
    this.host = host;
    this.environment = environment;
    this.out = out;
    this.err = err;
    this.terminal = new Terminal(err, remedies);
  }

  /** Returns the exit code. */
  public int run(List<String> typed) {
    long start = System.nanoTime();
    Result result;
    List<String> arguments = typed;
    try {
      arguments = OptionsFile.expand(typed);
      // Libraries read this once, when they first log.
      System.getProperties()
          .putIfAbsent(
              "org.slf4j.simpleLogger.defaultLogLevel",
              arguments.contains("--verbose") ? "info" : "off");
      result = dispatch(arguments);
    } catch (IOException | RuntimeException | OutOfMemoryError e) {
      String message = Failures.explain(e, remedies);
      terminal.notice(
          "Error: " + message + (verbose ? "\n" + Failures.stackTrace(e).stripTrailing() : ""));
      result =
          new Result(
              e instanceof UsageException ? Result.WRONG_USAGE : Result.FAILURE,
              List.of(),
              Map.of("error", message));
    }
    if (json) {
      out.println(
          asJson(
              arguments.get(0),
              result,
              Duration.ofNanos(System.nanoTime() - start).toMillis() / 1000.0));
    } else {
      result.lines().forEach(out::println);
    }
    err.flush();
    // A full disk or a closed pipe must not pass for a whole answer.
    return out.checkError() && result.exitCode() == Result.SUCCESS
        ? Result.FAILURE
        : result.exitCode();
  }

  private Result dispatch(List<String> arguments) throws IOException {
    if (arguments.isEmpty()) {
      err.println(Commands.overview());
      return new Result(Result.WRONG_USAGE, List.of(), Map.of());
    }
    String name = arguments.get(0);
    List<String> options = arguments.subList(1, arguments.size());
    if (Set.of("help", "--help", "-h").contains(name)) {
      return options.isEmpty()
          ? Result.text(Commands.overview())
          : Parsers.help(Commands.named(options.get(0)));
    }
    if (Set.of("version", "--version", "-V").contains(name)) {
      return Result.text(
          "Ladle "
              + requireNonNullElse(
                  Main.class.getPackage().getImplementationVersion(), "(not packaged)"));
    }
    CommandLine parser = Commands.named(name);
    offered.addAll(parser.getCommandSpec().optionsMap().keySet());
    json |= options.contains("--json") && parser.getCommandSpec().findOption("--json") != null;
    if (ToolArguments.TOOLS.contains(name)) {
      options = ToolArguments.read(parser, options).forPicocli(terminal);
    } else {
      options = ConnectorArguments.inline(parser, options);
    }
    Subcommand command = Parsers.parse(parser, options);
    if (parser.isUsageHelpRequested()) {
      json = false;
      return Parsers.help(parser);
    }
    verbose |= command.isVerbose();
    List<String> unused =
        command.unusedOptions().stream().filter(parser.getParseResult()::hasMatchedOption).toList();
    if (!unused.isEmpty()) {
      terminal.warning(
          Warning.IGNORED_OPTION,
          "Ignoring %s, which ladle %s has no use for.",
          String.join(", ", unused),
          name);
    }
    return command.run(
        new CommandContext(
            environment,
            out,
            terminal,
            arguments,
            Parsers.given(parser),
            host,
            remedies,
            json,
            new AtomicReference<>()));
  }

  private String asJson(String command, Result result, double seconds) {
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    fields.put("command", command);
    fields.put("exitCode", result.exitCode());
    fields.put("error", null);
    fields.put("seconds", seconds);
    fields.put("warnings", terminal.warnings());
    fields.put("warningCodes", terminal.codes());
    fields.putAll(new TreeMap<>(result.fields()));
    return new GsonBuilder().serializeNulls().disableHtmlEscaping().create().toJson(fields);
  }
}
