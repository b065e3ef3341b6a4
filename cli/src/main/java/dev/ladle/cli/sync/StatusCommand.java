package dev.ladle.cli.sync;

import static java.util.stream.Collectors.joining;

import dev.ladle.cli.command.CommandContext;
import dev.ladle.cli.command.Result;
import dev.ladle.cli.command.Subcommand;
import dev.ladle.cli.config.ConfigFile;
import dev.ladle.cli.config.TablePatterns;
import dev.ladle.cli.options.CatalogAccess;
import dev.ladle.cli.options.CopyFinder;
import dev.ladle.cli.options.JsonOption;
import dev.ladle.cli.options.SourceNameOption;
import dev.ladle.cli.options.StorageOptions;
import dev.ladle.cli.options.WarehouseOptions;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Tasks;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Warning;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Storage;
import dev.ladle.pipeline.status.TableStatus;
import dev.ladle.tables.Table;
import dev.ladle.tables.directory.DirectoryTable;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    description = {
      "Show each table's latest day, changes, gaps, last verification and last failure.",
      "It reads manifests only, and never connects to the database."
    },
    footer = {
      "  ladle status hdfs:///warehouse/shop",
      "  ladle status --config nightly.yaml --max-age 30h --json"
    })
public final class StatusCommand extends Subcommand {
  private enum Format {
    TABLE,
    PROMETHEUS
  }

  @Parameters(
      arity = "0..1",
      paramLabel = "DIR",
      description = "A warehouse, or one table's snapshots.")
  private @Nullable String directory;

  @Mixin private ConfigOptions config;
  @Mixin private WarehouseOptions warehouse;
  @Mixin private SourceNameOption source;
  @Mixin PatternOptions pattern;

  @Option(
      names = "--format",
      paramLabel = "HOW",
      description = "table (the default), or prometheus for the textfile collector.")
  private Format format = Format.TABLE;

  @Option(
      names = "--max-age",
      paramLabel = "TIME",
      description = "Also exit 1 if a table holds no complete copy this recent, as in 30h.")
  private @Nullable Duration maxAge;

  @Option(
      names = "--keep-monthly",
      description = "The days between monthly snapshots are not gaps.")
  private boolean keepMonthly;

  @Mixin private StorageOptions storageOptions;
  @Mixin JsonOption json;

  // With these, the line that sync has also serves here.
  @Option(names = "--username")
  @Nullable String username;

  @Option(names = "--password-file")
  @Nullable String passwordFile;

  @Override
  public List<String> unusedOptions() {
    return List.of("--username", "--password-file");
  }

  @Override
  public Result run(CommandContext context) throws IOException {
    if (directory != null && (config.isGiven() || warehouse.isGiven())) {
      throw new UsageException(
          "Give either a directory, or --config, or --warehouse-dir with --table.");
    }
    // With nothing to leave out, the warehouse's own directories name its tables.
    boolean narrowed =
        Stream.of("--only", TablePatterns.EXCLUDED).anyMatch(context.options()::containsKey);
    TableSet<StatusCommand> commands =
        config.tables(
            context,
            this,
            StatusCommand::new,
            narrowed && warehouse.suitsEveryTable(),
            (command, taken, everything) ->
                List.copyOf(
                    command.warehouse.stored(command.storageOptions.open(context)).keySet()));
    Storage storage = commands.shared().storageOptions.open(context);
    List<StatusSummary> tables =
        commands
            .each(entry -> commands.commandOf(entry).summaries(entry.group(), context, storage))
            .stream()
            .flatMap(List::stream)
            .toList();
    for (StatusSummary table : tables) {
      if (table.binlog() != null && table.binlog().expiresSoon()) {
        context
            .reporter()
            .warning(
                Warning.LOG_EXPIRY,
                "%s needs a part of the binary log that MySQL may purge from %s on. Run sync before"
                    + " then, or the days between cannot be exact.",
                table.table(),
                table.binlog().expiresAt());
      }
    }
    if (format == Format.PROMETHEUS) {
      if (context.arguments().contains("--json")) {
        throw new UsageException("Give only one of --json and --format prometheus.");
      }
      // The alerts come from the metrics, so a table's trouble must not keep a script from moving
      // them into place.

      return new Result(Result.SUCCESS, Metrics.lines(tables), Map.of());
    }
    List<String> problems =
        tables.stream()
            .filter(table -> !table.status().equals("ok"))
            .map(StatusSummary::problem)
            .toList();
    Map<String, Object> fields = new LinkedHashMap<>(Map.of("tables", tables));
    if (!problems.isEmpty()) {
      problems.forEach(problem -> context.reporter().notice("Error: " + problem));
      fields.put("error", String.join(" ", problems));
    }
    List<String> lines =
        new ArrayList<>(
            inColumns(
                Stream.concat(
                        Stream.of(StatusSummary.HEADINGS),
                        tables.stream().map(StatusSummary::cells))
                    .toList()));
    tables.forEach(table -> lines.addAll(table.notes()));
    List<String> unlisted =
        config.isGiven()
            ? UnlistedCopies.of(commands, command -> command.warehouse, storage)
            : List.of();
    fields.put("unlisted", unlisted);
    if (!unlisted.isEmpty()) {
      lines.add(
          "In the warehouse, but not among the file's tables: "
              + String.join(", ", unlisted)
              + ".");
    }
    return new Result(problems.isEmpty() ? Result.SUCCESS : Result.FAILURE, lines, fields);
  }

  private List<StatusSummary> summaries(
      ConfigFile.Group group, CommandContext context, Storage storage) throws IOException {
    List<CopyFinder> tables =
        warehouse.namesOneCopy()
            ? List.of(warehouse.finder(context, storage, source::database))
            : find(
                directory != null ? storage.resolve(directory) : warehouse.narrowest(storage),
                CatalogAccess.opener(storage));
    List<StatusSummary> summaries = new ArrayList<>();
    for (CopyFinder table : tables) {
      try {
        summaries.add(
            StatusSummary.of(
                group.label(table.name()),
                TableStatus.of(table.open(context.reporter()), keepMonthly, context.reporter()),
                maxAge,
                context.clock().instant()));
      } catch (LadleException | IOException e) {
        Tasks.checkNotStopped();
        summaries.add(StatusSummary.damaged(group.label(table.name()), context.explain(e)));
      }
    }
    return summaries;
  }

  private static List<CopyFinder> find(Location directory, Table.Opener opener) throws IOException {
    Map<String, Table> tables = DirectoryTable.findSnapshots(directory, opener);
    if (tables.isEmpty()) {
      throw new LadleException(
          directory
              + " holds no snapshots. Name the --warehouse-dir that sync writes to, or give"
              + " --config.");
    }
    return tables.entrySet().stream()
        .map(
            table ->
                new CopyFinder(
                    table.getKey(), table.getValue().location(), null, null, null, null, opener))
        .toList();
  }

  private static List<String> inColumns(List<List<String>> rows) {
    String format =
        IntStream.range(0, rows.get(0).size())
            .mapToObj(
                column ->
                    "%-"
                        + rows.stream()
                            .mapToInt(row -> row.get(column).length())
                            .max()
                            .orElseThrow()
                        + "s")
            .collect(joining("  "));
    return rows.stream()
        .map(row -> String.format(Locale.ROOT, format, row.toArray()).stripTrailing())
        .toList();
  }
}
