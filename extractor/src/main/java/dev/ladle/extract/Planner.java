package dev.ladle.extract;

import static java.util.stream.Collectors.joining;

import dev.ladle.mapping.RowMapping;
import dev.ladle.mysql.Database;
import dev.ladle.mysql.Relation;
import dev.ladle.mysql.SourceColumn;
import dev.ladle.mysql.Sql;
import java.io.IOException;
import java.util.List;

/** Decides how many splits and files a read gets, and writes their statements. */
public final class Planner {
  // A split holds off an ALTER, and every write queued behind that, for as long as it runs.
  private static final long SPLIT_BYTES = 64 << 20;
  private static final long THROTTLED_SPLIT_SECONDS = 2;
  private static final long TASK_BYTES = 256 << 20;
  private static final long WORTHWHILE_ROWS = 10_000;
  private static final int MAX_SPLITS = 100_000;

  /** What decides the number of files. */
  public enum FileCount {
    BY_BYTES,
    /** At most one for each reader, as Sqoop writes them. */
    BY_READER
  }

  private final Database database;
  private final int readers;
  private final long maxRowsPerSecond;

  public Planner(Database database, int readers) {
    this(database, readers, 0);
  }

  /** {@code maxRowsPerSecond} is 0 for no limit. A slower read gets smaller splits. */
  public Planner(Database database, int readers, long maxRowsPerSecond) {
    this.maxRowsPerSecond = maxRowsPerSecond;
    this.database = database;
    this.readers = readers;
  }

  public ReadPlan plan(
      Selection selection, RowMapping mapping, List<SourceColumn> splitBy, FileCount files)
      throws IOException {
    Relation relation = selection.relation();
    // A view or query would have to run once more just to be counted.
    boolean unsplit = splitBy.isEmpty() || readers == 1;
    long rows = unsplit && !relation.isTable() ? 0 : selection.estimate(database);
    List<Sql> ranges =
        ranges(selection, splitBy, rows, files == FileCount.BY_READER ? 1 : WORTHWHILE_ROWS);
    // Free where the rows lie in that order, and it keeps MySQL from reading another index instead.
    boolean clustered =
        selection.isWhole()
            && relation.isInnoDb()
            && !splitBy.isEmpty()
            && Relation.names(splitBy).equals(relation.primaryKey());
    String order =
        clustered
            ? splitBy.stream().map(SourceColumn::sql).collect(joining(", ", " ORDER BY ", ""))
            : "";
    String selectList = mapping.selectList();
    List<Sql> splits =
        ranges.stream().map(range -> selection.and(range).select(selectList).then(order)).toList();
    long tasks =
        files == FileCount.BY_READER
            ? readers
            : Math.max(2L * readers, rows * relation.rowBytes() / TASK_BYTES);
    return new ReadPlan(ReadPlan.share(splits, tasks), rows);
  }

  /** Conditions that cut a selection into short reads. */
  public List<Sql> ranges(Selection selection, List<SourceColumn> splitBy) throws IOException {
    return ranges(selection, splitBy, selection.estimate(database), WORTHWHILE_ROWS);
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
}
