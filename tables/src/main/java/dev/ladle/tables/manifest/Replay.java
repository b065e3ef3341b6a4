package dev.ladle.tables.manifest;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.model.MergeRules;
import dev.ladle.common.rows.Column;
import dev.ladle.formats.dataset.DataFile;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What {@code rebuild} needs beside an increment's rows to make its snapshot again.
 *
 * @param onto the period of the snapshot that it was merged onto
 * @param ontoEdited whether that had been repaired or edited since its own night
 * @param wholeTable whether the rows are all that the source had
 * @param removals the keys that were taken out before the rows were merged
 * @param obstacle why the snapshot cannot be made again; absent if it can
 */
public record Replay(
    String onto,
    boolean ontoEdited,
    boolean wholeTable,
    @Nullable MergeRules rules,
    List<Removal> removals,
    @Nullable String obstacle) {
  /** A Parquet file of keys in the increment's directory, which readers skip for its name. */
  public record Removal(DataFile file, List<Column> columns, boolean marks) {
    public Removal {
      requireNonNull(file, "a removal has no file");
      columns = List.copyOf(columns);
    }
  }

  public Replay {
    requireNonNull(onto, "it has no replay.onto");
    removals = List.copyOf(requireNonNull(removals, "it has no replay.removals"));
  }
}
