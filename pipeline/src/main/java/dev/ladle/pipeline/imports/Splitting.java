package dev.ladle.pipeline.imports;

import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Words;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.source.ReadOptions;
import dev.ladle.extractor.source.SourceDatabase;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a read is divided.
 *
 * @param boundaryQuery selects the least and the greatest value of the split column to read
 * @param limit the widest range of one split, in seconds for dates; 0 for no limit
 */
public record Splitting(ReadOptions read, @Nullable String boundaryQuery, long limit) {

  /** Returns the columns to split by; none if one statement must read it all. */
  List<SourceColumn> columns(Relation relation, Reporter reporter) {
    List<String> names = read.splitBy();
    // One reader gains nothing from a column that could move a row between its statements.
    if (names.isEmpty() || (read.readers() == 1 && boundaryQuery == null && limit == 0)) {
      // One script often serves many tables, and Sqoop never looks at the column.
      for (String name : names) {
        if (relation.isTable() && relation.find(name).isEmpty()) {
          reporter.warning(
              "--split-by names %s, which %s lacks. One reader does not need it.",
              name, relation.name());
        }
      }
      names = relation.naturalKey();
    }
    if (names.isEmpty() && (boundaryQuery != null || limit > 0)) {
      throw new UsageException(
          "%s applies to the split column, and %s has no key. Add --split-by.",
          limit > 0 ? "--split-limit" : "--boundary-query", relation.name());
    }
    return relation.require(names, "--split-by");
  }

  /** Returns the selection without what lies outside the boundary query's answer. */
  Selection bounded(
      SourceDatabase database, Selection selection, List<SourceColumn> by, Reporter reporter)
      throws IOException {
    if (boundaryQuery == null) {
      return selection;
    }
    SourceColumn column = by.get(0);
    Sql within = database.splitter(read.readers(), 0).boundary(boundaryQuery, column);
    long unplaced =
        column.nullable() ? database.metadata().count(selection.and(column.isNull())) : 0;
    if (unplaced > 0) {
      reporter.warning(
          "--boundary-query leaves out %s whose %s is NULL. Without that option, every row is"
              + " read.",
          Words.count(unplaced, "row"), column.name());
    }
    return selection.and(within);
  }
}
