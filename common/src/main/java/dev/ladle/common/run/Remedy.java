package dev.ladle.common.run;

import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Remedies for code that several commands share. The message carries each wording, and the command
 * that prints it keeps the first whose options it has.
 */
public final class Remedy {
  // Unicode reserves these for a program's own use, so no user's text holds them.
  private static final String START = "\uFDD0";
  private static final String OR = "\uFDD1";
  private static final String END = "\uFDD2";
  private static final String CONDITION_END = "\uFDD3";
  private static final Pattern WORDINGS = Pattern.compile(START + "([^" + END + "]*)" + END);
  private static final Pattern OPTION = Pattern.compile("(?<![\\w-])(--[a-z][a-z-]*[a-z]|-m\\b)");

  private Remedy() {}

  /**
   * Returns part of a message, which is left out if every wording names an option that the command
   * lacks.
   */
  public static String firstOffered(String... wordings) {
    return START + String.join(OR, wordings) + END;
  }

  /** Returns a wording for just the commands that have an option which it does not name. */
  public static String onlyWith(String option, String wording) {
    return option + CONDITION_END + wording;
  }

  /** Returns the message as a command with these options prints it. */
  public static String resolve(String message, Set<String> options) {
    return !message.contains(START)
        ? message
        : WORDINGS
            .matcher(message)
            .replaceAll(
                wordings ->
                    Matcher.quoteReplacement(
                        Stream.of(wordings.group(1).split(OR, -1))
                            .filter(wording -> options.containsAll(optionsIn(wording)))
                            .map(wording -> wording.substring(wording.indexOf(CONDITION_END) + 1))
                            .findFirst()
                            .orElse("")));
  }

  public static List<String> optionsIn(String text) {
    return OPTION.matcher(text).results().map(option -> option.group()).toList();
  }
}
