package dev.ladle.pipeline.imports;

import static java.util.Objects.requireNonNullElse;

import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Warning;
import dev.ladle.common.run.Words;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.source.SourceDatabase;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoField;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads and prints {@code --last-value}. The source would take a mistyped one for zero. */
final class LastValues {
  private static final Pattern TIME =
      Pattern.compile(
          "(\\d{4})(?:([-/])(\\d\\d?)\\2(\\d\\d?)|(\\d\\d)(\\d\\d))(?:["
              + " T]+(\\d\\d?):(\\d\\d)(?::(\\d\\d)(?:\\.(\\d{1,9}))?)?)?");
  private static final DateTimeFormatter PRINTED =
      new DateTimeFormatterBuilder()
          .appendPattern("uuuu-MM-dd HH:mm:ss")
          .appendFraction(ChronoField.NANO_OF_SECOND, 1, 6, true)
          .toFormatter(Locale.ROOT);

  private LastValues() {}

  static String number(String typed) {
    String text = typed.strip();
    if (!text.matches("[-+]?\\d{1,65}(\\.\\d{1,30})?([eE][-+]?\\d{1,3})?")) {
      throw new UsageException(
          "--last-value "
              + Words.quoted(typed)
              + " is not a number, and --check-column holds numbers. Give digits alone.");
    }
    return new BigDecimal(text).toPlainString();
  }

  /** Returns null for the zeros with which scripts ask for everything. */
  static @Nullable LocalDateTime time(String typed) {
    String text = typed.strip();
    if (text.matches("0[-0 :.]*")) {
      return null;
    }
    Matcher parts =
        TIME.matcher(text.replaceFirst("^(\\d{8})(\\d\\d)(\\d\\d)(\\d\\d)$", "$1 $2:$3:$4"));
    if (!parts.matches()) {
      throw notATime(typed);
    }
    int month = parts.group(2) == null ? 5 : 3;
    try {
      return LocalDateTime.of(
          part(parts, 1),
          part(parts, month),
          part(parts, month + 1),
          part(parts, 7),
          part(parts, 8),
          part(parts, 9),
          Integer.parseInt(
              (requireNonNullElse(parts.group(10), "") + "000000000").substring(0, 9)));
    } catch (DateTimeException e) {
      throw notATime(typed);
    }
  }

  private static int part(Matcher parts, int group) {
    return Integer.parseInt(requireNonNullElse(parts.group(group), "0"));
  }

  private static UsageException notATime(String typed) {
    return new UsageException(
        "--last-value "
            + Words.quoted(typed)
            + " is not a time. Write it as in '2024-03-01 12:00:00'.");
  }

  /** Returns text such as {@code 2024-03-01 12:00:00.0}. */
  static String text(LocalDateTime time) {
    return PRINTED.format(time);
  }

  /** The first import of a series looks like a whole copy, but leaves out rows with NULL. */
  static void warnOfNulls(
      SourceDatabase database, Selection selection, SourceColumn column, Reporter reporter) {
    long rows = column.nullable() ? database.metadata().count(selection.and(column.isNull())) : 0;
    if (rows > 0) {
      reporter.warning(
          Warning.UNSTAMPED_ROWS,
          "%s is NULL in %s, which no incremental import reads. ladle sync does read them.",
          column.name(),
          Words.count(rows, "row"));
    }
  }
}
