package dev.ladle.cli.imports;

import static java.util.Objects.requireNonNull;

import dev.ladle.cli.command.CommandContext;
import dev.ladle.cli.command.Parsers;
import dev.ladle.cli.command.Result;
import dev.ladle.cli.command.Subcommand;
import dev.ladle.cli.options.JsonOption;
import dev.ladle.cli.options.StorageOptions;
import dev.ladle.cli.sqoop.ToolArguments;
import dev.ladle.common.run.UsageException;
import dev.ladle.tables.directory.DirectoryLock;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    description = "Save a command under a name. A saved incremental import remembers its place.",
    footer = {
      "  ladle job --create orders -- import --connect jdbc:mysql://db/shop --username etl \\",
      "      --password-file pw --table orders --incremental append --check-column id",
      "  ladle job --exec orders",
      "  ladle job --exec orders -- --target-dir /data/elsewhere"
    })
public final class JobCommand extends Subcommand {

  private final Function<String, CommandLine> tools;

  @Option(
      names = "--create",
      paramLabel = "NAME",
      description = "Save the command that follows --.")
  private @Nullable String create;

  @Option(
      names = "--exec",
      paramLabel = "NAME",
      description = "Run a job. Options after -- hold for this run.")
  private @Nullable String exec;

  @Option(
      names = "--show",
      paramLabel = "NAME",
      description = "Print a job's options and last value.")
  private @Nullable String show;

  @Option(names = "--delete", paramLabel = "NAME", description = "Forget a job. Its data stays.")
  private @Nullable String delete;

  @Option(names = "--list", description = "Print the jobs' names.")
  private boolean list;

  @Option(
      names = "--import-sqoop",
      paramLabel = "DIR",
      description =
          "Take over the jobs of a Sqoop metastore, such as ~/.sqoop, with their last values.")
  private @Nullable Path sqoop;

  @Option(
      names = "--meta-connect",
      paramLabel = "DIR",
      description = "The local directory of jobs (LADLE_JOBS_DIR, else ~/.ladle/jobs).")
  private @Nullable String place;

  @Parameters(
      paramLabel = "ARGUMENTS",
      description = "The command to save, or options for one run.")
  private List<String> rest = new ArrayList<>();

  // These are passed on to the job's own command.
  @Mixin private StorageOptions hadoop = new StorageOptions();
  @Mixin JsonOption json;

  public JobCommand(Function<String, CommandLine> tools) {
    this.tools = tools;
  }

  @Override
  public Result run(CommandContext context) throws IOException {
    if (Stream.of(create, exec, show, delete, sqoop).filter(Objects::nonNull).count()
            + (list ? 1 : 0)
        != 1) {
      throw new UsageException(
          "Give exactly one of --create, --exec, --show, --delete, --list and --import-sqoop.");
    }
    if (create == null && exec == null && !rest.isEmpty()) {
      throw new UsageException("Only --create and --exec take arguments after --. Leave them out.");
    }
    JobStore store = store(context);
    if (list) {
      return new Result(Result.SUCCESS, store.names(), Map.of("jobs", store.names()));
    }
    if (sqoop != null) {
      return new JobCreator(store, context.reporter())
          .takeOver(sqoop, this::parserOf, context.remedies());
    }
    if (show != null) {
      return show(store.read(show), show);
    }
    if (create != null) {
      return create(store, create, context);
    }
    String name = exec != null ? exec : requireNonNull(delete);
    store.require(name);
    try (DirectoryLock lock = store.lock(name)) {
      lock.checkHeld();
      if (exec != null) {
        return exec(store, name, context);
      }
      store.delete(name);
      return Result.text("Deleted the job " + name + ".");
    }
  }

