package dev.ladle.pipeline.plan;

import dev.ladle.common.storage.Location;
import dev.ladle.extractor.schema.RowMapping;
import dev.ladle.extractor.schema.ValueStyle;
import dev.ladle.formats.FileFormat;
import dev.ladle.formats.dataset.FileLayout;
import dev.ladle.pipeline.source.HiveColumns;
import dev.ladle.pipeline.source.SourceTable;
import dev.ladle.tables.PeriodLayout;
import dev.ladle.tables.hive.HiveTable;
import dev.ladle.tables.hive.TableDefinition;
import dev.ladle.tables.hive.TableName;
import dev.ladle.tables.hive.WritePlan;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Fits files to the Hive tables that show them. A null table is not registered, and takes any. */
public record HiveLayouts(@Nullable Declared snapshots, @Nullable Declared increments) {
  public static final HiveLayouts NONE = new HiveLayouts(null, null);

  /** {@code existing} is null if the table is yet to be made. */
  public record Declared(
      TableName name,
      Location location,
      @Nullable HiveTable existing,
      Function<TableDefinition, WritePlan> planner) {
    public TableDefinition wanted(
        SourceTable table, FileLayout files, PeriodLayout layout, List<String> convertible) {
      return new TableDefinition(
          name,
          table.first().relation().comment(),
          HiveColumns.of(files.schema(), table.first().mapping().columns(), Map.of(), convertible),
          files.format(),
          location,
          layout.columns(),
          TableDefinition.Ownership.EXTERNAL,
          TableDefinition.Growth.FOLLOW_SOURCE,
          Map.of());
    }

    FileLayout fit(
        SourceTable table, FileLayout files, PeriodLayout layout, List<String> convertible) {
      WritePlan plan = planner.apply(wanted(table, files, layout, convertible));
      return new FileLayout(plan.format(), plan.schema());
    }
  }

  public boolean isUsed() {
    return snapshots != null || increments != null;
  }

  /** Returns the table of snapshots, if it exists already. */
  public @Nullable HiveTable snapshotTable() {
    return snapshots == null ? null : snapshots.existing;
  }

  public List<HiveTable> existing() {
    return Stream.of(increments, snapshots)
        .filter(Objects::nonNull)
        .map(Declared::existing)
        .filter(Objects::nonNull)
        .toList();
  }

  /** Returns the most characters that both tables show of some columns. */
  public Map<String, Long> maxLengths() {
    Map<String, Long> lengths = new TreeMap<>();
    existing()
        .forEach(
            table ->
                table
                    .maxLengths()
                    .forEach((column, most) -> lengths.merge(column, most, Math::min)));
    return lengths;
  }

  FileLayout ofSnapshot(
      SourceTable table, FileLayout wanted, PeriodLayout layout, List<String> convertible) {
    return snapshots == null ? wanted : snapshots.fit(table, wanted, layout, convertible);
  }

  FileLayout ofIncrement(
      SourceTable table, FileLayout wanted, PeriodLayout layout, List<String> convertible) {
    return increments == null
        ? wanted
        : increments.fit(
            table,
            increments.existing == null ? wanted : fromSource(increments.existing, table, wanted),
            layout,
            convertible);
  }

  /**
   * Returns the source's columns with the types that their values have in this table's format. The
   * types in {@code wanted} were chosen for the table of snapshots.
   */
  private static FileLayout fromSource(HiveTable existing, SourceTable table, FileLayout wanted) {
    RowMapping mapping = table.first().mapping();
    ValueStyle.Timestamps timestamps = mapping.style().timestamps();
    FileFormat format =
        existing
            .formatFor(wanted.format())
            .withInt96Zone(timestamps == ValueStyle.Timestamps.INT96 ? table.zone().name() : null);
    return new FileLayout(
        format,
        new RowMapping(mapping.columns(), SourceTable.style(format, timestamps, table.zone()))
            .schema());
  }
}
