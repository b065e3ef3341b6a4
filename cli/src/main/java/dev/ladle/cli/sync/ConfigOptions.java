package dev.ladle.cli.sync;

import dev.ladle.cli.command.CommandContext;
import dev.ladle.cli.command.Parsers;
import dev.ladle.cli.command.Subcommand;
import dev.ladle.cli.command.Values;
import dev.ladle.cli.config.ConfigFile;
import dev.ladle.cli.config.ConfigKeys;
import dev.ladle.cli.config.ConfigReader;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Words;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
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
   */
  record Tables<C>(C shared, List<C> commands, List<String> places) {
    <T> List<T> each(Reading<C, T> reading) throws IOException {
      List<T> results = new ArrayList<>();
      for (C command : commands) {
        try {
          results.add(reading.of(command));
        } catch (UsageException e) {
          throw new UsageException(places.get(results.size()) + e.getMessage());
        }
      }
      return results;
    }
  }

  private static final Set<String> COMMAND_LINE_ONLY =
      Set.of("config", "only", "json", "verbose", "help", "h", "P");
  // One of these at a later level replaces the others.
  private static final List<Set<String>> ALTERNATIVES =
      List.of(
          Set.of("--password", "--password-file", "--password-alias", "-P"),
          Set.of("--as-parquetfile", "--as-orcfile", "--as-avrodatafile", "--as-textfile"));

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

  <C extends Subcommand> Tables<C> tables(CommandContext context, C typed, Supplier<C> blank) {
    if (file == null) {
      if (only != null) {
        throw new UsageException(
            "--only chooses among the tables of --config. Give that too, or use --table.");
      }
      return new Tables<>(typed, List.of(typed), List.of(""));
    }
    ConfigFile config =
        new ConfigReader(
                file,
                context.environment(),
                new ConfigKeys(
                    ConfigKeys.parser(new SyncCommand()),
                    Parsers.specOf(new TableOptions()),
                    Parsers.of(blank.get()).getCommandSpec(),
                    COMMAND_LINE_ONLY))
            .read();
    Map<String, List<String>> overrides = typedOptions(context, blank.get());
    if (overrides.containsKey("--table")) {
      throw new UsageException(
          "--config names the tables. Choose among them with --only, not --table.");
    }
    List<ConfigFile.Table> chosen = choose(config.tables());
    return new Tables<>(
        parse(blank.get(), List.of(config.defaults(), overrides)),
        chosen.stream()
            .map(
                table -> parse(blank.get(), List.of(config.defaults(), table.options(), overrides)))
            .toList(),
        chosen.stream().map(table -> file + ", line " + table.line() + ": ").toList());
  }

  private static Map<String, List<String>> typedOptions(CommandContext context, Subcommand blank) {
    CommandLine parser = Parsers.of(blank);
    Parsers.parse(parser, context.arguments().subList(1, context.arguments().size()));
    Map<String, List<String>> options = new LinkedHashMap<>();
    parser
        .getParseResult()
        .matchedOptionsSet()
        .forEach(
            option ->
                options.put(
                    option.longestName(),
                    option.arity().max() == 0
                        ? List.of(String.valueOf(option.<Object>getValue()))
                        : option.originalStringValues()));
    return options;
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

  /** Each level overrides the one before. Options that only other commands have are skipped. */
  private static <C extends Subcommand> C parse(C blank, List<Map<String, List<String>>> levels) {
    Map<String, List<String>> options = new LinkedHashMap<>();
    for (Map<String, List<String>> level : levels) {
      for (Set<String> alternatives : ALTERNATIVES) {
        if (alternatives.stream()
            .map(level::get)
            .anyMatch(values -> values != null && !values.equals(List.of("false")))) {
          options.keySet().removeAll(alternatives);
        }
      }
      options.putAll(level);
    }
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
