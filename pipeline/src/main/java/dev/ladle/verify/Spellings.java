package dev.ladle.verify;

import dev.ladle.checksum.KeyLookup;
import dev.ladle.extract.Selection;
import dev.ladle.merge.Base;
import dev.ladle.partition.Dataset;
import dev.ladle.partition.Provenance;
import dev.ladle.rows.Batch;
import dev.ladle.rows.Column;
import dev.ladle.rows.Key;
import dev.ladle.rows.Schema;
import dev.ladle.rows.Vector;
import dev.ladle.run.Reporter;
import dev.ladle.sort.Cursor;
import dev.ladle.sort.KeyRange;
import dev.ladle.sort.Ordering;
import dev.ladle.table.Shard;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Keys that are gone as bytes, but that a collation in MySQL still matches to a row.
 *
 * @param among the rows that may match
 */
record Spellings(
    Columns columns, Function<Shard, Selection> among, Scratch scratch, Reporter reporter) {
  /** Hears of a stored key, and of the keys that MySQL now has for it, each as a batch of one. */
  private interface Listener {
    void matched(Batch keys, int row, List<Batch> spellings) throws IOException;
  }

  /** Those of the sorted keys that match no row. */
  Dataset unmatched(Dataset gone) throws IOException {
    try (Collected out = scratch.collect(gone.schema(), columns.key())) {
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
   * Those of the sorted keys that match a row in {@code arrived} and are spelled otherwise there.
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
    try (Collected out = scratch.collect(pair, List.of())) {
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
            scratch.sort(pairs, Ordering.unique(pair, pair.names(), ".")).cursor(KeyRange.ALL);
        Cursor arrivals =
            scratch.sort(arrived, Ordering.unique(key, key.names(), ".")).cursor(KeyRange.ALL);
        Collected out = scratch.collect(key, columns.key())) {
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
    new StoredRows(new Base(gone, Provenance.Merging.PLAIN), columns, scratch)
        .scan(
            KeyRange.ALL,
            stretch -> {
              Shard shard = columns.table().shards().get(stretch.shard());
              KeyLookup lookup =
                  new KeyLookup(
                      shard.database(),
                      among.apply(shard),
                      shard.mapping().withColumns(shard.key()),
                      reporter);
              int shardColumns = columns.key().size() - shard.key().size();
              for (int from = stretch.from(); from < stretch.to(); from += KeyLookup.KEYS_AT_ONCE) {
                waiting.clear();
                waiting.addRange(
                    stretch.keys(), from, Math.min(stretch.to(), from + KeyLookup.KEYS_AT_ONCE));
                Map<Integer, List<Batch>> spellings = new HashMap<>();
                for (KeyLookup.Match match : lookup.find(waiting)) {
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
