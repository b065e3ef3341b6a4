package dev.ladle.common.table;

import static java.util.Objects.requireNonNullElse;

import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Words;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** How a day is spelled as a directory, such as {@code dt=2024-03-01} or {@code ss_dt=20240301}. */
public record DayLayout(String column, String pattern) {
  public static final DayLayout DEFAULT = new DayLayout("dt", "yyyy-MM-dd");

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
}
