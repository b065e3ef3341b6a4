package dev.ladle.cli.sync;

import static java.util.Objects.requireNonNull;

import dev.ladle.cli.command.CommandContext;
import dev.ladle.cli.command.Parsers;
import dev.ladle.cli.command.Subcommand;
import dev.ladle.cli.command.Values;
import dev.ladle.cli.config.ConfigFile;
import dev.ladle.cli.config.ConfigKeys;
import dev.ladle.cli.config.ConfigReader;
import dev.ladle.cli.config.TablePatterns;
import dev.ladle.cli.options.CopyFinder;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Words;
import dev.ladle.common.storage.Storage;
import dev.ladle.tables.manifest.SyncMode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;

/** Runs a command for the tables of a file. Every command reads the file that {@code sync} does. */
public final class ConfigOptions {
  /** Makes something of one table's options. */
  interface Reading<C, T> {
    T of(C command) throws IOException;
  }

  /**
   * A command as the file's top level has it, and as each table has it.
   *
   * @param places where each table is written, for errors
   * @param areNamed whether there can be several, so that messages must name each
   * @param levels the options of each command, as they were given
   * @param all the file's tables, whether they are chosen or not
   * @param sharedColumns the columns that are masked or excluded for every table
   */
  record Tables<C extends Subcommand>(
      C shared,
      List<C> commands,
      List<String> places,
      boolean areNamed,
      List<Supplier<C>> all,
      List<String> sharedColumns,
      List<List<Map<String, List<String>>>> levels) {
    /** Gives each command what its table has stored and the user has left out. */
    <T> List<T> eachStored(
        Supplier<C> blank,
        Function<C, CopyFinder> copy,
        Storage storage,
        @Nullable Reporter recovery,
        Reading<StoredSettings<C>, T> reading)
        throws IOException {
      Iterator<List<Map<String, List<String>>>> given = levels.iterator();
      return each(
          command ->
              reading.of(
                  StoredSettings.of(
                      command,
                      blank,
                      given.next(),
                      StoredSettings.find(() -> copy.apply(command), recovery),
                      storage)));
    }

    <T> List<T> each(Reading<C, T> reading) throws IOException {
      List<T> results = new ArrayList<>();
      for (C command : commands) {
        try {
          results.add(reading.of(command));
        } catch (UsageException e) {
          throw new UsageException(places.get(results.size()) + e.getMessage()).like(e);
        }
      }
      return results;
    }
  }

  private static final Set<String> COMMAND_LINE_ONLY =
      Set.of("config", "only", "json", "verbose", "help", "h", "P");

  @Option(
      names = "--config",
      paramLabel = "FILE",
      description = "A YAML file with options and tables. The command line overrides it.")
  private @Nullable Path file;

  @Option(names = "--only", paramLabel = "TABLES", description = "Just these of its tables.")
  private @Nullable String only;

  boolean isGiven() {
    return file != null;
  }

