package dev.ladle.pipeline.verify;

import dev.ladle.common.model.MergeRules;
import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.Column;
import dev.ladle.common.rows.Key;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.rows.Vector;
import dev.ladle.extractor.schema.RowMapping;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.source.Checksums;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.MergeBase;
import dev.ladle.formats.dataset.ScratchWriter;
import dev.ladle.merger.sort.Cursor;
import dev.ladle.merger.sort.KeyRange;
import dev.ladle.merger.sort.Ordering;
import dev.ladle.pipeline.source.Shard;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Keys that are gone as bytes, but that a collation in the source still matches to a row.
 *
 * @param among the rows that may match
 */
record CollatedKeyMatcher(
    ComparedColumns columns, Function<Shard, Selection> among, ScratchSpace scratch) {
  /**
   * Receives a stored key, and of the keys that the source now has for it, each as a batch of one.
   */
  private interface Listener {
    void matched(Batch keys, int row, List<Batch> spellings) throws IOException;
  }

  /** Returns those of the sorted keys that match no row. */
  Dataset unmatched(Dataset gone) throws IOException {
    try (ScratchWriter out = scratch.collect(gone.schema(), columns.key())) {
      unmatched(gone, out::add);
      return out.finish();
    }
  }

  void unmatched(Dataset gone, RowSink out) throws IOException {
    lookUp(
        gone,
        (keys, row, spellings) -> {
          if (spellings.isEmpty()) {
            out.add(keys, row);
          }
        });
  }

  /**
   * Returns those of the sorted keys that match a row in {@code arrived} and are spelled otherwise
   * there.
   */
  Dataset replacedBy(Dataset arrived, Dataset gone) throws IOException {
    Schema key = gone.schema();
    Schema pair =
        new Schema(
            Stream.concat(
                    key.columns().stream(),
                    key.columns().stream()
                        .map(column -> new Column(column.name() + " ", column.type())))
                .toList());
    Dataset pairs;
    try (ScratchWriter out = scratch.collect(pair, List.of())) {
      lookUp(
          gone,
          (keys, row, spellings) -> {
            for (Batch spelling :
                spellings.stream().anyMatch(each -> each.sameRow(0, keys, row))
                    ? List.<Batch>of()
                    : spellings) {
              Batch old = keys.copy(row, row + 1);
              out.add(
                  new Batch(
                      pair,
                      IntStream.range(0, pair.size())
                          .mapToObj(
                              i -> i < key.size() ? spelling.column(i) : old.column(i - key.size()))
                          .toArray(Vector[]::new)),
                  0);
            }
          });
      pairs = out.finish();
    }
    Key now = new Key(pair, key.names());
    Key before = new Key(pair, pair.names().subList(key.size(), pair.size()));
    try (Cursor matches =
            scratch.sort(pairs, Ordering.unique(pair, pair.names())).cursor(KeyRange.ALL);
        Cursor arrivals =
            scratch.sort(arrived, Ordering.unique(key, key.names())).cursor(KeyRange.ALL);
        ScratchWriter out = scratch.collect(key, columns.key())) {
      for (; !matches.atEnd(); matches.advance()) {
        if (arrivals.seek(now.of(matches.rows()), matches.row())) {
          out.add(new Key(key, key.names()).of(before.of(matches.rows())), matches.row());
        }
      }
      return out.finish();
    }
  }

  private void lookUp(Dataset gone, Listener listener) throws IOException {
    Batch waiting = new Batch(gone.schema());
    StoredRows.of(new MergeBase(gone, MergeRules.PLAIN), columns, scratch)
        .scan(
            KeyRange.ALL,
            batch -> {
              Shard shard = columns.table().shards().get(batch.shard());
              RowMapping key = shard.mapping().withColumns(shard.key());
              int shardColumns = columns.key().size() - shard.key().size();
              for (int from = batch.from(); from < batch.to(); from += Checksums.KEYS_AT_ONCE) {
                waiting.clear();
                waiting.addRange(
                    batch.keys(), from, Math.min(batch.to(), from + Checksums.KEYS_AT_ONCE));
                Map<Integer, List<Batch>> spellings = new HashMap<>();
                for (Checksums.KeyMatch match :
                    shard
                        .database()
                        .checksums()
                        .matchKeys(
                            among.apply(shard), key, waiting, scratch.context().reporter())) {
                  Batch spelling = waiting.copy(match.row(), match.row() + 1);
                  for (int i = 0; i < shard.key().size(); i++) {
                    spelling.column(shardColumns + i).setFrom(0, match.spelling().column(i), 0);
                  }
                  spellings.computeIfAbsent(match.row(), row -> new ArrayList<>()).add(spelling);
                }
                for (int row = 0; row < waiting.size(); row++) {
                  listener.matched(waiting, row, spellings.getOrDefault(row, List.of()));
                }
              }
            });
  }
}
