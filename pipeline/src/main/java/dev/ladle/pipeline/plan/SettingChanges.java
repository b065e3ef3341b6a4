package dev.ladle.pipeline.plan;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.model.TableVersion;
import dev.ladle.common.run.Words;
import dev.ladle.extractor.schema.RowMapping;
import dev.ladle.extractor.schema.ValueStyle;
import dev.ladle.extractor.schema.Zone;
import dev.ladle.formats.FileFormat;
import dev.ladle.pipeline.source.LatestSnapshot;
import dev.ladle.pipeline.source.SourceTable;
import dev.ladle.tables.manifest.Manifest;
import dev.ladle.tables.manifest.Provenance;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * How a run's settings differ from those of the latest snapshot.
 *
 * @param ofTable those of the changes that were made in the source
 * @param rebuild whether the old rows cannot be kept beside the new
 */
record SettingChanges(List<String> changes, List<String> ofTable, boolean rebuild) {
  static final SettingChanges NONE = new SettingChanges(List.of(), List.of(), false);

  /**
   * {@code formatIsHives} says that a Hive or Iceberg table chose the format, which a run then
   * follows unasked.
   */
  static SettingChanges between(
      LatestSnapshot previous,
      Provenance.@Nullable Source was,
      SourceTable table,
      FileFormat format,
      boolean formatIsHives,
      SyncRequest request) {

    Manifest manifest = previous.manifest();
    if (was == null || manifest == null) {
      return NONE;
    }
    Provenance.Source now = table.source();
    List<String> changes = new ArrayList<>();
    note(changes, "the database", was.database(), now.database());
    note(changes, "the table", was.table(), now.table());
    note(changes, "--mode", previous.mode().toString(), request.mode().toString());
    note(changes, "--where", was.filter(), now.filter());
    List<String> ofTable = new ArrayList<>();
    note(
        request.source().key().isEmpty() ? ofTable : changes,
        "the key",
        names(was.key()),
        names(now.key()));
    note(changes, "--shard-column", was.shardColumn(), now.shardColumn());
    List<String> shards = SourceTable.shardNames(now);
    SourceTable.shardNames(was).stream()
        .filter(
            shard ->
                !shards.contains(shard)
                    && !request.oldRows().keepsDroppedShards()
                    && !wasDropped(shard, was, now))
        .forEach(
            shard ->
                ofTable.add(
                    "the shard "
                        + shard
                        + " is gone together with its server (--keep-dropped-shards goes on with"
                        + " its rows)"));
    changes.addAll(ofTable);
    boolean rebuild =
        !changes.isEmpty()
            || retypes(
                table,
                (format.storesTypes() && manifest.format().storesTypes()) || formatIsHives
                    ? format
                    : manifest.format(),
                was);
    // A switch between a window and the log reads every row again anyway.
    if (previous.log() == null && !request.changes().readsLog()) {
      note(
          changes,
          "--check-column",
          names(was.checkColumns().stream().sorted().toList()),
          names(now.checkColumns().stream().sorted().toList()));
      note(changes, "--check-unit", was.checkUnit(), now.checkUnit());
    }
    note(changes, "--timestamps", was.timestamps(), now.timestamps());
    if (!Objects.equals(was.timeZone(), now.timeZone())
        && !namesSameZone(was, manifest, table.zone())) {
      note(changes, "--time-zone", was.timeZone(), now.timeZone());
      // Stored times can move with the zone, and a key that moved would be a second row.
      rebuild |= table.first().key().stream().anyMatch(column -> column.type().isDate());
    }
    if (!formatIsHives
        && !format.withInt96Zone(null).equals(manifest.format().withInt96Zone(null))) {
      changes.add("the file format, its delimiters or its compression differs");
    }
    return new SettingChanges(changes, ofTable, rebuild);
  }

  /**
   * A shard counts as dropped only if its server still has others. Otherwise a --connect may be
   * missing.
   */
  private static boolean wasDropped(String shard, Provenance.Source was, Provenance.Source now) {
    TableVersion version = was.versions() == null ? null : was.versions().get(shard);
    return version != null
        && requireNonNull(now.versions()).values().stream()
            .anyMatch(other -> other.server().equals(version.server()));
  }

  private static boolean retypes(SourceTable table, FileFormat before, Provenance.Source was) {
    ValueStyle style = SourceTable.style(before, SourceTable.timestamps(was), table.zone());
    return !new RowMapping(table.mapping().columns(), style).schema().equals(table.schema());
  }

  /** Giving a name to a server's nameless zone changes nothing. */
  private static boolean namesSameZone(Provenance.Source was, Manifest manifest, Zone zone) {
    Provenance.Window window = manifest.provenance().window();
    OffsetDateTime then = window == null ? null : window.completeUntil();
    return was.timeZone() == null && then != null && zone.show(then.toInstant()).equals(then);
  }

  private static @Nullable String names(List<String> columns) {
    return columns.isEmpty() ? null : String.join(",", columns).toLowerCase(Locale.ROOT);
  }

  private static void note(
      List<String> changes, String what, @Nullable String was, @Nullable String now) {
    if (!Objects.equals(was, now)) {
      changes.add(
          what
              + " was "
              + (was == null ? "not set" : Words.quoted(was))
              + " and is "
              + (now == null ? "not set" : Words.quoted(now)));
    }
  }
}