  /** {@code lister} gives the names that a pattern chooses among. */
  <C extends Subcommand> Tables<C> tables(
      CommandContext context, C typed, Supplier<C> blank, Reading<C, List<String>> lister)
      throws IOException {
    Map<String, List<String>> overrides = context.options();
    boolean byPattern = overrides.containsKey(TablePatterns.OPTION);
    if (file == null && only != null) {
      throw new UsageException(
          "--only chooses among the tables of --config. Give that too, or use --table.");
    }
    if (file == null && !byPattern) {
      if (overrides.containsKey(TablePatterns.EXCLUDED)) {
        throw new UsageException(
            "--exclude-tables narrows --table-pattern. Give that too, or leave it out.");
      }
      return new Tables<>(
          typed,
          List.of(typed),
          List.of(""),
          false,
          List.of(),
          List.of(),
          List.of(List.of(overrides)));
    }
    if (overrides.containsKey("--table") || (file != null && byPattern)) {
      throw new UsageException(
          file == null
              ? "Give only one of --table and --table-pattern."
              : "--config names the tables. Choose among them with --only, not --table.");
    }
    ConfigFile config =
        file == null
            ? new ConfigFile(
                Map.of(),
                List.of(
                    new ConfigFile.Table(
                        requireNonNull(overrides.get(TablePatterns.OPTION)).get(0), 0, overrides)))
            : reader(file, context, blank.get()).read();
    List<ConfigFile.Table> all =
        TablePatterns.expand(
            config,
            overrides,
            entry -> lister.of(parse(blank.get(), levels(config, entry, overrides))),
            context.reporter());
    List<ConfigFile.Table> chosen = choose(all);
    // What stands under a pattern is said of several tables too.
    List<String> sharedColumns =
        Stream.concat(
                Stream.of(config.defaults(), overrides),
                config.tables().stream()
                    .map(ConfigFile.Table::options)
                    .filter(entry -> entry.containsKey(TablePatterns.OPTION)))
            .flatMap(
                level ->
                    Settings.ADDITIVE.stream()
                        .flatMap(option -> Settings.entries(level.getOrDefault(option, List.of()))))
            .map(Settings::columnOf)
            .toList();
    return new Tables<>(
        parse(blank.get(), List.of(config.defaults(), overrides)),
        chosen.stream().map(table -> parse(blank.get(), levels(config, table, overrides))).toList(),
        chosen.stream()
            .map(table -> file == null ? "" : file + ", line " + table.line() + ": ")
            .toList(),
        true,
        all.stream()
            .<Supplier<C>>map(table -> () -> parse(blank.get(), levels(config, table, overrides)))
            .toList(),
        sharedColumns,
        chosen.stream().map(table -> levels(config, table, overrides)).toList());
  }

  static ConfigReader reader(Path file, CommandContext context, Subcommand running) {
    return new ConfigReader(
        file,
        context.environment(),
        new ConfigKeys(
            ConfigKeys.parser(new SyncCommand()),
            Parsers.specOf(new TableOptions()),
            Parsers.of(running).getCommandSpec(),
            COMMAND_LINE_ONLY));
  }

  /** What is said of all tables does not reach one whose mode has no use for it. */
  private static List<Map<String, List<String>>> levels(
      ConfigFile config, ConfigFile.Table table, Map<String, List<String>> overrides) {
    SyncMode mode =
        Stream.of(overrides, table.options(), config.defaults())
            .flatMap(level -> level.getOrDefault("--mode", List.of()).stream())
            .findFirst()
            .map(name -> SyncMode.valueOf(name.toUpperCase(Locale.ROOT)))
            .orElse(SyncMode.MERGE);
    List<Map<String, List<String>>> levels =
        List.of(
            new LinkedHashMap<>(config.defaults()),
            table.options(),
            new LinkedHashMap<>(overrides));
    ModeOptions.unusedIn(mode)
        .forEach(option -> List.of(0, 2).forEach(level -> levels.get(level).remove(option)));
    // An append table that has a check column keeps to it, unless its own entry says otherwise.
    if (mode == SyncMode.APPEND
        && levels.stream()
            .anyMatch(level -> !level.getOrDefault("--check-column", List.of()).isEmpty())) {
      List.of(0, 2).forEach(level -> levels.get(level).remove("--changes"));
    }
    return levels;
  }

  private List<ConfigFile.Table> choose(List<ConfigFile.Table> tables) {
    List<String> names = tables.stream().map(ConfigFile.Table::name).toList();
    if (only == null) {
      return tables;
    }
    List<String> wanted = Values.names(only);
    for (String name : wanted) {
      if (!names.contains(name)) {
        throw new UsageException(
            "--only names %s, which is not in %s%s",
            Words.quoted(name),
            file,
            Parsers.nearest(name, names)
                .map(near -> ". The nearest is " + near + ".")
                .orElse(". Give names as they stand under 'tables'."));
      }
    }
    return tables.stream().filter(table -> wanted.contains(table.name())).toList();
  }

  /** Options that only other commands have are skipped. */
  static <C extends Subcommand> C parse(C blank, List<Map<String, List<String>>> levels) {
    Map<String, List<String>> options = Settings.join(levels);
    CommandLine parser = ConfigKeys.parser(blank);
    List<String> arguments = new ArrayList<>();
    options.forEach(
        (name, values) -> {
          OptionSpec option = parser.getCommandSpec().findOption(name);
          if (option != null) {
            arguments.addAll(ConfigKeys.arguments(option, values));
          }
        });
    Parsers.parse(parser, arguments);
    return blank;
  }
}
