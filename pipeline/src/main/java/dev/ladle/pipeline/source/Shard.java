package dev.ladle.pipeline.source;

import dev.ladle.extractor.schema.CheckColumns;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.RowMapping;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.source.ReadOptions;
import dev.ladle.extractor.source.SourceDatabase;
import dev.ladle.extractor.source.Watermarks;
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
    SourceDatabase database,
    Selection selection,
    RowMapping mapping,
    List<SourceColumn> key,
    CheckColumns checks) {
  public Relation relation() {
    return selection.relation();
  }

  public Watermarks.Stamps stamps() {
    return database.watermarks().stamps(checks);
  }

  /**
   * Returns a row whose split value changed between two splits would be read twice or not at all.
   */
  public List<SourceColumn> splitBy(ReadOptions reading) {
    List<SourceColumn> asked = relation().require(reading.splitBy(), "--split-by");
    return !asked.isEmpty() && (reading.consistent() || key.containsAll(asked)) ? asked : key;
  }
}
