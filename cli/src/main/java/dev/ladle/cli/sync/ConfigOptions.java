package dev.ladle.cli.sync;

import dev.ladle.cli.command.CommandContext;
import dev.ladle.cli.command.Parsers;
import dev.ladle.cli.command.Subcommand;
import dev.ladle.cli.command.Values;
import dev.ladle.cli.config.ConfigFile;
import dev.ladle.cli.config.ConfigKeys;
import dev.ladle.cli.config.ConfigReader;
import dev.ladle.cli.config.TablePatterns;
import dev.ladle.common.run.Glob;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Words;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/**
 * Finds the tables that a command is to run for. Every command reads the file that {@code sync}
 * does.
 */
public final class ConfigOptions {
  /** Gives the names that a pattern chooses among. */
  interface Lister<C> {
    /**
     * {@code taken} says which names the pattern takes, and {@code everything} that none was given.
     */
    List<String> tables(C command, Predicate<String> taken, boolean everything) throws IOException;
  }

  private static final Set<String> COMMAND_LINE_ONLY =
      Set.of("config", "only", "json", "verbose", "help", "h", "P");

  // With one of these, a missing --table is a slip.
  private static final List<String> OF_ONE_TABLE =
      List.of("--columns", "--where", "--merge-key", "--split-by", "--shard-tables");

  @Option(
      names = "--config",
      paramLabel = "FILE",
      description = "A YAML file with options and tables. The command line overrides it.")
  private @Nullable Path file;

  @Option(
      names = "--only",
      paramLabel = "TABLES",
      description = "Just these of the file's or the database's tables.")
  private @Nullable String only;

  boolean isGiven() {
    return file != null;
  }

  /**
   * {@code mayTakeAll} says that the options name no single table's place, and so can mean every
   * table.
   */
  <C extends Subcommand> TableSet<C> tables(
      CommandContext context, C typed, Supplier<C> blank, boolean mayTakeAll, Lister<C> lister)
      throws IOException {
    TableSet<C> tables =
        tablesAndRefusals(context, typed, blank, mayTakeAll, lister, command -> {});
    for (LadleException refusal : tables.refused().values()) {
      throw refusal;
    }
    return tables;
  }

  /**
   * What a pattern finds is not the user's slip, so an odd name or a source that cannot be listed
   * fails alone. {@code placing} throws if a table's copy cannot be named.
   */
  <C extends Subcommand> TableSet<C> tablesAndRefusals(
      CommandContext context,
      C typed,
      Supplier<C> blank,
      boolean mayTakeAll,
      Lister<C> lister,
      PatternFinds.Placing<C> placing)
      throws IOException {
    Map<String, List<String>> overrides = context.options();
    CommandParser<C> parser = new CommandParser<>(blank);
    boolean byPattern = overrides.containsKey(TablePatterns.OPTION);
    boolean everything =
        file == null
            && !byPattern
            && mayTakeAll
            && OF_ONE_TABLE.stream().noneMatch(overrides::containsKey);
    if (file == null && !byPattern && !everything) {
      if (only != null || overrides.containsKey(TablePatterns.EXCLUDED)) {
        throw new UsageException(
            "%s chooses among the tables of --config or --table-pattern. Give one of those too, or"
                + " use --table alone.",
            only != null ? "--only" : TablePatterns.EXCLUDED);
      }
      List<TableEntry> one = List.of(TableEntry.ofCommandLine(overrides));
      return new TableSet<>(typed, one, Map.of(), one, false, List.of(), parser);
    }
    if (overrides.containsKey("--table") || (file != null && byPattern)) {
      throw new UsageException(
          file == null
              ? "Give only one of --table and --table-pattern."
              : "--config names the tables. Choose among them with --only, not --table.");
    }

    ConfigFile config =
        file == null ? ofPattern(overrides) : reader(file, context, blank.get()).read();
    Function<ConfigFile.Table, TableEntry> entryOf =
        table ->
            file == null
                ? new TableEntry(table.group(), "", List.of(), table.options(), Map.of())
                : new TableEntry(
                    table.group(),
                    file + ", line " + table.line() + ": ",
                    config.above(table),
                    table.options(),
                    overrides);
    PatternFinds<C> finds = new PatternFinds<>(parser, entryOf, placing);
    List<TableEntry> all =
        Stream.concat(
                TablePatterns.expand(
                        config,
                        overrides,
                        pattern ->
                            finds.list(
                                pattern,
                                config.tables().size() > 1,
                                name -> TablePatterns.takes(config, pattern, overrides, name),
                                lister,
                                everything),
                        context.reporter())
                    .stream()
                    .map(entryOf),
                finds.unlisted().stream())
            .toList();
    if (everything && all.isEmpty()) {
      throw new LadleException(
          "There is no table to go through. Check --connect, --warehouse-dir and --exclude-tables,"
              + " and GRANT the account SELECT.");
    }
    List<TableEntry> chosen = new ArrayList<>();
    Map<String, LadleException> refused = new LinkedHashMap<>();
    for (TableEntry entry : choose(all, finds.unlisted())) {
      finds
          .refusalOf(entry)
          .ifPresentOrElse(refusal -> refused.put(entry.label(), refusal), () -> chosen.add(entry));
    }
    return new TableSet<>(
        parser.parse(List.of(config.defaults(), overrides)),
        chosen,
        refused,
        all,
        true,
        sharedColumns(config, overrides),
        parser);
  }

