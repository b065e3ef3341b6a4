package dev.ladle.extractor.source;

import dev.ladle.common.run.LadleException;
import dev.ladle.extractor.schema.RowMapping;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.Sql;
import java.io.IOException;
import java.util.List;

/** Divides a read into splits, each a short statement. Together they read each row once. */
public interface Splitter {
  /** With no {@code splitBy} columns, the plan has one split. */
  ReadPlan plan(
      Selection rows, RowMapping mapping, List<SourceColumn> splitBy, ReadPlan.FileCount files)
      throws IOException;

  /** Returns the splits' conditions alone. */
  List<Sql> ranges(Selection rows, List<SourceColumn> splitBy) throws IOException;

  /** Returns statements for ranges of at most {@code limit} values, or seconds for a date. */
  List<Sql> evenSplits(Selection rows, RowMapping mapping, SourceColumn by, long limit);

  /**
   * Runs {@code --boundary-query}, and returns the condition that its answer puts on the column.
   */
  Sql boundary(String query, SourceColumn column) throws IOException;

  static LadleException notTwoBounds() {
    return new LadleException(
        "--boundary-query must return one row of two values, as in 'SELECT MIN(id), MAX(id) FROM"
            + " orders'.");
  }
}
