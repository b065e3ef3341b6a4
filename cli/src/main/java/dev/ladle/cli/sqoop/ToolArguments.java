package dev.ladle.cli.sqoop;

import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Warning;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Model.OptionSpec;

/**
 * The options of one of Sqoop's tools, read as Sqoop reads them.
 *
 * @param extra what follows {@code --}
 */
public record ToolArguments(CommandLine parser, List<Given> options, List<String> extra) {
  public static final Set<String> TOOLS =
      Set.of(
          "import",
          "import-all-tables",
          "merge",
          "job",
          "export",
          "eval",
          "list-tables",
          "list-databases",
          "create-hive-table");

  /** One option under its longest name, or a word that is none. */
  public record Given(String name, @Nullable String value) {
    public List<String> words() {
      return value == null ? List.of(name) : List.of(name, value);
    }
  }

  public static ToolArguments read(CommandLine parser, List<String> words) {
    List<Given> options = new ArrayList<>();
    Deque<String> rest = new ArrayDeque<>(words);
    while (!rest.isEmpty()) {
      String word = rest.remove();
      if (word.equals("--")) {
        break;
      }
      Given given = recognise(parser, word);
      if (given == null) {
        ForeignOptions.refuseIfNotOffered(word.replaceFirst("(?s)=.*", ""));
        options.add(new Given(word, null));
      } else if (!takesValue(parser, given.name)) {
        if (given.value != null) {
          throw new UsageException(
              given.name + " takes no value. Leave out the = and what follows it.");
        }
        options.add(given);
      } else {
        options.add(
            new Given(
                given.name,
                unquoted(
                    given.name,
                    given.value != null ? given.value : nextValue(parser, given.name, rest))));
      }
    }
    ConnectorArguments connector = ConnectorArguments.read(parser, List.copyOf(rest));
    options.addAll(connector.options());
    return new ToolArguments(parser, options, connector.others());
  }

  /** Sqoop takes one dash for two and two for one, and many scripts say {@code --m 1}. */
  private static @Nullable Given recognise(CommandLine parser, String word) {
    if (!word.startsWith("-")) {
      return null;
    }
    String[] sides = word.split("=", 2);
    for (String name : List.of(sides[0], "-" + sides[0], sides[0].substring(1))) {
      OptionSpec option = find(parser, name);
      if (option != null || ForeignOptions.isUnneeded(name)) {
        return new Given(
            option == null ? name : option.longestName(), sides.length > 1 ? sides[1] : null);
      }
    }
    OptionSpec attached =
        word.matches("(?s)-m\\d+|-D.+=.*") ? find(parser, word.substring(0, 2)) : null;
    return attached == null ? null : new Given(attached.longestName(), word.substring(2));
  }

  private static @Nullable OptionSpec find(CommandLine parser, String name) {
    return parser.getCommandSpec().optionsMap().get(name);
  }

  private static boolean takesValue(CommandLine parser, String name) {
    OptionSpec option = find(parser, name);
    return option == null ? ForeignOptions.takesValue(name) : option.arity().min() > 0;
  }

  private static String nextValue(CommandLine parser, String name, Deque<String> rest) {
    if (rest.isEmpty()
        || rest.element().equals("--")
        || recognise(parser, rest.element()) != null) {
      throw new UsageException(
          name + " needs a value. If a variable should have supplied it, check that it is set.");
    }
    return rest.remove();
  }

  // Schedulers that run no shell pass a script's quotes on, and Sqoop removes them.
  private static String unquoted(String name, String value) {
    return !name.equals("--password") && value.matches("\"[^\"]*\"")
        ? value.substring(1, value.length() - 1)
        : value;
  }

  public boolean has(String name) {
    return options.stream().anyMatch(given -> given.name.equals(name));
  }

  public ToolArguments only(Predicate<Given> wanted) {
    return new ToolArguments(parser, options.stream().filter(wanted).toList(), extra);
  }

  /**
   * Returns these options in place of any of the same name in {@code saved}, or after them if they
   * add up.
   */
  public ToolArguments over(ToolArguments saved) {
    Stream<Given> kept =
        saved.options.stream().filter(given -> addsUp(given.name) || !has(given.name));
    return new ToolArguments(
        parser,
        Stream.concat(kept, options.stream()).toList(),
        extra.isEmpty() ? saved.extra : extra);
  }

  // Only sync and verify take several --connect.
  private boolean addsUp(String name) {
    OptionSpec option = find(parser, name);
    return option == null
        ? !ForeignOptions.isUnneeded(name)
        : option.isMultiValue() && !name.equals("--connect");
  }

  /** Words that {@link #read} turns into these options again. */
  public List<String> words() {
    List<String> words = new ArrayList<>();
    for (Given given : options) {
      boolean likeOption = given.value != null && given.value.startsWith("-");
      words.addAll(likeOption ? List.of(given.name + "=" + given.value) : given.words());
    }
    if (!extra.isEmpty()) {
      words.add("--");
      words.addAll(extra);
    }
    return words;
  }

  /** Leaves out what is unneeded or repeated, and says so. */
  public List<String> forPicocli(Reporter reporter) {
    Map<String, Given> first = new HashMap<>();
    Set<String> unneeded = new LinkedHashSet<>();
    List<String> words = new ArrayList<>();
    for (Given given : options) {
      // The options for generated code that an import does have are only for Avro.

      if (ForeignOptions.isUnneeded(given.name)
          && (find(parser, given.name) == null
              || (ForeignOptions.namesAvro(given.name) && !has("--as-avrodatafile")))) {
        unneeded.add(given.name);
      } else if (addsUp(given.name) || first.putIfAbsent(given.name, given) == null) {
        words.addAll(given.words());
      } else if (!given.equals(first.get(given.name))) {
        reporter.warning(
            Warning.IGNORED_OPTION,
            given.name + " is given more than once. As in Sqoop, the first value holds.");
      }
    }
    if (!unneeded.isEmpty()) {
      reporter.notice("Not needed by Ladle, and ignored: " + String.join(", ", unneeded) + ".");
    }
    if (!parser.getCommandSpec().positionalParameters().isEmpty()) {
      words.add("--");
      words.addAll(extra);
    } else if (!extra.isEmpty()) {
      reporter.warning(
          Warning.IGNORED_OPTION,
          "Some arguments after -- are ignored: they are for mysqldump or for a connector of"
              + " Sqoop's, and Ladle runs neither.");
    }
    // Each value is known by now, even one that looks like an option.
    parser.setAllowOptionsAsOptionParameters(true);
    return words;
  }
}
