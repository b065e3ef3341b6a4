package dev.ladle.pipeline.feed;

import dev.ladle.common.model.Consistency;
import dev.ladle.common.model.MergeRules;
import dev.ladle.common.run.RunContext;
import dev.ladle.extractor.read.ReadResult;
import dev.ladle.formats.dataset.Counts;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.MergeBase;
import dev.ladle.formats.dataset.MergeResult;
import dev.ladle.formats.dataset.Workspace;
import dev.ladle.merger.merge.MergeInput;
import dev.ladle.merger.merge.MergeSpec;
import dev.ladle.merger.merge.Merger;
import java.io.IOException;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * Rows of the source, and the keys to take out of the snapshot. Stored, it is the increment.
 *
 * @param removals keys to delete or to mark
 * @param replacedKeys how many of the removed keys only give way to a new spelling, or went with
 *     their shard
 */
public record ChangeSet(
    Dataset data,
    List<MergeInput> removals,
    long replacedKeys,
    long invalidDates,
    Consistency consistency,
    Position position) {
  public static ChangeSet of(Dataset data, ReadResult read, Instant completeUntil) {
    return new ChangeSet(
        data,
        List.of(),
        0,
        read.invalidDates(),
        read.consistency(),
        new Position.Stamp(completeUntil, null));
  }

  public ChangeSet withRemovals(List<MergeInput> gone, Dataset replaced, long ofDroppedShards) {
    return new ChangeSet(
            data, gone, replaced.rows() + ofDroppedShards, invalidDates, consistency, position)
        .removing(new MergeInput(replaced, MergeInput.Role.DELETE_KEYS));
  }

  public ChangeSet removing(MergeInput keys) {
    return new ChangeSet(
        data,
        Stream.concat(removals.stream(), Stream.of(keys))
            .filter(input -> input.data().rows() > 0)
            .toList(),
        replacedKeys,
        invalidDates,
        consistency,
        position);
  }

  public ChangeSet withData(Dataset other) {
    return new ChangeSet(other, removals, replacedKeys, invalidDates, consistency, position);
  }

  public ChangeSet at(Position other) {
    return new ChangeSet(data, removals, replacedKeys, invalidDates, consistency, other);
  }

  /**
   * Keys go before the rows, since a row may have returned since they were compared. But a log
   * gives a deleted row's last state, which its mark must follow.
   */
  public boolean marksLast() {
    return position instanceof Position.Log;
  }

  /** Returns the new sides of the merge that applies such changes, in order. */
  public static List<MergeInput> inputs(
      List<MergeInput> removals, Dataset rows, boolean marksLast) {
    return Stream.concat(
            removals.stream(), Stream.of(new MergeInput(rows, MergeInput.Role.TABLE_ROWS)))
        .sorted(
            Comparator.comparing(input -> marksLast && input.role() == MergeInput.Role.MARK_KEYS))
        .toList();
  }

  /** {@code textPrefix} starts the names of text files. */
  public MergeResult mergeOnto(
      MergeBase base, MergeSpec spec, Workspace out, String textPrefix, RunContext context)
      throws IOException {
    return new Merger(context)
        .merge(base, inputs(removals, data, marksLast()), spec, out, textPrefix)
        .plus(new Counts(0, 0, 0, 0, 0, invalidDates));
  }

  /** Returns the result of a partition that holds just these rows. */
  public MergeResult asRead(MergeRules rules) {
    return new MergeResult(
        data, new Counts(data.rows(), data.rows(), 0, 0, 0, invalidDates), rules);
  }
}
