package dev.ladle.pipeline.feed;

import dev.ladle.common.model.Consistency;
import dev.ladle.extractor.read.ReadResult;
import dev.ladle.formats.dataset.Counts;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.merger.merge.MergeInput;
import dev.ladle.tables.manifest.LogState;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Rows just read from the source, and the keys to take out of the snapshot.
 *
 * @param removals keys to delete or to mark
 * @param replacedKeys how many of the removed keys only give way to a new spelling, or went with
 *     their shard
 * @param completeUntil every change stamped before this is included; a resumed load makes it
 *     earlier
 */
public record ChangeSet(
    Dataset data,
    List<MergeInput> removals,
    long replacedKeys,
    long invalidDates,
    Consistency consistency,
    Instant completeUntil,
    @Nullable LogState log) {
  public ChangeSet(
      Dataset data,
      List<MergeInput> removals,
      long replacedKeys,
      long invalidDates,
      Consistency consistency,
      Instant completeUntil) {
    this(data, removals, replacedKeys, invalidDates, consistency, completeUntil, null);
  }

  public static ChangeSet of(Dataset data, ReadResult read, Instant completeUntil) {
    return new ChangeSet(
        data, List.of(), 0, read.invalidDates(), read.consistency(), completeUntil);
  }

  public ChangeSet withRemovals(List<MergeInput> gone, Dataset replaced, long ofDroppedShards) {
    List<MergeInput> all = new ArrayList<>(gone);
    if (replaced.rows() > 0) {
      all.add(new MergeInput(replaced, MergeInput.Role.DELETE_KEYS));
    }
    return new ChangeSet(
        data,
        all,
        replaced.rows() + ofDroppedShards,
        invalidDates,
        consistency,
        completeUntil,
        log);
  }

  public ChangeSet withData(Dataset other) {
    return new ChangeSet(
        other, removals, replacedKeys, invalidDates, consistency, completeUntil, log);
  }

  /** Returns the new sides of the merge that applies these changes. */
  public List<MergeInput> inputs() {
    return inputs(removals, data, log != null);
  }

  /**
   * Keys go before the rows, since a row may have returned since they were compared. But a log
   * gives a deleted row's last state, which its mark must follow.
   */
  public static List<MergeInput> inputs(List<MergeInput> removals, Dataset rows, boolean logged) {
    return Stream.concat(
            removals.stream(), Stream.of(new MergeInput(rows, MergeInput.Role.TABLE_ROWS)))
        .sorted(Comparator.comparing(input -> logged && input.role() == MergeInput.Role.MARK_KEYS))
        .toList();
  }

  /** Returns the counts of a partition that holds just these rows. */
  public Counts counts() {
    return new Counts(data.rows(), data.rows(), 0, 0, 0, invalidDates);
  }
}