  private JobStore store(CommandContext context) {
    if (place != null && !place.startsWith("jdbc:")) {
      if (place.isEmpty() || place.matches("\\w+:/.*")) {
        throw new UsageException(
            "--meta-connect must name a local directory, as in /var/lib/ladle/jobs.");
      }
      return new JobStore(Path.of(place).toAbsolutePath());
    }
    String named = context.environment().getOrDefault("LADLE_JOBS_DIR", "");
    Path directory =
        named.isEmpty()
            ? Path.of(
                context.environment().getOrDefault("HOME", System.getProperty("user.home")),
                ".ladle",
                "jobs")
            : Path.of(named);
    if (place != null) {
      context
          .reporter()
          .notice(
              "Ladle needs no metastore for its jobs, so --meta-connect is ignored. They are files"
                  + " in "
                  + directory
                  + ".");
    }
    return new JobStore(directory.toAbsolutePath());
  }

  private Result create(JobStore store, String name, CommandContext context) throws IOException {
    String tool = rest.isEmpty() ? "" : rest.get(0);
    CommandLine parser = parserOf(tool);
    ToolArguments given = withHadoopOptions(parser, rest.subList(1, rest.size()), context);
    new JobCreator(store, context.reporter()).create(name, tool, given, false, null);
    return Result.text("Saved the job " + name + " in " + store.directory() + ".");
  }

  private Result exec(JobStore store, String name, CommandContext context) throws IOException {
    SavedJob job = store.read(name);
    CommandLine parser = parserOf(job.tool());
    context.remedies().options().addAll(parser.getCommandSpec().optionsMap().keySet());
    ToolArguments overrides = withHadoopOptions(parser, rest, context);
    ToolArguments all =
        JobSecrets.forRun(
            job, ToolArguments.read(parser, job.arguments()), overrides, context.environment());
    Subcommand command = Parsers.parse(parser, all.forPicocli(context.reporter()));
    if (parser.isUsageHelpRequested()) {
      return Parsers.help(parser);
    }
    return command instanceof ImportCommand importing && importing.isIncremental()
        ? new IncrementalJob(store, name, job)
            .run(importing, overrides.has("--last-value"), context)
        : command.run(context);
  }

  private CommandLine parserOf(String tool) {
    if (!ToolArguments.TOOLS.contains(tool) || tool.equals("job")) {
      throw new UsageException(
          "A job saves one of Sqoop's tools. Name it after -- and a space, as in job --create NAME"
              + " -- import ...");
    }
    return tools.apply(tool);
  }

  private ToolArguments withHadoopOptions(
      CommandLine parser, List<String> words, CommandContext context) {
    Set<String> names = Parsers.specOf(hadoop).optionsMap().keySet();
    List<String> own = context.arguments().subList(1, context.arguments().size());
    ToolArguments passedOn =
        ToolArguments.read(tools.apply("job"), own).only(given -> names.contains(given.name()));
    return ToolArguments.read(parser, words)
        .over(new ToolArguments(parser, passedOn.options(), List.of()));
  }

  private Result show(SavedJob job, String name) {
    ToolArguments saved = ToolArguments.read(parserOf(job.tool()), job.arguments());
    String lastValue =
        Stream.concat(
                Stream.ofNullable(job.lastValue()),
                saved.options().stream()
                    .filter(given -> given.name().equals("--last-value"))
                    .map(ToolArguments.Given::value))
            .findFirst()
            .orElse(null);
    List<String> lines =
        new ArrayList<>(List.of("Job: " + name, "Tool: " + job.tool(), "Options:"));
    saved
        .only(given -> !given.name().equals("--last-value"))
        .options()
        .forEach(given -> lines.add("  " + String.join(" ", given.words())));
    if (lastValue != null) {
      // Scripts look for Sqoop's name for this value.
      lines.add("incremental.last.value = " + lastValue);
    }
    if (job.pending() != null) {
      lines.add("A run has begun and not ended. The next --exec finds out whether it published.");
    }
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    fields.put("job", name);
    fields.put("tool", job.tool());
    fields.put("arguments", job.arguments());
    fields.put("nextLastValue", lastValue);
    return new Result(Result.SUCCESS, lines, fields);
  }
}
