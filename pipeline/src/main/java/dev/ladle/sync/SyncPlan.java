package dev.ladle.sync;

import dev.ladle.merge.Base;
import dev.ladle.mysql.SourceColumn;
import dev.ladle.storage.Location;
import dev.ladle.table.DayLayout;
import dev.ladle.table.Shard;
import dev.ladle.table.SourceTable;
import java.time.LocalDate;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a run will do for one table.
 *
 * @param base the snapshot to merge onto; it has no files for a first load, or a fresh start
 * @param addedColumns those that old rows have no values for
 * @param prior the latest snapshot before this run
 * @param afresh whether there is nothing to merge onto
 */
public record SyncPlan(
    SyncRequest request,
    SourceTable table,
    DayLayout layout,
    List<Night> nights,
    Base base,
    Form snapshot,
    Form increment,
    List<String> addedColumns,
    @Nullable Prior prior,
    boolean afresh) {
  /** Whether the night merges onto an earlier snapshot of its own day. */
  boolean repeats(Night night) {
    return !afresh && prior != null && prior.day().equals(night.day());
  }

  @Nullable LocalDate freshStart() {
    return prior == null ? null : afresh ? nights.get(0).day() : prior.freshStart();
  }

  boolean isLast(Night night) {
    return night.equals(nights.get(nights.size() - 1));
  }

  Location snapshotOf(Night night) {
    return request.target().snapshots().partition(layout, night.day());
  }

  Location incrementOf(Night night) {
    return request.target().increments().partition(layout, night.day());
  }

  /** A row whose split value moved between two splits would be read twice or not at all. */
  List<SourceColumn> splitBy(Shard shard) {
    List<SourceColumn> asked = shard.relation().require(request.reading().splitBy(), "--split-by");
    return !asked.isEmpty() && (request.reading().consistent() || shard.key().containsAll(asked))
        ? asked
        : shard.key();
  }
}
