package dev.ladle.it.project;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.cli.Commands;
import dev.ladle.testkit.Ladle;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** Holds docs/options.md to the commands' help. {@code -Dladle.rewrite=true} writes the page. */
class CommandReferenceIT {
  private static final Path PAGE = Ladle.HOME.resolve("docs/options.md");

  @Test
  void theHelpOpensAsTheReadmeDoes() throws IOException {
    String first = Ladle.run("--help").succeeded().out().lines().findFirst().orElseThrow();
    assertThat(Files.readAllLines(Ladle.HOME.resolve("README.md")).get(2))
        .startsWith(first.replace(".", ","));
  }

  @Test
  void thePageIsWhatTheCommandsSay() throws IOException {
    StringBuilder page =
        new StringBuilder(
            """
            # Options

            `ladle COMMAND --help` shows one command's options, with examples. This page is made from that help, and has each
            option under the commands that share it. Defaults are in brackets.

            """);
    Map<String, Set<String>> commandsOfOption = new LinkedHashMap<>();
    for (String name : Commands.NAMES) {
      CommandSpec command = Commands.named(name).getCommandSpec();
      if (!command.usageMessage().hidden()) {
        String help = Ladle.run(name, "--help").succeeded().out();
        assertThat(help).contains("Examples:", "  ladle " + name);
        page.append("- `" + name + "`: " + command.usageMessage().description()[0] + "\n");
        command.options().stream()
            .filter(option -> !option.hidden() && help.contains(option.longestName()))
            .forEach(
                option ->
                    commandsOfOption
                        .computeIfAbsent(line(option), line -> new LinkedHashSet<>())
                        .add(name));
      }
    }
    Map<String, List<String>> sections =
        new TreeMap<>(
            Comparator.comparing(
                    (String commands) -> Commands.NAMES.indexOf(commands.replaceFirst(",.*", "")))
                .thenComparing(Comparator.naturalOrder()));
    commandsOfOption.forEach(
        (line, commands) ->
            sections
                .computeIfAbsent(String.join(", ", commands), heading -> new ArrayList<>())
                .add(line));
    sections.forEach(
        (commands, lines) -> page.append("\n## " + commands + "\n\n" + String.join("", lines)));

    if (Boolean.getBoolean("ladle.rewrite")) {
      Files.writeString(PAGE, page);
    }
    assertThat(PAGE).content().isEqualTo(page.toString());
  }

  private static String line(OptionSpec option) {
    return Stream.of(option.names())
            .map(
                name ->
                    "`"
                        + name
                        + (option.arity().max() > 0 && name.equals(option.longestName())
                            ? "=" + option.paramLabel()
                            : "")
                        + "`")
            .collect(joining(", ", "- ", ": "))
        + String.join(" ", option.description())
        + "\n";
  }
}
