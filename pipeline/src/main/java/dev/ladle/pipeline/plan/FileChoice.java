package dev.ladle.pipeline.plan;

import dev.ladle.common.rows.Schema;
import dev.ladle.extractor.schema.ValueStyle;
import dev.ladle.extractor.schema.Zone;
import dev.ladle.formats.FileFormat;
import dev.ladle.formats.Int96Zones;
import dev.ladle.formats.dataset.MergeBase;
import dev.ladle.formats.dataset.WallClocks;
import dev.ladle.formats.registry.Formats;
import dev.ladle.pipeline.source.SourceTable;
import dev.ladle.tables.TableFormat;
import dev.ladle.tables.hive.HiveTable;
import dev.ladle.tables.manifest.Provenance;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the format of a table's new files. A Hive table that exists overrules the options, which
 * overrule the latest snapshot.
 */
public record FileChoice(
    FileFormat format,
    ValueStyle.Timestamps timestamps,
    boolean imposed,
    boolean overrulesOptions) {
  public static FileChoice of(
      SyncRequest.StorageSettings asked,
      Provenance.@Nullable Source was,
      @Nullable MergeBase old,
      HiveLayouts hive,
      TableFormat table,
      Zone zone) {
    ValueStyle.Timestamps timestamps =
        asked.timestamps() != null
            ? asked.timestamps()
            : was != null
                ? SourceTable.timestamps(was)
                : timestampsLike(old, hive.isUsed() && table == TableFormat.HIVE);
    boolean converts =
        old != null
            && table == TableFormat.ICEBERG
            && !old.data().format().isSameKind(Formats.DEFAULT);
    FileFormat latest = old == null || converts ? Formats.DEFAULT : old.data().format();
    HiveTable declared = hive.snapshotTable();
    FileFormat wanted =
        asked.format().apply(declared == null ? latest : declared.formatFor(latest));
    FileFormat format = declared == null ? wanted : declared.formatFor(wanted);
    return new FileChoice(
        format.withInt96Zone(timestamps == ValueStyle.Timestamps.INT96 ? zone.name() : null),
        timestamps,
        declared != null || converts,
        !format.withInt96Zone(null).equals(wanted.withInt96Zone(null)));
  }

  private static ValueStyle.Timestamps timestampsLike(@Nullable MergeBase old, boolean readByHive) {
    Schema stored =
        old == null || !old.data().format().holdsInstants()
            ? new Schema(List.of())
            : old.data().schema();
    boolean int64 = stored.columns().stream().anyMatch(column -> WallClocks.isTime(column.type()));
    return Int96Zones.appliesTo(stored) || (readByHive && !int64)
        ? ValueStyle.Timestamps.INT96
        : ValueStyle.Timestamps.INT64;
  }
}
