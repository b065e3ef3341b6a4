package dev.ladle.mysql;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.ladle.run.LadleException;
import dev.ladle.run.Remedy;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The time zone in which days are cut and wall clocks are read.
 *
 * @param id the zone; if the server's has no sure name, only its present offset
 * @param unsureName what the server calls a zone that has no sure name
 * @param servers whether the server prints TIMESTAMP values in this zone
 */
public record Zone(ZoneId id, @Nullable String unsureName, boolean servers) {
  // Most abbreviations stand for several zones, or for half of a year: CST, IST and even GMT.
  private static final Map<String, String> SURE_NAMES =
      Map.of(
          "UTC",
          "Z",
          "JST",
          "Asia/Tokyo",
          "KST",
          "Asia/Seoul",
          "HKT",
          "Asia/Hong_Kong",
          "WIB",
          "Asia/Jakarta",
          "SAST",
          "Africa/Johannesburg",
          "NZST",
          "Pacific/Auckland",
          "NZDT",
          "Pacific/Auckland");

  /** An instant, and the wall clock that stands for it in a comparison. */
  public record Moment(Instant instant, LocalDateTime wallClock) {}

  public static Zone ofServer(Database database) {
    return database.one(
        Sql.of(
            "SELECT @@session.time_zone, @@system_time_zone, TIMESTAMPDIFF(SECOND, UTC_TIMESTAMP(),"
                + " NOW())"),
        row -> {
          boolean system = row.getString(1).equals("SYSTEM");
          String name = system ? row.getString(2) : row.getString(1);
          String sure = system ? SURE_NAMES.get(name) : name;
          return sure != null
                  && (sure.matches("Z|[-+].*") || ZoneId.getAvailableZoneIds().contains(sure))
              ? new Zone(ZoneId.of(sure).normalized(), null, true)
              : new Zone(ZoneOffset.ofTotalSeconds(row.getInt(3)), name, true);
        });
  }

  /** The zone for reading from servers that have these. Unless they agree, one must be chosen. */
  public static Zone among(List<Zone> servers, @Nullable ZoneId chosen) {
    List<Zone> zones = servers.stream().distinct().toList();
    if (zones.size() == 1) {
      return zones.get(0).unless(chosen);
    }
    if (chosen == null) {
      throw new LadleException(
          "The servers are in different time zones ("
              + zones.stream()
                  .map(zone -> requireNonNullElse(zone.name(), zone.id.getId()))
                  .collect(joining(", "))
              + "). Say where days are cut with "
              + Remedy.firstOffered("--time-zone", "ladle sync --time-zone")
              + "; a DATETIME check column must be"
              + " written in that zone on every server.");
    }
    return new Zone(chosen.normalized(), null, false);
  }

  /** The server's zone unless another is chosen. */
  public Zone unless(@Nullable ZoneId chosen) {
    return chosen == null || (unsureName == null && chosen.normalized().equals(id))
        ? this
        : new Zone(chosen.normalized(), null, false);
  }

  /** The name that a manifest keeps. */
  public @Nullable String name() {
    return unsureName != null ? null : id.equals(ZoneOffset.UTC) ? "UTC" : id.getId();
  }

  /** The zone, where its present offset is not enough. */
  public ZoneId require(String because) {
    if (unsureName != null) {
      throw new LadleException(
          "The server calls its time zone "
              + unsureName
              + ", which could mean several, and "
              + because
              + ". "
              + Remedy.firstOffered(
                  "Name it, as in --time-zone Asia/Shanghai or --time-zone +08:00.",
                  "Name it in the server's default_time_zone."));
    }
    return id;
  }

  public Moment startOf(LocalDate day) {
    return new Moment(day.atStartOfDay(id).toInstant(), day.atStartOfDay());
  }

  public Moment at(LocalDateTime wallClock) {
    return new Moment(wallClock.atZone(id).toInstant(), wallClock);
  }

  /** A lower bound that holds every stamp made at or after {@code time}. */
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
