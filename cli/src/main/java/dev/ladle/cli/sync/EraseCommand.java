package dev.ladle.cli.sync;

import dev.ladle.cli.command.CommandContext;
import dev.ladle.cli.command.Result;
import dev.ladle.cli.command.Subcommand;
import dev.ladle.cli.config.TablePatterns;
import dev.ladle.cli.options.ConnectionOptions;
import dev.ladle.cli.options.ForeignTextOptions;
import dev.ladle.cli.options.JsonOption;
import dev.ladle.cli.options.ReadingOptions;
import dev.ladle.cli.options.StorageOptions;
import dev.ladle.cli.options.WarehouseOptions;
import dev.ladle.common.run.Engine;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Warning;
import dev.ladle.common.run.Words;
import dev.ladle.common.storage.Storage;
import dev.ladle.pipeline.erase.ByCondition;
import dev.ladle.pipeline.erase.ByPerson;
import dev.ladle.pipeline.erase.Erase;
import dev.ladle.pipeline.erase.Selector;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    description = {
      "Remove a person's rows, or the clear values of masked columns, from every stored period.",
      "Delete or anonymise the rows in the source first. It cannot be undone."
    },
    footer = {
      "  ladle erase --config nightly.yaml --person 77 --dry-run",
      "  ladle erase --config nightly.yaml --only users --where \"email = 'ann@example.com'\"",
      "  ladle erase --table users --warehouse-dir hdfs:///warehouse/shop --clear-values"
    })
public final class EraseCommand extends Subcommand {
  @Mixin private EraseOptions what;
  @Mixin private PersonColumnOption person;

  @Option(
      names = "--dry-run",
      description = "Count the rows of each table and day, and change nothing.")
  private boolean dryRun;

  @Mixin private ConnectionOptions connection;
  @Mixin private WarehouseOptions warehouse;
  @Mixin private ConfigOptions config;
  @Mixin PatternOptions pattern;
  @Mixin private ParallelOption parallel;
  @Mixin private MaskKeyOption maskKey;
  @Mixin private ReadingOptions reading;
  @Mixin private ForeignTextOptions text;
  @Mixin WarningOptions warnings;
  @Mixin private StorageOptions storageOptions;
  @Mixin JsonOption json;

  @Override
  public Result run(CommandContext context) throws IOException {
    List<String> people = what.people();
    // A table that the source has dropped still has its copy, so a pattern chooses among those.
    TableSet<EraseCommand> tables =
        config.tables(
            context,
            this,
            EraseCommand::new,
            false,
            (command, taken, everything) ->
                List.copyOf(
                    command.warehouse.stored(command.storageOptions.open(context)).keySet()));
    Storage storage = tables.shared().storageOptions.open(context);
    List<EraseJob.Request> requests =
        tables.eachStored(
            command -> command.warehouse.finder(context, storage, command.connection::database),
            storage,
            dryRun ? null : context.reporter(),
            stored -> request(stored, people, tables.areNamed(), context, storage));
    ParallelOption atOnce = tables.shared().parallel;
    try (SourceServers servers = new SourceServers(context)) {
      TableRunner runner = new TableRunner(context, servers, tables.areNamed(), isVerbose());
      // A mistyped person must not cost one table its rows before another shows the mistake.
      if (requests.size() > 1 && !dryRun) {
        Result checked =
            runner
                .run(List.copyOf(jobs(requests, EraseJob.Step.CHECK)), atOnce, Engine.THREADS)
                .result(false);
        if (checked.exitCode() != Result.SUCCESS) {
          return new Result(
              checked.exitCode(), List.of("Nothing was erased from any table."), checked.fields());
        }
      }
      List<EraseJob> jobs = jobs(requests, dryRun ? EraseJob.Step.DRY_RUN : EraseJob.Step.ERASE);
      return receipt(
          runner.run(List.copyOf(jobs), atOnce, Engine.THREADS).result(false),
          jobs,
          people.size(),
          otherCopies(tables, storage),
          context);
    }
  }

