package dev.ladle.tables;

import static java.util.Objects.requireNonNullElse;

import dev.ladle.common.model.SyncPeriod;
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

/**
 * How a period is spelled as a directory, such as {@code ss_dt=20240301} or {@code
 * dt=2024-03-01/hr=13}.
 *
 * @param hourColumn null for a table of days
 */
public record PeriodLayout(String column, String pattern, @Nullable String hourColumn) {
  public static final PeriodLayout DEFAULT = new PeriodLayout("dt", "yyyy-MM-dd", null);
  public static final String HOUR = "hr";

  private static final Pattern DAY = Pattern.compile("(\\d{4})([-_.]?)(\\d\\d)\\2(\\d\\d)");

  public PeriodLayout {
    if (!isName(column)) {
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

  private static boolean isName(String column) {
    return column.matches("[A-Za-z]\\w{0,127}");
  }

  /**
   * Returns the partition that lies at {@code location}, if the values are a day, or a day and an
   * hour.
   */
  public static Optional<PeriodPartition> parse(
      List<String> columns, List<String> values, Location location) {
    Matcher day = DAY.matcher(values.get(0));
    boolean hourly = columns.size() == 2 && isHour(columns.get(1) + "=" + values.get(1));
    int days =
        day.matches() && isName(columns.get(0)) && (hourly || columns.size() == 1)
            ? Days.since1970(
                Integer.parseInt(day.group(1)),
                Integer.parseInt(day.group(3)),
                Integer.parseInt(day.group(4)))
            : Days.INVALID;
    if (days == Days.INVALID) {
      return Optional.empty();
    }
    return Optional.of(
        new PeriodPartition(
            new SyncPeriod(
                LocalDate.ofEpochDay(days), hourly ? Integer.valueOf(values.get(1)) : null),
            new PeriodLayout(
                columns.get(0),
                String.join(day.group(2), "yyyy", "MM", "dd"),
                hourly ? columns.get(1) : null),
            location));
  }

  /** True for the name of an hour's directory, such as {@code hr=13}. */
  public static boolean isHour(String directoryName) {
    return directoryName.matches("(hr|hh|hour)=([01]\\d|2[0-3])");
  }

  /** Replaces the parts that are not null, and fails if one is invalid. */
  public PeriodLayout with(@Nullable String otherColumn, @Nullable String otherPattern) {
    return new PeriodLayout(
        requireNonNullElse(otherColumn, column),
        requireNonNullElse(otherPattern, pattern),
        hourColumn);
  }

  public PeriodLayout withHourColumn(@Nullable String other) {
    return new PeriodLayout(column, pattern, other);
  }

  public boolean isHourly() {
    return hourColumn != null;
  }

  public List<String> columns() {
    return hourColumn == null ? List.of(column) : List.of(column, hourColumn);
  }

  public List<String> values(SyncPeriod period) {
    return period.isHour()
        ? List.of(value(period.day()), String.format(Locale.ROOT, "%02d", period.hour()))
        : List.of(value(period.day()));
  }

  public String value(LocalDate day) {
    return DateTimeFormatter.ofPattern(pattern, Locale.ROOT).format(day);
  }

  public String directoryName(LocalDate day) {
    return column + "=" + value(day);
  }

  public Location directory(Location table, SyncPeriod period) {
    Location day = table.child(directoryName(period.day()));
    return period.isHour() ? day.child(hourColumn + "=" + values(period).get(1)) : day;
  }
}
