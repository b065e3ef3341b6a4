package dev.ladle.cli.sync;

import static java.util.Objects.requireNonNullElse;

import dev.ladle.cli.command.Parsers;
import dev.ladle.cli.command.Subcommand;
import dev.ladle.cli.config.ConfigKeys;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import picocli.CommandLine;
import picocli.CommandLine.Model.OptionSpec;

/** Makes commands of joined options. Tables that differ only in their names are parsed once. */
final class CommandParser<C extends Subcommand> {
  /** A command that can be copied for another table. */
  interface ForTable<C> {
    C forTable(String name);
  }

  private final Supplier<C> blank;
  private final Map<Map<String, List<String>>, C> parsed = new HashMap<>();

  CommandParser(Supplier<C> blank) {
    this.blank = blank;
  }

  /** Options that only other commands have are skipped. */
  @SuppressWarnings("unchecked")
  synchronized C parse(List<Map<String, List<String>>> levels) {
    Map<String, List<String>> options = Settings.join(levels);
    Map<String, List<String>> others = new HashMap<>(options);
    List<String> table = requireNonNullElse(others.remove("--table"), List.of());
    if (table.size() == 1 && parsed.get(others) instanceof ForTable<?> alike) {
      return (C) alike.forTable(table.get(0));
    }

    C command = blank.get();
    CommandLine parser = ConfigKeys.parser(command);
    List<String> arguments = new ArrayList<>();
    options.forEach(
        (name, values) -> {
          OptionSpec option = parser.getCommandSpec().findOption(name);
          if (option != null) {
            arguments.addAll(ConfigKeys.arguments(option, values));
          }
        });
    Parsers.parse(parser, arguments);
    if (command instanceof ForTable<?>) {
      parsed.put(others, command);
    }
    return command;
  }
}
