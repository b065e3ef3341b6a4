package dev.ladle.cli.command;

import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Warning;
import dev.ladle.pipeline.feed.AskedPeriod;
import java.time.Duration;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.commons.text.similarity.LevenshteinDistance;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;

/** Picocli, set up so that users' text stays text and no error repeats a password. */
public final class Parsers {
  private Parsers() {}

  public static CommandLine of(Subcommand command) {
    return new CommandLine(command)
        .setExpandAtFiles(false)
        .setInterpolateVariables(false)
        .setPosixClusteredShortOptionsAllowed(true)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .registerConverter(Duration.class, Values::duration)
        .registerConverter(LocalDate.class, Values::day)
        .registerConverter(AskedPeriod.class, Values::period)
        .registerConverter(Warning.class, Values::warning)
        .registerConverter(ZoneId.class, Values::zone);
  }

  public static Subcommand parse(CommandLine parser, List<String> options) {
    try {
      parser.parseArgs(options.toArray(String[]::new));
      return parser.getCommand();
    } catch (ParameterException e) {
      throw new UsageException(
          describe(e).replaceFirst("\\.$", "") + ". See '" + parser.getCommandName() + " --help'.");
    }
  }

  /** Takes out the options that the command has no use for. It can then only describe itself. */
  public static CommandLine offered(CommandLine parser) {
    CommandSpec spec = parser.getCommandSpec();
    parser.<Subcommand>getCommand().unusedOptions().stream()
        .map(spec::findOption)
        .filter(Objects::nonNull)
        .forEach(spec::remove);
    return parser;
  }

  public static Result help(CommandLine parser) {
    offered(parser);
    if (parser.getCommand() instanceof OptionGroups grouped) {
      parser
          .getHelpSectionMap()
          .put(CommandLine.Model.UsageMessageSpec.SECTION_KEY_OPTION_LIST, grouped::render);
    }
    return Result.text(parser.getUsageMessage(CommandLine.Help.Ansi.OFF).stripTrailing());
  }

  private static String describe(ParameterException failure) {
    if (failure instanceof CommandLine.UnmatchedArgumentException unmatched
        && !unmatched.getUnmatched().isEmpty()) {
      String first = unmatched.getUnmatched().get(0);
      if (!first.startsWith("-")) {
        return "An argument belongs to no option. Put quotes around values that hold spaces";
      }
      String name =
          first.startsWith("--")
              ? first.replaceFirst("(?s)[= ].*", "")
              : first.substring(0, Math.min(2, first.length()));
      return "There is no option "
          + name
          + nearest(name, failure.getCommandLine().getCommandSpec().optionsMap().keySet())
              .map(option -> ". The nearest is " + option)
              .orElse("");
    }
    String message = String.valueOf(failure.getMessage());
    // What was found in place of a value can be the next option together with its own.
    return message
        .replaceFirst("(?s) but found .*", "")
        .replaceFirst("(?s): '.*' is not a boolean$", ": it takes no value");
  }

  /**
   * Returns the choice that the fewest edits turn {@code typed} into, if it could be what was
   * meant.
   */
  public static Optional<String> nearest(String typed, Collection<String> choices) {
    String name = bare(typed);
    LevenshteinDistance edits = new LevenshteinDistance(Math.min(3, (name.length() + 1) / 3));
    Optional<String> mistyped =
        choices.stream()
            .filter(choice -> edits.apply(name, bare(choice)) >= 0)
            .min(Comparator.comparing(choice -> edits.apply(name, bare(choice))));
    return mistyped.or(
        () ->
            choices.stream()
                .filter(
                    choice ->
                        name.length() > 3
                            && bare(choice).length() > 4
                            && (bare(choice).contains(name) || name.contains(bare(choice))))
                .min(
                    Comparator.comparing(
                        choice -> Math.abs(bare(choice).length() - name.length()))));
  }

  private static String bare(String name) {
    return name.toLowerCase(Locale.ROOT).replaceAll("[-_]", "");
  }

  /** Returns the options that a mixin declares. */
  public static CommandSpec specOf(Object mixin) {
    return CommandSpec.forAnnotatedObject(mixin);
  }

  /** Returns the values of the options that it has parsed, by their longest names. */
  public static Map<String, List<String>> given(CommandLine parser) {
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
    return Collections.unmodifiableMap(options);
  }
}