  private static List<EraseJob> jobs(List<EraseJob.Request> requests, EraseJob.Step step) {
    return requests.stream().map(request -> new EraseJob(request, step)).toList();
  }

  private EraseJob.Request request(
      StoredSettings<EraseCommand> stored,
      List<String> people,
      boolean several,
      CommandContext context,
      Storage storage)
      throws IOException {
    EraseCommand own = stored.command();
    String name = own.warehouse.finder(context, storage, own.connection::database).name();
    TableOptions night = stored.asNight(name, own.warehouse.mode()).command().table;
    TablePlace place = night.place(context, storage, stored.entry());
    if (what.clearValues) {
      return new EraseJob.Request(
          place, List.of(), null, night.columns(storage), own.text.describe(), false);
    }
    Selector selector =
        what.condition != null
            ? new ByCondition(what.condition)
            : own.person.columns().isEmpty() ? null : new ByPerson(own.person.columns(), people);
    boolean inOwnEntry =
        stored.levels().stream()
            .anyMatch(
                level ->
                    level.containsKey(PersonColumnOption.NAME)
                        && level.containsKey("--table")
                        && !level.containsKey(TablePatterns.OPTION));
    return new EraseJob.Request(
        place,
        own.connection.logins(context, storage),
        selector == null
            ? null
            : new Erase.Request(
                selector,
                own.warehouse.namesTable() ? name : null,
                what.keepCurrent,
                own.maskKey.read(storage),
                own.text.describe(),
                own.reading.read()),
        null,
        own.text.describe(),
        several && !inOwnEntry);
  }

  /** Returns the copies in the file's warehouse that the file no longer names. */
  private static List<String> otherCopies(TableSet<EraseCommand> tables, Storage storage)
      throws IOException {
    return tables.areNamed()
        ? UnlistedCopies.of(tables, command -> command.warehouse, storage)
        : List.of();
  }

  private Result receipt(
      Result result, List<EraseJob> jobs, int people, List<String> others, CommandContext context) {
    if (result.exitCode() == Result.SUCCESS
        && jobs.stream().allMatch(job -> job.skipped() != null)) {
      throw new LadleException(
          jobs.stream().anyMatch(job -> "unlinked".equals(job.skipped()))
              ? "No table has a person column. Name it with --person-column, or as person-column in"
                  + " the config file."
              : "There is no copy to erase from. Check the table's name and --warehouse-dir.");
    }
    long found = jobs.stream().flatMap(job -> job.receipt().people().stream()).distinct().count();
    List<String> lines = new ArrayList<>(result.lines());
    if (result.exitCode() == Result.SUCCESS && people > 0) {
      lines.add("Found " + Words.number(found) + " of the " + Words.number(people) + " asked for.");
    }
    if (result.exitCode() == Result.SUCCESS
        && !what.clearValues
        && (people > 0
            ? found < people
            : jobs.stream()
                .allMatch(
                    job ->
                        job.receipt().periods().isEmpty() && job.receipt().loggedChanges() == 0))) {
      context
          .reporter()
          .warning(
              Warning.NO_MATCH,
              "%s. Unless an earlier run erased them, check the spelling: case and spaces matter.",
              people > 0
                  ? "No row was found for " + Words.number(people - found) + " of the people"
                  : "No row matches");
    }
    if (!others.isEmpty()) {
      lines.add(
          "Not searched, since they are not among the tables that were given: "
              + String.join(", ", others));
    }
    Map<String, Object> fields = new LinkedHashMap<>(result.fields());
    fields.putAll(
        Map.of(
            "dryRun",
            dryRun,
            "at",
            context.clock().instant().toString(),
            "people",
            people,
            "peopleFound",
            found,
            "otherTables",
            others));
    return new Result(result.exitCode(), lines, fields);
  }
}
