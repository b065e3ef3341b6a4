package dev.ladle.cli.config;

import dev.ladle.cli.command.Parsers;
import dev.ladle.cli.command.Subcommand;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Words;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/**
 * The keys that a file may have: the options of a command, without their dashes.
 *
 * @param perTable those of its options that can differ from table to table
 * @param running the command that the file is read for, which may have only some of the options
 */
public record ConfigKeys(
    CommandLine command, CommandSpec perTable, CommandSpec running, Set<String> excluded) {
  private static final Set<String> YES = Set.of("true", "yes", "on");
  private static final Set<String> NO = Set.of("false", "no", "off");

  /**
   * Returns a parser for {@link #arguments}, where a value such as a password may look like an
   * option.
   */
  public static CommandLine parser(Subcommand command) {
    return Parsers.of(command).setAllowOptionsAsOptionParameters(true).setCommandName("ladle sync");
  }

  /** Returns the command line that gives an option these values. */
  public static List<String> arguments(OptionSpec option, List<String> values) {
    if (option.arity().max() == 0) {
      return values.equals(List.of("true")) ? List.of(option.longestName()) : List.of();
    }
    return values.stream().flatMap(value -> Stream.of(option.longestName(), value)).toList();
  }

  OptionSpec option(String key, boolean inTable) {
    Map<String, OptionSpec> byKey = new TreeMap<>();
    command
        .getCommandSpec()
        .optionsMap()
        .forEach((name, option) -> byKey.put(name.replaceFirst("^--?", ""), option));
    OptionSpec option = byKey.get(key);
    if (excluded.contains(key)) {
      throw new UsageException(key + " cannot stand in the file. Give it on the command line.");
    }
    if (option == null) {
      List<String> keys =
          Stream.concat(
                  Stream.of("tables", "groups", "sources", "targets"), byKey.keySet().stream())
              .filter(name -> !excluded.contains(name) && name.length() > 1)
              .toList();
      // Without a space after its colon, a key runs on into its value, which may be a password.
      String name = key.replaceFirst("(?s)[:= ].*", "");
      throw new UsageException(
          "unknown key "
              + Words.quoted(name)
              + Parsers.nearest(name, keys)
                  .map(near -> ". The nearest valid key is " + near + ".")
                  .orElse(
                      ". The keys are the options in 'ladle sync --help', without their dashes."));
    }
    if (inTable && perTable.findOption(option.longestName()) == null) {
      throw new UsageException(key + " holds for the whole run. Move it to the top level.");
    }
    return option;
  }

  /** Every command needs these to tell which tables the file covers. */
  static boolean namesTables(OptionSpec option) {
    return Set.of("--table", "--shard-tables", TablePatterns.OPTION, TablePatterns.EXCLUDED)
        .contains(option.longestName());
  }

  boolean isUsed(OptionSpec option) {
    return running.findOption(option.longestName()) != null;
  }

  /** True if the command can mostly do without the option, and so without the variables in it. */
  boolean isOptional(OptionSpec option) {
    String name = option.longestName();
    return running.findOption("--check-column") == null
        && (name.equals("--increment-dir")
            || name.equals("--shard-tables")
            || name.equals("--hive-database")
            || name.equals("--hive-metastore")
            || (name.equals("--connect") && running.findOption("--username") == null));
  }

  /**
   * Returns the values as the command line would have them. It fails for any that the option
   * refuses.
   */
  List<String> check(OptionSpec option, List<String> written) {
    String key = option.longestName().replaceFirst("^--?", "");
    List<String> values = written;
    if (option.arity().max() == 0 && !written.isEmpty()) {
      String word = String.join(",", written).toLowerCase(Locale.ROOT);
      if (!YES.contains(word) && !NO.contains(word)) {
        throw new UsageException("%s is %s. Write true or false.", key, Words.quoted(word));
      }
      values = List.of(String.valueOf(YES.contains(word)));
    } else if (written.size() > 1 && !option.isMultiValue()) {
      if (!option.paramLabel().startsWith("COL")) {
        throw new UsageException(key + " takes one value, not a list.");
      }
      values = List.of(String.join(",", written));
    }
    Parsers.parse(command, arguments(option, values));
    return values;
  }
}
