package dev.ladle.cli.command;

import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Warning;
import dev.ladle.common.run.Words;
import dev.ladle.pipeline.feed.AskedPeriod;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.TypeConversionException;

/** Reads the values of options. */
public final class Values {
  private static final Pattern DURATION = Pattern.compile("(\\d{1,6}) ?([smhd])");

  private Values() {}

  static Duration duration(String text) {
    Matcher parts =
        DURATION.matcher(text.strip().equals("0") ? "0s" : text.strip().toLowerCase(Locale.ROOT));
    if (!parts.matches()) {
      throw new TypeConversionException(
          Words.quoted(text) + " is not a length of time such as 30s, 10m, 26h or 2d");
    }
    return Duration.parse(
        parts.group(2).equals("d")
            ? "P" + parts.group(1) + "D"
            : "PT" + parts.group(1) + parts.group(2));
  }

  static LocalDate day(String text) {
    try {
      return LocalDate.parse(
          text.strip(),
          text.contains("-") ? DateTimeFormatter.ISO_LOCAL_DATE : DateTimeFormatter.BASIC_ISO_DATE);
    } catch (DateTimeParseException e) {
      throw new TypeConversionException(Words.quoted(text) + " is not a day such as 2024-03-01");
    }
  }

  static AskedPeriod period(String text) {
    String word = text.strip().toLowerCase(Locale.ROOT);
    if (word.equals("today") || word.equals("yesterday")) {
      return word.equals("today") ? AskedPeriod.TODAY : AskedPeriod.YESTERDAY;
    }
    Matcher hour = Pattern.compile("(.*\\d)(?:[t ]|/hr=)([01]?\\d|2[0-3])(?::00)?").matcher(word);
    return AskedPeriod.of(
        hour.matches()
            ? new SyncPeriod(day(hour.group(1)), Integer.valueOf(hour.group(2)))
            : SyncPeriod.of(day(text)));
  }

  static Warning warning(String text) {
    List<String> codes = Stream.of(Warning.values()).map(Warning::code).toList();
    if (!codes.contains(text.strip())) {
      throw new TypeConversionException(
          Words.quoted(text)
              + " is not the code of a warning"
              + Parsers.nearest(text, codes).map(near -> "; the nearest is " + near).orElse(""));
    }
    return List.of(Warning.values()).get(codes.indexOf(text.strip()));
  }

  /** Reads pairs such as {@code phone=hash}. Each column may stand once. */
  public static Map<String, String> pairs(List<String> typed, String option) {
    Map<String, String> pairs = new LinkedHashMap<>();
    for (String pair : typed) {
      String[] sides = pair.split("=", 2);
      if (sides.length < 2 || sides[0].isBlank() || pairs.put(sides[0].strip(), sides[1]) != null) {
        throw new UsageException(
            "%s has %s. Write COL=VALUE, once for each column.", option, Words.quoted(pair));
      }
    }
    return pairs;
  }

  static ZoneId zone(String text) {
    try {
      return ZoneId.of(text.strip());
    } catch (DateTimeException e) {
      throw new TypeConversionException(
          Words.quoted(text) + " is not a zone such as Asia/Shanghai or +08:00");
    }
  }

  /** Scripts that build {@code --columns} in a loop leave a last comma, which Sqoop passes over. */
  public static @Nullable String withoutLastComma(@Nullable String list) {
    return list == null ? null : list.replaceFirst(",$", "");
  }

  /** Under Sqoop's {@code --driver}, a script must put a table's name in back quotes itself. */
  public static String table(String typed) {
    return typed.matches("(`[^`]+`|\\w+)(\\.(`[^`]+`|\\w+))?") ? typed.replace("`", "") : typed;
  }

  /** Returns the names in a list such as {@code a, b}; none for null. */
  public static List<String> names(@Nullable String list) {
    return list == null
        ? List.of()
        : Stream.of(list.split(",", -1))
            .map(name -> name.strip().replaceFirst("^`(.*)`$", "$1"))
            .toList();
  }
}
