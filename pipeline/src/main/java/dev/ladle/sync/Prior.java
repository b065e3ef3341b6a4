package dev.ladle.sync;

import dev.ladle.mysql.Horizon;
import dev.ladle.mysql.Zone;
import dev.ladle.partition.Manifest;
import dev.ladle.partition.Provenance;
import dev.ladle.storage.Location;
import dev.ladle.table.DayTable;
import java.io.IOException;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The latest snapshot, from which a run goes on.
 *
 * @param manifest null if another tool wrote it
 */
record Prior(DayTable.Partition partition, @Nullable Manifest manifest) {
  static @Nullable Prior find(DayTable snapshots) throws IOException {
    for (DayTable.Partition partition : snapshots.partitions().descendingMap().values()) {
      if (DayTable.holdsData(partition.location())) {
        return new Prior(partition, Manifest.read(partition.location()).orElse(null));
      }
    }
    return null;
  }

  LocalDate day() {
    return partition.day();
  }

  Location location() {
    return partition.location();
  }

  /** Null unless {@code sync} made it. */
  Provenance.@Nullable Source source() {
    return manifest == null || manifest.provenance().day() == null
        ? null
        : manifest.provenance().source();
  }

  boolean isOpen() {
    Provenance.Day day = manifest == null ? null : manifest.provenance().day();
    return day != null && day.open();
  }

  private Provenance.@Nullable Window window() {
    return manifest == null ? null : manifest.provenance().window();
  }

  /** Another tool's snapshot is taken to hold all of its day. */
  Instant completeUntil(Zone zone) {
    Instant end = zone.startOf(day().plusDays(1)).instant();
    if (manifest == null) {
      return end;
    }
    Provenance made = manifest.provenance();
    return Horizon.earlier(
        end,
        made.completeUntil().map(moment -> zone.from(moment).instant()).orElse(made.startedAt()));
  }

  /** How far it claims to be complete, whatever the clock said when it was made. */
  Instant claimedUntil(Zone zone) {
    Provenance.Window window = window();
    return window == null || window.completeUntil() == null
        ? completeUntil(zone)
        : window.completeUntil().toInstant();
  }

  @Nullable LocalDate freshStart() {
    Provenance.Day day = manifest == null ? null : manifest.provenance().day();
    return day == null ? null : day.freshStart();
  }

  /** Where its own window began. */
  Optional<Instant> readFrom(Zone zone) {
    return Optional.ofNullable(window())
        .map(Provenance.Window::from)
        .map(from -> zone.from(from).instant());
  }
}
