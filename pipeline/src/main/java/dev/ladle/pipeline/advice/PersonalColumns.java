package dev.ladle.pipeline.advice;

import dev.ladle.extractor.schema.SourceColumn;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Finds the columns whose names suggest personal data or secrets. */
public final class PersonalColumns {
  private static final Map<String, Predicate<String>> KINDS =
      new TreeMap<>(
          Map.of(
              "a password", words("pass(word|wd|phrase|hash)?|pwd|pw|secret|salt"),
              "a token", words("token|api_?key|access_?key|private_?key|session_?key|otp"),
              "a card",
                  words("(credit_?)?card(_?(no|num|number))?|cc_?(no|num|number)|pan|cvv|cvc|iban"),
              "an e-mail address", words("e_?mail(_?addr(ess)?)?|mail"),
              "a phone", words("(tele|cell)?phone(_?(no|num|number))?|tel|mobile|msisdn|fax")));

  // These speak about such a value, and do not hold it.
  private static final Predicate<String> ABOUT =
      Pattern.compile(
              "(is|has|num)_.*|.*_(id|at|on|type|kind|brand|count|status|verified|confirmed|enabled|sent|expires|expiry)")
          .asMatchPredicate();

  private PersonalColumns() {}

  private static Predicate<String> words(String choices) {
    return Pattern.compile("(^|_)(" + choices + ")s?\\d?($|_)").asPredicate();
  }

  /** Returns each, as in {@code email (an e-mail address)}. */
  public static List<String> among(List<SourceColumn> columns) {
    return columns.stream()
        .flatMap(column -> kindOf(column).map(kind -> column.name() + " (" + kind + ")").stream())
        .toList();
  }

  private static Optional<String> kindOf(SourceColumn column) {
    String name =
        column.name().replaceAll("(?<=[a-z])(?=[A-Z])|[- ]", "_").toLowerCase(Locale.ROOT);
    return column.type().isDate() || ABOUT.test(name)
        ? Optional.empty()
        : KINDS.entrySet().stream()
            .filter(kind -> kind.getValue().test(name))
            .map(Map.Entry::getKey)
            .findFirst();
  }
}
