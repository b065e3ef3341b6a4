package dev.ladle.pipeline.imports;

import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Warning;
import dev.ladle.common.run.Words;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.source.ReadOptions;
import dev.ladle.extractor.source.SourceDatabase;
import java.io.IOException;
import java.util.ArrayList;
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
  List<SourceColumn> columns(
      SourceDatabase database, Relation relation, List<String> selected, Reporter reporter)
      throws IOException {
    List<String> names = read.splitBy();
    // One reader gains nothing from a column that could move a row between its statements.
    if (names.isEmpty() || (read.readers() == 1 && boundaryQuery == null && limit == 0)) {
      // One script often serves many tables, and Sqoop never looks at the column.
      for (String name : names) {
        if (relation.isTable() && relation.find(name).isEmpty() && isName(name)) {
          reporter.warning(
              Warning.SPLIT_COLUMN,
              "--split-by names %s, which %s lacks. One reader does not need it.",
              name,
              relation.name());
        }
      }
      names = relation.naturalKey();
    }
    if (names.isEmpty() && (boundaryQuery != null || limit > 0)) {
      throw new UsageException(
          "%s applies to the split column, and %s has no key. Add --split-by.",
          limit > 0 ? "--split-limit" : "--boundary-query", relation.name());
    }
    List<SourceColumn> columns = new ArrayList<>();
    for (String name : names) {
      columns.add(
          relation.find(name).isPresent() || isName(name)
              ? relation.require(List.of(name), "--split-by").get(0)
              : computed(database, relation, selected, name));
    }
    return columns;
  }

  private static boolean isName(String text) {
    return text.matches("[\\p{L}\\p{N}_$]*") && !text.matches("\\d+");
  }

  /** Returns the column at a position among those that are read, or one for an expression. */
  private static SourceColumn computed(
      SourceDatabase database, Relation relation, List<String> selected, String text)
      throws IOException {
    if (text.matches("\\d+")) {
      List<SourceColumn> read =
          selected.isEmpty() ? relation.columns() : relation.require(selected, "--columns");
      if (text.length() > 5 || Integer.parseInt(text) < 1 || Integer.parseInt(text) > read.size()) {
        throw new LadleException(
            "--split-by %s is no position among the %s that are read. Count from 1, or give a"
                + " name.",
            text, Words.count(read.size(), "column"));
      }
      return read.get(Integer.parseInt(text) - 1);
    }
    SourceColumn column = database.metadata().expression(relation, text, text);
    if (column.isVolatile()) {
      throw new LadleException(
          "--split-by %s gives another value in each split, so rows would be missed or read twice."
              + " Split by a column, or give -m 1.",
          Words.quoted(text));
    }
    return column;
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
          Warning.SPLIT_COLUMN,
          "--boundary-query leaves out %s whose %s is NULL. Without that option, every row is"
              + " read.",
          Words.count(unplaced, "row"),
          column.name());
    }
    return selection.and(within);
  }
}
