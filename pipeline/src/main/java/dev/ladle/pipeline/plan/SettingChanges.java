package dev.ladle.pipeline.plan;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.model.TableVersion;
import dev.ladle.common.run.Words;
import dev.ladle.extractor.schema.RowMapping;
import dev.ladle.extractor.schema.ValueStyle;
import dev.ladle.extractor.schema.Zone;
import dev.ladle.formats.FileFormat;
import dev.ladle.pipeline.source.SourceTable;
import dev.ladle.tables.manifest.Manifest;
import dev.ladle.tables.manifest.Provenance;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Finds how a run's settings differ from those of the latest snapshot. */
final class SettingChanges {
  private final List<TableChange> changes = new ArrayList<>();

  private SettingChanges() {}

  /**
   * {@code was} describes the latest snapshot's source under the names that its columns now have.
   */
  static TableChanges of(Observation seen, Provenance.Source was) {
    SettingChanges found = new SettingChanges();
    found.noteRows(seen, was);
    found.noteValues(seen, was, requireNonNull(seen.previous()).published().manifest());
    return new TableChanges(found.changes);
  }

  private void noteRows(Observation seen, Provenance.Source was) {
    SyncRequest request = seen.request();
    Provenance.Source now = seen.table().source();
    TableChange.Cost cost = TableChange.Cost.FRESH_START;
    note("the database", was.database(), now.database(), cost);
    note("the table", was.table(), now.table(), cost);
    note(
        "--mode",
        requireNonNull(seen.previous()).mode().toString(),
        request.mode().toString(),
        cost);
    note("--where", was.filter(), now.filter(), cost);
    note("--shard-column", was.shardColumn(), now.shardColumn(), cost);
    if (requireNonNull(seen.old()).rules().history() != null && !request.policy().keepsHistory()) {
      changes.add(new TableChange.Setting("--history is no longer given", cost, false));
    }
    if (!Objects.equals(names(was.key()), names(now.key()))) {
      changes.add(
          new TableChange.Setting(
              words("the key", names(was.key()), names(now.key())),
              cost,
              request.source().key().isEmpty()));
    }
    List<String> shards = SourceTable.shardNames(now);
    SourceTable.shardNames(was).stream()
        .filter(
            shard ->
                !shards.contains(shard)
                    && !request.oldRows().keepsDroppedShards()
                    && !wasDropped(shard, was, now))
        .forEach(
            shard ->
                changes.add(
                    new TableChange.Setting(
                        "the shard "
                            + shard
                            + " is gone together with its server (--keep-dropped-shards goes on"
                            + " with its rows)",
                        cost,
                        true)));
  }

  private void noteValues(Observation seen, Provenance.Source was, Manifest manifest) {
    SourceTable table = seen.table();
    Provenance.Source now = table.source();
    FileFormat format = seen.format();
    boolean retypes =
        retypes(
            table,
            (format.storesTypes() && manifest.format().storesTypes()) || seen.formatIsImposed()
                ? format
                : manifest.format(),
            was);
    TableChange.Cost ofTypes =
        retypes ? TableChange.Cost.FRESH_START : TableChange.Cost.ASKED_RELOAD;
    // A switch between a window and the log reads every row again anyway.
    if (manifest.provenance().log() == null && !seen.request().changes().readsLog()) {
      note(
          "--check-column",
          names(was.checkColumns().stream().sorted().toList()),
          names(now.checkColumns().stream().sorted().toList()),
          TableChange.Cost.ASKED_RELOAD);
      note("--check-unit", was.checkUnit(), now.checkUnit(), TableChange.Cost.ASKED_RELOAD);
    }
    note("--timestamps", was.timestamps(), now.timestamps(), ofTypes);
    if (!namesSameZone(was, manifest, table.zone())) {
      // Stored times can move with the zone, and a key that moved would be a second row.
      note(
          "--time-zone",
          was.timeZone(),
          now.timeZone(),
          table.first().key().stream().anyMatch(column -> column.type().isDate())
              ? TableChange.Cost.FRESH_START
              : TableChange.Cost.ASKED_RELOAD);
    }
    if (!seen.formatIsImposed()
        && !format.withInt96Zone(null).equals(manifest.format().withInt96Zone(null))) {
      changes.add(
          new TableChange.Setting(
              "the file format, its delimiters or its compression differs", ofTypes, false));
    }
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

  private void note(
      String what, @Nullable String was, @Nullable String now, TableChange.Cost cost) {
    if (!Objects.equals(was, now)) {
      changes.add(new TableChange.Setting(words(what, was, now), cost, false));
    }
  }

  private static String words(String what, @Nullable String was, @Nullable String now) {
    return what
        + " was "
        + (was == null ? "not set" : Words.quoted(was))
        + " and is "
        + (now == null ? "not set" : Words.quoted(now));
  }
}
