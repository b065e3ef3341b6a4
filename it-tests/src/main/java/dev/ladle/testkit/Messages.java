package dev.ladle.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.cli.Commands;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Holds every message that any test provokes to the options of the command that printed it. */
public final class Messages {
  private static final Pattern OPTION = Pattern.compile("(?<![\\w-])--[a-z][a-z-]*[a-z]");
  private static final Pattern COMMAND = Pattern.compile("\\bladle ([a-z-]+)");
  private static final Map<String, Set<String>> OPTIONS = new ConcurrentHashMap<>();

  private Messages() {}

  public static Set<String> optionsOf(String command) {
    return OPTIONS.computeIfAbsent(
        command, name -> Set.copyOf(Commands.named(name).getCommandSpec().optionsMap().keySet()));
  }

  public static List<String> optionsIn(String message) {
    return OPTION.matcher(message).results().map(MatchResult::group).toList();
  }

  /**
   * A message may also repeat what was typed, and name another command together with its options.
   */
  public static void assertOffered(List<String> arguments, String err) {

    if (arguments.isEmpty()
        || !Commands.NAMES.contains(arguments.get(0))
        || arguments.contains("--options-file")) {
      return;
    }
    String command = arguments.get(0);
    for (String line : err.lines().filter(line -> line.matches("(Error|Warning): .*")).toList()) {
      Set<String> offered = new HashSet<>(optionsIn(String.join(" ", arguments)));
      Stream.concat(
              Stream.of(command, command.equals("job") ? "import" : command),
              COMMAND.matcher(line).results().map(named -> named.group(1)))
          .filter(Commands.NAMES::contains)
          .forEach(name -> offered.addAll(optionsOf(name)));
      // A job that is taken over from Sqoop brings options of its own.

      if (arguments.contains("--import-sqoop")) {
        offered.addAll(optionsIn(line.replaceFirst(" is not offered.*", "")));
      }
      assertThat(optionsIn(line))
          .as("options that ladle %s lacks in: %s", command, line)
          .filteredOn(option -> !offered.contains(option))
          .isEmpty();
    }
  }
}
