package dev.ladle.cli.sqoop;

import dev.ladle.common.run.UsageException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import picocli.CommandLine;

/**
 * Sqoop's arguments after {@code --}, which go to a database's connector.
 *
 * @param options those that Ladle has an option for, under its name
 * @param others the rest
 */
public record ConnectorArguments(List<ToolArguments.Given> options, List<String> others) {
  private static final Map<String, String> WITH_VALUE =
      Map.of("--schema", "--source-schema", "--table-hints", "--table-hints");

  /** A command that connects to no database takes none of them. */
  static ConnectorArguments read(CommandLine parser, List<String> words) {
    List<ToolArguments.Given> options = new ArrayList<>();
    List<String> others = new ArrayList<>();
    boolean connects =
        parser.getCommandSpec().findOption("--source-schema") != null
            && parser.getCommandSpec().positionalParameters().isEmpty();
    for (Iterator<String> rest = words.iterator(); rest.hasNext(); ) {
      String word = rest.next();
      String[] sides = word.replaceFirst("^-(?=\\w)", "--").split("=", 2);
      String option = WITH_VALUE.get(sides[0]);
      if (connects && option != null) {
        if (sides.length == 1 && !rest.hasNext()) {
          throw new UsageException(
              sides[0]
                  + " needs a value. If a variable should have supplied it, check that it is set.");
        }
        options.add(new ToolArguments.Given(option, sides.length > 1 ? sides[1] : rest.next()));
      } else if (connects && sides[0].equals("--identity-insert")) {
        options.add(new ToolArguments.Given(sides[0], null));
      } else {
        others.add(word);
      }
    }
    return new ConnectorArguments(options, others);
  }

  /**
   * Returns the arguments of one of Ladle's own commands, with those after {@code --} as its
   * options.
   */
  public static List<String> inline(CommandLine parser, List<String> words) {
    int end = words.indexOf("--");
    ConnectorArguments tail =
        read(parser, end < 0 ? List.of() : words.subList(end + 1, words.size()));
    return tail.options.isEmpty()
        ? words
        : Stream.of(
                words.subList(0, end).stream(),
                tail.options.stream().flatMap(given -> given.words().stream()),
                tail.others.stream())
            .flatMap(each -> each)
            .toList();
  }
}
