package dev.ladle.common.model;

import static java.util.Objects.requireNonNullElse;

import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A day, or one hour of a day, by the wall clock. An hour that the clocks repeat is one period of
 * twice the length, and one that they skip is empty.
 *
 * @param hour null for the whole day
 */
public record SyncPeriod(LocalDate day, @Nullable Integer hour) implements Comparable<SyncPeriod> {
  public static SyncPeriod of(LocalDate day) {
    return new SyncPeriod(day, null);
  }

  public static SyncPeriod containing(LocalDateTime time, boolean hourly) {
    return new SyncPeriod(time.toLocalDate(), hourly ? time.getHour() : null);
  }

  /** Reads what {@link #toString} wrote. */
  public static SyncPeriod parse(String text) {
    String[] parts = text.split("T", 2);
    return new SyncPeriod(
        LocalDate.parse(parts[0]), parts.length == 1 ? null : Integer.parseInt(parts[1]));
  }

  /** Returns the partition of the append mode for the rows that have no stamp. */
  public static SyncPeriod unstamped(boolean hourly) {
    return containing(LocalDate.EPOCH.atStartOfDay(), hourly);
  }

  public boolean isUnstamped() {
    return day.equals(LocalDate.EPOCH);
  }

  public boolean isHour() {
    return hour != null;
  }

  public LocalDateTime start() {
    return day.atTime(requireNonNullElse(hour, 0), 0);
  }

  public SyncPeriod plus(int periods) {
    return containing(isHour() ? start().plusHours(periods) : start().plusDays(periods), isHour());
  }

  /** Returns the periods from this one up to and including {@code last}. */
  public List<SyncPeriod> through(SyncPeriod last) {
    return Stream.iterate(this, period -> !period.isAfter(last), period -> period.plus(1)).toList();
  }

  public boolean isAfter(SyncPeriod other) {
    return compareTo(other) > 0;
  }

  public boolean isBefore(SyncPeriod other) {
    return compareTo(other) < 0;
  }

  @Override
  public int compareTo(SyncPeriod other) {
    int order = day.compareTo(other.day);
    return order != 0
        ? order
        : Integer.compare(requireNonNullElse(hour, -1), requireNonNullElse(other.hour, -1));
  }

  /** Returns text such as {@code 2024-03-01} or {@code 2024-03-01T13}. */
  @Override
  public String toString() {
    return hour == null ? day.toString() : String.format(Locale.ROOT, "%sT%02d", day, hour);
  }
}