  private static ConfigFile ofPattern(Map<String, List<String>> overrides) {
    Map<String, List<String>> options = new LinkedHashMap<>(overrides);
    String pattern = options.computeIfAbsent(TablePatterns.OPTION, absent -> List.of("*")).get(0);
    return new ConfigFile(
        Map.of(), List.of(new ConfigFile.Table(pattern, 0, ConfigFile.Group.NONE, options)));
  }

  /** What stands under a pattern is said of several tables too. */
  private static List<String> sharedColumns(
      ConfigFile config, Map<String, List<String>> overrides) {
    return Stream.of(
            Stream.of(overrides),
            config.tables().stream().flatMap(entry -> config.above(entry).stream()).distinct(),
            config.tables().stream()
                .filter(ConfigFile.Table::isPattern)
                .map(ConfigFile.Table::options))
        .flatMap(levels -> levels)
        .flatMap(
            level ->
                Settings.ADDITIVE.stream()
                    .flatMap(option -> Settings.entries(level.getOrDefault(option, List.of()))))
        .map(Settings::columnOf)
        .toList();
  }

  static ConfigReader reader(Path file, CommandContext context, Subcommand running) {
    return new ConfigReader(
        file,
        context.environment(),
        new ConfigKeys(
            ConfigKeys.parser(new SyncCommand()),
            Parsers.specOf(new TableOptions()),
            Parsers.offered(Parsers.of(running)).getCommandSpec(),
            COMMAND_LINE_ONLY));
  }

  /** A bare name means that table in every group, and GROUP/ all of a group's tables. */
  private List<TableEntry> choose(List<TableEntry> tables, List<TableEntry> unlisted) {
    if (only == null) {
      return tables;
    }
    BiPredicate<TableEntry, String> means =
        (table, name) ->
            name.equals(table.label())
                || name.equals(table.table())
                || name.equals(table.group().name() + "/")
                || (unlisted.contains(table)
                    && (Glob.matches(table.label(), name)
                        || (!name.contains("/") && Glob.matches(table.table(), name))));
    List<String> wanted = Values.names(only);
    for (String name : wanted) {
      if (tables.stream().noneMatch(table -> means.test(table, name))) {
        throw new UsageException(
            "--only names %s, which is not in %s%s",
            Words.quoted(name),
            file == null ? "the database, or is left out" : file,
            Parsers.nearest(name, tables.stream().map(TableEntry::label).toList())
                .map(near -> ". The nearest is " + near + ".")
                .orElse(file == null ? "." : ". Give names as they stand under 'tables'."));
      }
    }
    return tables.stream()
        .filter(table -> wanted.stream().anyMatch(name -> means.test(table, name)))
        .toList();
  }
}
