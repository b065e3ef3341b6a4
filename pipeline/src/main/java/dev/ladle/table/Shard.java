package dev.ladle.table;

import dev.ladle.extract.CheckColumns;
import dev.ladle.extract.Selection;
import dev.ladle.mapping.RowMapping;
import dev.ladle.mysql.Database;
import dev.ladle.mysql.Relation;
import dev.ladle.mysql.SourceColumn;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One MySQL table that feeds a snapshot. Most snapshots have just one.
 *
 * @param name the value of the shard column, which {@code mapping} then selects as a constant
 * @param selection the rows that pass the user's filter
 * @param key the key's columns in this table, so without the shard column
 */
public record Shard(
    @Nullable String name,
    Database database,
    Selection selection,
    RowMapping mapping,
    List<SourceColumn> key,
    CheckColumns checks) {
  public Relation relation() {
    return selection.relation();
  }
}
