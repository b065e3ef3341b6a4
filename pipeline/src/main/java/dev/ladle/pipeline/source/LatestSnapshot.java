package dev.ladle.pipeline.source;

import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.model.TableVersion;
import dev.ladle.common.storage.Location;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.schema.Zone;
import dev.ladle.extractor.source.Watermark;
import dev.ladle.formats.dataset.ForeignText;
import dev.ladle.formats.dataset.MergeBase;
import dev.ladle.tables.Partition;
import dev.ladle.tables.PeriodPartition;
import dev.ladle.tables.Table;
import dev.ladle.tables.TableState;
import dev.ladle.tables.manifest.LogState;
import dev.ladle.tables.manifest.Manifest;
import dev.ladle.tables.manifest.Provenance;
import dev.ladle.tables.manifest.SyncMode;
import dev.ladle.tables.registry.Tables;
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
public record LatestSnapshot(Table table, PeriodPartition partition, @Nullable Manifest manifest) {

  public static @Nullable LatestSnapshot of(TableState state) {
    return state.latest() == null
        ? null
        : new LatestSnapshot(state.table(), state.latest(), state.manifest());
  }

  /** Fails if another tool wrote it. */
  public Partition published() {
    if (manifest == null) {
      throw SourceTable.notMadeBySync(location());
    }
    return new Partition(location(), manifest);
  }

  public MergeBase open(ForeignText text) throws IOException {
    return manifest == null ? Tables.base(location(), "The snapshot", text) : published().base();
  }

  public SyncPeriod period() {
    return partition.period();
  }

  public SyncMode mode() {
    return manifest == null ? SyncMode.MERGE : manifest.provenance().mode();
  }

  public Location location() {
    return partition.location();
  }

  /** Returns null unless {@code sync} made it. */
  public Provenance.@Nullable Source source() {
    return manifest == null || manifest.provenance().day() == null
        ? null
        : manifest.provenance().source();
  }

  public boolean isOpen() {
    Provenance.Day day = manifest == null ? null : manifest.provenance().day();
    return day != null && day.open();
  }

  private Provenance.@Nullable Window window() {
    return manifest == null ? null : manifest.provenance().window();
  }

  /** Another tool's snapshot is taken to hold all of its day. */
  public Instant completeUntil(Zone zone) {
    Instant end = zone.endOf(period()).instant();
    if (manifest == null) {
      return end;
    }
    Provenance made = manifest.provenance();
    return Watermark.earlier(
        end,
        made.completeUntil().map(moment -> zone.from(moment).instant()).orElse(made.startedAt()));
  }

  /** Returns how far it claims to be complete, whatever the clock said when it was made. */
  public Instant claimedUntil(Zone zone) {
    Provenance.Window window = window();
    return window == null || window.completeUntil() == null
        ? completeUntil(zone)
        : window.completeUntil().toInstant();
  }

  public @Nullable LocalDate freshStart() {
    Provenance.Day day = manifest == null ? null : manifest.provenance().day();
    return day == null ? null : day.freshStart();
  }

  /** Returns where its own window began. */
  public Optional<Instant> readFrom(Zone zone) {
    return Optional.ofNullable(window())
        .map(Provenance.Window::from)
        .map(from -> zone.from(from).instant());
  }

  /** Returns null unless its changes came from the source's log. */
  public @Nullable LogState log() {
    return manifest == null ? null : manifest.provenance().log();
  }

  public Provenance.@Nullable NewestStamps newestStamps() {
    Provenance.Window window = window();
    return window == null ? null : window.newest();
  }

  public @Nullable TableVersion versionOf(String shard) {
    Provenance.Source source = source();
    return source == null || source.versions() == null ? null : source.versions().get(shard);
  }

  /** Selects the shard's rows in which an earlier release stored NULL for infinity. */
  public Sql lostInfinity(Shard shard) {
    TableVersion version = versionOf(shard.id());
    return version == null || version.keepsInfinity() != null
        ? Sql.FALSE
        : shard.database().metadata().infinite(shard.mapping().columns());
  }
}
