package dev.ladle.extractor.schema;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Problem;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The time zone in which days are cut and wall clocks are read.
 *
 * @param id the zone; if the server's has no sure name, only its present offset
 * @param unsureName what the server calls a zone that has no sure name
 * @param servers whether the server prints TIMESTAMP values in this zone
 */
public record Zone(ZoneId id, @Nullable String unsureName, boolean servers) {

  /** An instant, and the wall clock that stands for it in a comparison. */
  public record Moment(Instant instant, LocalDateTime wallClock) {}

  /**
   * Returns the zone for reading from servers that have these. Unless they agree, one must be
   * chosen.
   */
  public static Zone among(List<Zone> servers, @Nullable ZoneId chosen) {
    List<Zone> zones = servers.stream().distinct().toList();
    if (zones.size() == 1) {
      return zones.get(0).unless(chosen);
    }
    if (chosen == null) {
      throw new LadleException(
              "The servers are in different time zones (%s).",
              zones.stream()
                  .map(zone -> requireNonNullElse(zone.name(), zone.id.getId()))
                  .collect(joining(", ")))
          .as(Problem.SERVER_ZONES_DIFFER);
    }
    return new Zone(chosen.normalized(), null, false);
  }

  /** Returns the server's zone unless another is chosen. */
  public Zone unless(@Nullable ZoneId chosen) {
    return chosen == null || (unsureName == null && chosen.normalized().equals(id))
        ? this
        : new Zone(chosen.normalized(), null, false);
  }

  /** Returns the name that a manifest keeps. */
  public @Nullable String name() {
    return unsureName != null ? null : id.equals(ZoneOffset.UTC) ? "UTC" : id.getId();
  }

  /** Returns the zone, where its present offset is not enough. */
  public ZoneId require(String because) {
    if (unsureName != null) {
      throw new LadleException(
              "The server calls its time zone %s, which could mean several, and %s.",
              unsureName, because)
          .as(Problem.AMBIGUOUS_ZONE);
    }
    return id;
  }

  public Moment startOf(LocalDate day) {
    return new Moment(day.atStartOfDay(id).toInstant(), day.atStartOfDay());
  }

  public Moment startOf(SyncPeriod period) {
    return period.isHour() ? at(period.start()) : startOf(period.day());
  }

  public Moment endOf(SyncPeriod period) {
    return startOf(period.plus(1));
  }

  public Moment at(LocalDateTime wallClock) {
    return new Moment(wallClock.atZone(id).toInstant(), wallClock);
  }

  /** Returns a lower bound that holds every stamp made at or after {@code time}. */
  public Moment from(OffsetDateTime time) {
    if (unsureName != null) {
      // The clocks may have gone back since, except from midnight, where days are cut anyway.
      return at(time.toLocalDateTime());
    }
    LocalDateTime wallClock = LocalDateTime.ofInstant(time.toInstant(), id);
    ZoneOffsetTransition next = id.getRules().nextTransition(time.toInstant());
    boolean clocksGoBack = next != null && next.getDateTimeAfter().isBefore(wallClock);
    return new Moment(
        time.toInstant(), clocksGoBack ? requireNonNull(next).getDateTimeAfter() : wallClock);
  }

  public OffsetDateTime show(Instant instant) {
    return OffsetDateTime.ofInstant(instant, id);
  }
}
