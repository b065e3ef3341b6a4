package dev.ladle.pipeline.verify;

import dev.ladle.common.model.MergeRules;
import dev.ladle.common.model.WhenMissing;
import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.Engine;
import dev.ladle.common.storage.Location;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.source.ReadOptions;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.MergeBase;
import dev.ladle.formats.dataset.ScratchWriter;
import dev.ladle.merger.condition.Conditions;
import dev.ladle.merger.sort.Cursor;
import dev.ladle.merger.sort.KeyRange;
import dev.ladle.merger.sort.Ordering;
import dev.ladle.merger.sort.SortedInput;
import dev.ladle.pipeline.source.Shard;
import dev.ladle.pipeline.source.SourceTable;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** Compares keys alone, to find those that a night must take out of a snapshot. */
final class DeletedKeyFinder {
  private final SourceTable table;
  private final MergeBase snapshot;
  private final ComparedColumns key;
  private final ReadOptions reading;
  private final ScratchSpace scratch;

  DeletedKeyFinder(Verifier verifier, MergeBase snapshot, Location directory) {
    this.table = verifier.table();
    this.snapshot = snapshot;
    this.key = ComparedColumns.ofKey(verifier.table(), snapshot.data().schema());
    this.reading = verifier.reading();

    this.scratch = new ScratchSpace(directory, snapshot.data().format(), verifier.context());
  }

  Verifier.KeyChanges changes(PendingRowFilter changed) throws IOException {
    MergeRules was = snapshot.rules();
    Schema stored = snapshot.data().schema();
    // A row that --delete-when leaves out is missing every night, and must not count as returned.
    ComparedColumns fetched =
        ComparedColumns.ofKey(
            table,
            stored,
            was.deleteWhen() == null
                ? List.of()
                : Conditions.columns(was.deleteWhen(), "--delete-when", stored));
    try (ScratchWriter gone = scratch.collectKeys(key);
        ScratchWriter returned = scratch.collectKeys(key)) {
      comparison(fetched, was.marks(), was.changeColumn(), was.deleteWhen())
          .run(
              changed,
              new Findings() {
                @Override
                public void gone(Batch rows, int row) throws IOException {
                  gone.add(rows, row);
                }

                @Override
                public void missing(Batch source, int row) throws IOException {
                  returned.add(source, row);
                }

                @Override
                public void marked(Batch source, int row) throws IOException {
                  returned.add(source, row);
                }
              });
      Shard shard = key.table().first();
      // Without a unique index, the row that matches may be another one.
      boolean spareRespelled =
          key.table().hasCollatedKey() && shard.relation().isUnique(Relation.names(shard.key()));
      return new Verifier.KeyChanges(
          spareRespelled ? spellings().unmatched(gone.finishIfAny()) : gone.finishIfAny(),
          ReturnedKeys.of(returned.finishIfAny(), key, scratch));
    }
  }

  Dataset ofAbsentShards() throws IOException {
    MergeRules was = snapshot.rules();
    try (ScratchWriter gone = scratch.collectKeys(key)) {
      comparison(key, was.marks(), was.changeColumn(), null)
          .stored()
          .scan(
              KeyRange.ALL,
              batch -> {
                for (int row = batch.from();
                    row < batch.to() && batch.shard() == StoredRows.UNKNOWN_SHARD;
                    row++) {
                  if (batch.states().apply(row) == StoredRows.State.LIVE) {
                    gone.add(batch.rows(), row);
                  }
                }
              });
      return gone.finishIfAny();
    }
  }

  Verifier.OnlyStored onlyStored() throws IOException {
    LongAdder gone = new LongAdder();
    MergeRules was = snapshot.rules();
    ComparisonCounts counts =
        comparison(key, was.marks(), was.changeColumn(), null)
            .run(new PendingRowFilter(null), (rows, row) -> gone.increment());
    long current = counts.stored.sum();
    return new Verifier.OnlyStored(
        was.history() == null ? 0 : snapshot.data().rows() - current,
        counts.marked.sum(),
        gone.sum() + counts.unasked.sum(),
        current - counts.marked.sum());
  }

  Dataset respelled(Dataset incoming, PendingRowFilter changed) throws IOException {
    if (key.table().hasCollatedKey() && incoming.rows() > 0) {
      Comparison markedToo = comparison(key, Map.of(), null, null);
      // Where deleted rows stay, a stored key may return beside another spelling that was deleted
      // too.
      if (snapshot.rules().whenMissing() != WhenMissing.DELETE
          || bringsNewKey(incoming, markedToo.stored())) {
        return spellings().replacedBy(incoming, goneAsBytes(markedToo, changed));
      }
    }
    try (ScratchWriter none = scratch.collectKeys(key)) {
      return none.finishIfAny();
    }
  }

  private CollatedKeyMatcher spellings() {
    return new CollatedKeyMatcher(key, Shard::selection, scratch);
  }

  /** The comparison skips rows that have these marks, and ignores column rules. */
  private Comparison comparison(
      ComparedColumns columns,
      Map<String, String> marks,
      @Nullable String changeColumn,
      @Nullable String deleteWhen)
      throws IOException {
    MergeRules was = snapshot.rules();
    MergeRules rules =
        new MergeRules(
            Map.of(),
            was.whenMissing(),
            marks,
            deleteWhen,
            changeColumn,
            null,
            was.history(),
            was.addedColumns().stream().filter(marks::containsKey).toList());
    return new Comparison(new MergeBase(snapshot.data(), rules), columns, reading, scratch);
  }

  private boolean bringsNewKey(Dataset incoming, StoredRows stored) throws IOException {

    SortedInput arrived =
        scratch.sort(
            incoming, stored.ordering(key.select(key.key()), Ordering.Conflict.UNEXPECTED));
    List<KnownKeysTask> tasks =
        stored.ranges(List.of(), scratch.context().memory()).stream()
            .map(range -> new KnownKeysTask(stored.near(range), range, arrived.within(range)))
            .toList();
    return scratch.run(tasks).stream().mapToLong(Long::longValue).sum() < arrived.rows();
  }

  /** Counts the stored keys in one range that have arrived again. */
  private record KnownKeysTask(StoredRows stored, KeyRange range, SortedInput arrived)
      implements Engine.Task<Long> {
    @Override
    public Long run(Engine.Attempt attempt) throws IOException {
      LongAdder known = new LongAdder();
      try (Cursor arrivals = arrived.cursor(range)) {
        stored.scanKeys(
            range,
            batch -> {
              for (int row = batch.from(); row < batch.to(); row++) {
                if (arrivals.seek(batch.keys(), row)) {
                  known.increment();
                }
              }
            });
      }
      return known.sum();
    }
  }

  /** A changed row exists, so setting it aside only keeps new rows from spoiling their buckets. */
  private Dataset goneAsBytes(Comparison comparison, PendingRowFilter changed) throws IOException {
    try (ScratchWriter gone = scratch.collectKeys(key)) {
      comparison.run(changed, gone::add);
      return gone.finishIfAny();
    }
  }
}
