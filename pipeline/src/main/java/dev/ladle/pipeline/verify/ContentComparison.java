package dev.ladle.pipeline.verify;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.model.MergeRules;
import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.model.WhenMissing;
import dev.ladle.common.rows.Batch;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.source.ReadOptions;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.merger.diff.RowDiff;
import dev.ladle.pipeline.source.Shard;
import dev.ladle.tables.Partition;
import dev.ladle.tables.manifest.Provenance;
import dev.ladle.tables.manifest.SyncMode;
import java.io.IOException;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Fetches the rows that belong in a partition and compares them whole, so that no key is needed and
 * repeats count.
 */
final class ContentComparison implements RowDiff.Listener {
  private final Verifier verifier;
  private final Partition partition;
  private final ScratchSpace scratch;
  private final ComparedColumns columns;
  private final boolean appended;
  private final boolean open;
  private final Differences differences;
  private final ComparisonCounts counts = new ComparisonCounts();

  ContentComparison(
      Verifier verifier, Partition partition, VerifyOptions options, ScratchSpace scratch) {
    this.verifier = verifier;
    this.partition = partition;
    this.scratch = scratch;
    this.columns = ComparedColumns.ofRows(verifier.table(), partition.manifest());
    Provenance made = partition.provenance();
    Provenance.Window window = requireNonNull(made.window());
    this.appended = made.mode() == SyncMode.APPEND;
    this.open = appended && (requireNonNull(made.day()).open() || window.heldBackBy() != null);
    this.differences =
        new Differences(
            columns,
            MergeRules.PLAIN.withWhenMissing(appended ? WhenMissing.KEEP : WhenMissing.DELETE),
            new VerifyOptions(options.lookback(), false),
            Differences.Corrections.NONE);
  }

  static boolean appliesTo(Partition partition) {
    return partition.provenance().mode() == SyncMode.APPEND
        || requireNonNull(partition.provenance().source()).key().isEmpty();
  }

  static Dataset fetch(
      ComparedColumns columns,
      Function<Shard, Selection> wanted,
      ReadOptions reading,
      ScratchSpace scratch)
      throws IOException {
    RowFetcher fetcher = new RowFetcher(columns, columns.compared(), reading, scratch);
    for (Shard shard : columns.table().shards()) {
      Selection rows = wanted.apply(shard);
      List<Sql> ranges = shard.database().splitter(reading.readers(), 0).ranges(rows, shard.key());
      fetcher.read(
          shard,
          ranges.stream().map(rows.condition()::and).toList(),
          Sql.FALSE.asFlag(),
          shard.database().metadata().estimate(rows));
    }
    return fetcher.finish();
  }

  Verification run() throws IOException {
    Provenance.Day day = requireNonNull(partition.provenance().day());
    Dataset fetched =
        fetch(
            columns,
            shard ->
                appended
                    ? shard.within(
                        new SyncPeriod(day.date(), day.hour()), partition.provenance().ids())
                    : shard.selection(),
            verifier.reading(),
            scratch);
    RowDiff.Result<ContentComparison> result =
        new RowDiff(
                columns.select(columns.compared()),
                identity(day),
                scratch.context(),
                scratch.newDirectory())
            .run(partition.data(), fetched, this);
    counts.stored.add(result.oldRows());
    counts.fetched.add(result.newRows());
    return differences.verification(counts);
  }

  /**
   * Returns the columns that say which row a row is, or none if only all of them do. An append
   * table keeps a row whose key the source has since given to another.
   */
  private List<String> identity(Provenance.Day day) {
    if (!appended || columns.key().isEmpty()) {
      return columns.key();
    }
    if (partition.provenance().hasReusedKeys()) {
      return List.of();
    }
    Stream<String> stamps =
        requireNonNull(partition.provenance().source()).checkColumns().stream()
            .filter(name -> !SyncPeriod.of(day.date()).isUnstamped())
            .filter(partition.manifest().schema().names()::contains);
    List<String> identity = Stream.concat(columns.key().stream(), stamps).distinct().toList();
    return columns.compared().containsAll(identity) ? identity : List.of();
  }

  /**
   * A log's old rows are purged, and their copy stays. But no row may be stored more often than it
   * occurs.
   */
  @Override
  public void removed(Batch rows, int row, boolean repeated) throws IOException {
    if (repeated) {
      differences.unwanted(rows, row);
    } else {
      differences.gone(rows, row);
    }
  }

  @Override
  public void added(Batch rows, int row) throws IOException {
    if (open) {
      counts.changed.increment();
    } else {
      differences.missing(rows, row);
    }
  }

  @Override
  public void changed(Batch old, int oldRow, Batch rows, int row) throws IOException {
    differences.different(
        rows,
        row,
        rows.schema().names().stream()
            .filter(
                name ->
                    !old.column(old.schema().indexOf(name))
                        .same(oldRow, rows.column(rows.schema().indexOf(name)), row))
            .toList());
  }
}
