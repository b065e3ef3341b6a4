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
import java.io.IOException;
import java.util.List;

/** Decides how many splits and files a read gets, and writes their statements. */
public final class MySqlSplitter implements Splitter {
  // A split holds off an ALTER, and every write queued behind that, for as long as it runs.
  private static final long SPLIT_BYTES = 64 << 20;
  private static final long THROTTLED_SPLIT_SECONDS = 2;
  private static final long TASK_BYTES = 256 << 20;
  private static final long WORTHWHILE_ROWS = 10_000;
  static final int MAX_SPLITS = 100_000;

  private final ConnectionPool database;
  private final int readers;
  private final long maxRowsPerSecond;

  public MySqlSplitter(ConnectionPool database, int readers, long maxRowsPerSecond) {
    this.maxRowsPerSecond = maxRowsPerSecond;
    this.database = database;
    this.readers = readers;
  }

  @Override
  public ReadPlan plan(
      Selection selection, RowMapping mapping, List<SourceColumn> splitBy, ReadPlan.FileCount files)
      throws IOException {
    Relation relation = selection.relation();
    // A view or query would have to run once more just to be counted.
    boolean unsplit = splitBy.isEmpty() || readers == 1;
    long rows =
        unsplit && !relation.isTable() ? 0 : new MySqlMetadata(database).estimate(selection);
    List<Sql> ranges =
        ranges(
            selection, splitBy, rows, files == ReadPlan.FileCount.BY_READER ? 1 : WORTHWHILE_ROWS);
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
    long tasks =
        files == ReadPlan.FileCount.BY_READER
            ? readers
            : Math.max(2L * readers, rows * relation.rowBytes() / TASK_BYTES);
    return new ReadPlan(ReadPlan.share(splits, tasks), rows);
  }

  @Override
  public List<Sql> ranges(Selection selection, List<SourceColumn> splitBy) throws IOException {
    return ranges(
        selection, splitBy, new MySqlMetadata(database).estimate(selection), WORTHWHILE_ROWS);
  }

  private List<Sql> ranges(
      Selection selection, List<SourceColumn> splitBy, long rows, long leastRows)
      throws IOException {
    if (splitBy.isEmpty()) {
      return List.of(Sql.TRUE);
    }
    Relation relation = selection.relation();
    long toBeShort = rows / rowsInShortRead(relation);
    // With no index, every split scans the whole table.
    long wanted =
        SplitColumn.of(splitBy.get(0)).canUseIndex(relation)
            ? Math.max(readers == 1 ? 1 : 2L * readers, toBeShort)
            : readers;
    long even = (wanted + 2L * readers - 1) / (2L * readers) * 2 * readers;
    int splits =
        (int)
            Math.min(
                Math.min(wanted > 2L * readers ? even : wanted, MAX_SPLITS),
                Math.max(rows / leastRows, toBeShort));
    return new Ranges(splitBy)
        .around(
            new CutPoints(database, selection, splitBy, rows).find(splits, splits > 2L * readers));
  }

  private long rowsInShortRead(Relation relation) {
    long byBytes = SPLIT_BYTES / relation.rowBytes();
    return Math.max(
        1,
        maxRowsPerSecond == 0
            ? byBytes
            : Math.min(
                byBytes, Math.min(byBytes, maxRowsPerSecond / readers) * THROTTLED_SPLIT_SECONDS));
  }

  @Override
  public List<Sql> evenSplits(Selection rows, RowMapping mapping, SourceColumn by, long limit) {
    String selectList = MySqlSyntax.selectList(mapping);
    return new SqoopRanges(database)
        .ofWidth(rows, by, limit, readers).stream()
            .map(range -> rows.and(range).select(selectList))
            .toList();
  }

  @Override
  public Sql boundary(String query, SourceColumn column) throws IOException {
    return new SqoopRanges(database).boundary(query, column);
  }
}
