package dev.ladle.cli.command;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Model.OptionSpec;

/** A command whose help lists its options under headings. */
public interface OptionGroups {
  /**
   * Returns a line for each group: its heading, a colon, and its options. The first group has no
   * heading.
   */
  String groups();

  default String render(CommandLine.Help help) {
    Set<OptionSpec> rest = new LinkedHashSet<>(help.commandSpec().options());
    StringBuilder text = new StringBuilder();
    for (String line : groups().lines().toList()) {
      String[] sides = line.split(":", 2);
      List<OptionSpec> options =
          Stream.of(sides[1].strip().split(" ", -1))
              .map(help.commandSpec()::findOption)
              .filter(rest::remove)
              .toList();
      if (!options.isEmpty()) {
        text.append(sides[0].isEmpty() ? "" : "\n" + sides[0] + ":\n")
            .append(help.optionListExcludingGroups(options));
      }
    }
    return text.append("\nOther options:\n")
        .append(help.optionListExcludingGroups(List.copyOf(rest)))
        .toString();
  }
}
