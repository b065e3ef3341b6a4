package dev.ladle.cli.sync;

import dev.ladle.cli.command.Subcommand;
import dev.ladle.cli.config.ConfigFile;
import dev.ladle.cli.config.TablePatterns;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.UsageException;
import dev.ladle.extractor.source.SourceException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;

/** What the patterns of one run find, and which of that cannot be copied. */
final class PatternFinds<C extends Subcommand> {
  /** Works out where a table's copy lies. */
  interface Placing<C> {
    void place(C command) throws IOException;
  }

  private final CommandParser<C> parser;
  private final Function<ConfigFile.Table, TableEntry> entryOf;
  private final Placing<C> placing;
  private final List<TableEntry> unlisted = new ArrayList<>();
  private final Map<String, LadleException> refusals = new HashMap<>();

  PatternFinds(
      CommandParser<C> parser, Function<ConfigFile.Table, TableEntry> entryOf, Placing<C> placing) {
    this.parser = parser;
    this.entryOf = entryOf;
    this.placing = placing;
  }

  /** With {@code others} to run, a source that does not answer fails only this pattern. */
  Optional<List<String>> list(
      ConfigFile.Table pattern,
      boolean others,
      Predicate<String> taken,
      ConfigOptions.Lister<C> lister,
      boolean everything)
      throws IOException {
    List<String> names;
    try {
      names = lister.tables(parser.parse(entryOf.apply(pattern).levels()), taken, everything);
    } catch (SourceException e) {
      if (!others) {
        throw e;
      }
      unlisted.add(entryFor(pattern, pattern.name()));
      refusals.put(pattern.label(), e);
      return Optional.empty();
    }
    Set<String> seen = new HashSet<>();
    for (String name : names) {
      if (!seen.add(name)) {
        refusals.put(
            pattern.group().label(name),
            new LadleException(
                "Two tables go by this name, one of them with a dot in its own. Rename one, or copy"
                    + " each with --source-schema to a directory of its own."));
      }
    }
    return Optional.of(names);
  }

  private TableEntry entryFor(ConfigFile.Table pattern, String name) {
    Map<String, List<String>> options = new LinkedHashMap<>(pattern.options());
    options.put("--table", List.of(name));
    return entryOf.apply(new ConfigFile.Table(name, pattern.line(), pattern.group(), options));
  }

  /** Returns the patterns that stand for tables which are unknown. */
  List<TableEntry> unlisted() {
    return unlisted;
  }

  Optional<LadleException> refusalOf(TableEntry entry) throws IOException {
    if (!entry.own().containsKey(TablePatterns.OPTION)) {
      return Optional.empty();
    }
    LadleException known = refusals.get(entry.label());
    if (known != null || entry.table().matches("[\\w.]+")) {
      return Optional.ofNullable(known);
    }
    C command = parser.parse(entry.levels());
    try {
      placing.place(command);
      return Optional.empty();
    } catch (UsageException e) {
      return Optional.of(
          new LadleException(
              e,
              "%s Leave it out with --exclude-tables, and copy it alone with --table and names of"
                  + " your choice.",
              e.getMessage()));
    }
  }
}
