package dev.ladle.merger.merge;

import dev.ladle.common.dataset.Dataset;
import dev.ladle.common.dataset.ForeignText;
import dev.ladle.common.manifest.MergeRules;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.storage.Location;
import dev.ladle.common.table.Partition;
import dev.ladle.common.table.registry.StoredTables;
import java.io.IOException;

/**
 * The old side of a merge, and the rules under which it was made.
 *
 * @param columns those that the result starts with: the data's own, unless a table wants others
 */
public record MergeBase(Dataset data, MergeRules rules, Schema columns) {
  public MergeBase(Dataset data, MergeRules rules) {
    this(data, rules, data.schema());
  }

  public static MergeBase of(Partition partition) throws IOException {
    return new MergeBase(partition.data(), partition.provenance().rules());
  }

  public static MergeBase open(Location location, String role, ForeignText text)
      throws IOException {
    Dataset data = StoredTables.data(location, role, text);
    return new MergeBase(
        data,
        data.foreign()
            ? MergeRules.PLAIN
            : StoredTables.partitionAt(location).orElseThrow().provenance().rules());
  }

  public MergeBase withData(Dataset other) {
    return new MergeBase(other, rules);
  }
}
