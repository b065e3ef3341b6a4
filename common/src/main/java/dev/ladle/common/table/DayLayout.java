package dev.ladle.common.table;

import static java.util.Objects.requireNonNullElse;

import dev.ladle.common.rows.Days;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Words;
import dev.ladle.common.storage.Location;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** How a day is spelled as a directory, such as {@code dt=2024-03-01} or {@code ss_dt=20240301}. */
public record DayLayout(String column, String pattern) {
  public static final DayLayout DEFAULT = new DayLayout("dt", "yyyy-MM-dd");

  private static final Pattern DAY = Pattern.compile("(\\d{4})([-_.]?)(\\d\\d)\\2(\\d\\d)");

  public DayLayout {
    if (!column.matches("[A-Za-z]\\w{0,127}")) {
      throw new UsageException(
          "--partition-column "
              + Words.quoted(column)
              + " is not a name for Hive. Use letters, digits and underscores, starting with a"
              + " letter.");
    }
    if (!pattern.matches("yyyy([-_.]?)MM\\1dd")) {
      throw new UsageException(
          "--dt-format "
              + Words.quoted(pattern)
              + " does not name one day. Use yyyy-MM-dd, yyyyMMdd, yyyy_MM_dd or yyyy.MM.dd.");
    }
  }

  /** Returns the partition that lies at {@code location}, if its column's value is a day. */
  public static Optional<DayPartition> parse(String column, String value, Location location) {
    Matcher day = DAY.matcher(value);
    int days =
        day.matches() && column.matches("[A-Za-z]\\w{0,127}")
            ? Days.since1970(
                Integer.parseInt(day.group(1)),
                Integer.parseInt(day.group(3)),
                Integer.parseInt(day.group(4)))
            : Days.INVALID;
    return days == Days.INVALID
        ? Optional.empty()
        : Optional.of(
            new DayPartition(
                LocalDate.ofEpochDay(days),
                new DayLayout(column, String.join(day.group(2), "yyyy", "MM", "dd")),
                location));
  }

  /** Replaces the parts that are not null, and fails if one is invalid. */
  public DayLayout with(@Nullable String otherColumn, @Nullable String otherPattern) {
    return new DayLayout(
        requireNonNullElse(otherColumn, column), requireNonNullElse(otherPattern, pattern));
  }

  public String value(LocalDate day) {
    return DateTimeFormatter.ofPattern(pattern, Locale.ROOT).format(day);
  }

  public String directoryName(LocalDate day) {
    return column + "=" + value(day);
  }

  /** True for the name of an hour's directory, such as {@code hr=13}. */
  public static boolean isHour(String directoryName) {
    return directoryName.matches("(hr|hh|hour)=([01]?\\d|2[0-3])");
  }

  public List<String> columns() {
    return List.of(column);
  }
}
