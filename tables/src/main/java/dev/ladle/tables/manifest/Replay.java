package dev.ladle.tables.manifest;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.model.MergeRules;
import dev.ladle.common.model.WhenMissing;
import dev.ladle.common.rows.Column;
import dev.ladle.formats.dataset.DataFile;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All of an increment's change set but its rows, which is what {@code rebuild} needs beside them.
 *
 * @param onto the period of the snapshot that it was merged onto
 * @param ontoEdited whether that had been repaired or edited since its own night
 * @param wholeTable whether the rows are all that the source had
 * @param deletes the table's policy for deleted rows; absent before version 3
 * @param removals the keys that were deleted or marked
 * @param marksLast whether keys are marked after the rows are merged, and not before
 * @param obstacle why the snapshot cannot be made again; absent if it can
 * @param columns what was done to the old rows first; absent for nothing
 */
public record Replay(
    String onto,
    boolean ontoEdited,
    boolean wholeTable,
    @Nullable MergeRules rules,
    @Nullable WhenMissing deletes,
    List<Removal> removals,
    boolean marksLast,
    @Nullable Obstacle obstacle,
    @Nullable SourceChanges columns) {
  /** A Parquet file of keys in the increment's directory, which readers skip for its name. */
  public record Removal(DataFile file, List<Column> columns, boolean marks) {
    public Removal {
      requireNonNull(file, "a removal has no file");
      columns = List.copyOf(columns);
    }
  }

  /** The ways in which an increment can say less than its night did. */
  public enum Obstacle {
    /** Hive declares the increment's columns with types that the snapshot's do not hold. */
    OTHER_TYPES,
    /** Several runs made it, and no one change set has their effect. */
    SEVERAL_RUNS,
    /** A release before version 3 did not store all that the night did. */
    EARLIER_RELEASE
  }

  public Replay {
    requireNonNull(onto, "it has no replay.onto");
    removals = List.copyOf(requireNonNull(removals, "it has no replay.removals"));
  }

  public Replay withRemovals(List<Removal> others) {
    return new Replay(
        onto, ontoEdited, wholeTable, rules, deletes, others, marksLast, obstacle, columns);
  }
}
