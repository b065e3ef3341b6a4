package dev.ladle.pipeline.feed.log;

import dev.ladle.common.model.LoggedTable;
import dev.ladle.common.rows.Schema;
import dev.ladle.extractor.log.ChangeLog;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.pipeline.source.ColumnRequest;
import dev.ladle.pipeline.source.Shard;
import dev.ladle.tables.manifest.ColumnChoices;
import dev.ladle.tables.manifest.Provenance;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The copied columns that the table had in a period, and has dropped or renamed since. The log
 * still holds their values.
 *
 * @param was how the snapshot before the run describes the table
 */
record FormerColumns(
    Provenance.Source was, ColumnRequest request, List<LogRange> ranges, Schema stored) {
  /** Returns the range's shard with those columns, each masked as before. */
  Shard shardOf(LogRange range, ChangeLog log) {
    Shard shard = range.shard();
    List<SourceColumn> columns = new ArrayList<>(shard.mapping().columns());
    for (LoggedTable.LoggedColumn logged : gone(range)) {
      if (canRead(logged.name())) {
        ColumnChoices choices =
            request.choices().maskOf(logged.name()).isPresent() ? request.choices() : was.choices();
        columns.add(
            new ColumnRequest(List.of(), choices, request.key(), null)
                .masked(
                    log.column(logged).named(was.choices().storedName(logged.name())),
                    logged.name()));
      }
    }
    return shard.withMapping(shard.mapping().withColumns(columns));
  }

  /** Returns one whose values cannot be given. */
  Optional<String> lost(LogRange range) {
    return gone(range).stream()
        .map(LoggedTable.LoggedColumn::name)
        .filter(name -> !canRead(name))
        .findFirst();
  }

  private List<LoggedTable.LoggedColumn> gone(LogRange range) {
    return range.definition().columns().stream()
        .filter(
            column ->
                stored.indexOf(was.choices().storedName(column.name())) >= 0
                    && !isPresent(column.name(), range.shard()))
        .toList();
  }

  /** A shard that lacks a column of the others has NULL in its place. */
  private boolean isPresent(String column, Shard shard) {
    return shard
        .relation()
        .find(request.choices().storedName(column))
        .filter(found -> !found.isAlwaysNull() || request.choices().maskOf(column).isPresent())
        .isPresent();
  }

  /**
   * Only a snapshot that had the column says how it was masked, and all shards must give the same
   * columns.
   */
  private boolean canRead(String column) {
    return was.mysqlTypes().containsKey(was.choices().storedName(column))
        && (was.choices().maskKey() == null || request.key() != null)
        && ranges.stream()
            .allMatch(
                range ->
                    range.shard().relation().find(request.choices().storedName(column)).isEmpty()
                        && range.definition().columns().stream()
                            .anyMatch(logged -> logged.name().equals(column)));
  }
}
