package dev.ladle.extractor.mysql.read;

import static java.util.stream.Collectors.joining;

import dev.ladle.extractor.mysql.connection.ConnectionPool;
import dev.ladle.extractor.mysql.metadata.MySqlMetadata;
import dev.ladle.extractor.mysql.types.MySqlSyntax;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.RowMapping;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.source.ReadPlan;
import dev.ladle.extractor.source.Splitter;
import dev.ladle.extractor.split.SplitSizes;
import java.io.IOException;
import java.util.List;

/** Writes the statements of a read's splits. */
public record MySqlSplitter(ConnectionPool database, SplitSizes sizes) implements Splitter {

  @Override
  public ReadPlan plan(
      Selection selection, RowMapping mapping, List<SourceColumn> splitBy, ReadPlan.FileCount files)
      throws IOException {
    Relation relation = selection.relation();
    // A view or query would have to run once more just to be counted.
    boolean unsplit = splitBy.isEmpty() || sizes.readers() == 1;
    long rows =
        unsplit && !relation.isTable() ? 0 : new MySqlMetadata(database).estimate(selection);
    List<Sql> ranges = ranges(selection, splitBy, rows, files);
    // Sorting by the primary key costs nothing here, and stops MySQL from scanning another index.
    boolean clustered =
        selection.isWhole()
            && relation.isTransactional()
            && !splitBy.isEmpty()
            && Relation.names(splitBy).equals(relation.primaryKey());
    String order =
        clustered
            ? splitBy.stream().map(SourceColumn::sql).collect(joining(", ", " ORDER BY ", ""))
            : "";
    String selectList = MySqlSyntax.selectList(mapping);
    List<Sql> splits =
        ranges.stream().map(range -> selection.and(range).select(selectList).then(order)).toList();
    return sizes.share(splits, relation, rows, files);
  }

  @Override
  public List<Sql> ranges(Selection selection, List<SourceColumn> splitBy) throws IOException {
    return ranges(
        selection,
        splitBy,
        new MySqlMetadata(database).estimate(selection),
        ReadPlan.FileCount.BY_BYTES);
  }

  private List<Sql> ranges(
      Selection selection, List<SourceColumn> splitBy, long rows, ReadPlan.FileCount files)
      throws IOException {
    if (splitBy.isEmpty()) {
      return List.of(Sql.TRUE);
    }
    Relation relation = selection.relation();
    int splits =
        sizes.splits(relation, rows, SplitColumn.of(splitBy.get(0)).canUseIndex(relation), files);
    return SplitColumn.ranges(splitBy)
        .around(
            new CutPoints(database, selection, splitBy, rows)
                .find(splits, splits > 2L * sizes.readers()));
  }

  @Override
  public List<Sql> evenSplits(Selection rows, RowMapping mapping, SourceColumn by, long limit) {
    String selectList = MySqlSyntax.selectList(mapping);
    return new SqoopRanges(database)
        .ofWidth(rows, by, limit, sizes).stream()
            .map(range -> rows.and(range).select(selectList))
            .toList();
  }

  @Override
  public Sql boundary(String query, SourceColumn column) throws IOException {
    return new SqoopRanges(database).boundary(query, column);
  }
}
