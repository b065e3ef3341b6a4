package dev.ladle.pipeline.feed.log;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.Key;
import dev.ladle.common.rows.Projection;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.rows.Vector;
import dev.ladle.common.run.RunContext;
import dev.ladle.extractor.log.ReloadNeededException;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.PartSpec;
import dev.ladle.formats.dataset.ScratchWriter;
import dev.ladle.formats.dataset.Workspace;
import dev.ladle.merger.sort.Cursor;
import dev.ladle.merger.sort.KeyRange;
import dev.ladle.merger.sort.MergeSizing;
import dev.ladle.merger.sort.Ordering;
import dev.ladle.merger.sort.Sorter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Gives a {@link ChangeFile}'s rows the large values that the log leaves out because they did not
 * change.
 */
record KeptValues(
    Schema schema, List<String> key, OldRows old, Workspace files, RunContext context) {
  private static final long MOST_BYTES = 64 << 20;
  private static final String LACKING = "the log leaves out a large value that no stored row has";

  Dataset fill(Dataset changes, boolean moved) throws IOException {
    Dataset rows = old.in(schema, files);
    return byKey(moved ? ofMovedRows(changes, rows) : changes, rows);
  }

  private BitSet keptIn(Batch changes, int row) {
    Vector kept = changes.column(schema.size() + 1);
    return kept.isNull(row) ? new BitSet() : BitSet.valueOf(kept.bytes(row));
  }

  /** Returns the change alone, with the values that it lacks from a row that is given. */
  private Batch filled(Batch changes, int row, Batch from, int fromRow) {
    Batch one = changes.copy(row, row + 1);
    keptIn(changes, row).stream()
        .filter(column -> column < schema.size())
        .forEach(column -> one.column(column).setFrom(0, from.column(column), fromRow));
    one.column(schema.size() + 1).clear();
    one.column(schema.size() + 1).addNull();
    return one;
  }

  private ScratchWriter writer(Dataset like) throws IOException {
    return new ScratchWriter(
        new PartSpec(files.aside().directory(), like.format(), like.schema(), List.of()));
  }

  /**
   * A row that changes its key takes its values from the old one, so these few are followed in the
   * order of the log.
   */
  private Dataset ofMovedRows(Dataset changes, Dataset rows) throws IOException {
    if (old.loaded()) {
      throw new ReloadNeededException("a key changed during the load");
    }
    Key keyOf = new Key(schema, key);
    Map<List<String>, Optional<Batch>> states = new HashMap<>();
    List<List<String>> before = new ArrayList<>(List.of(List.of()));
    long[] bytes = {0};
    changes.forEach(
        batch -> {
          for (int row = 0; row < batch.size(); row++) {
            if (ChangeFile.isAbsent(batch, row)) {
              before.set(0, OldRows.keyOf(keyOf.of(batch), row));
            } else if (keptIn(batch, row).get(schema.size())) {
              states.put(before.get(0), Optional.empty());
              checkRoom(bytes, 200);
            }
          }
        });
    Projection shown = new Projection(rows.schema(), schema);
    rows.forEach(
        stored -> {
          Batch batch = shown.apply(stored);
          Batch keys = keyOf.of(batch);
          for (int row = 0; row < batch.size(); row++) {
            if (states.containsKey(OldRows.keyOf(keys, row))) {
              Batch copy = batch.copy(row, row + 1);
              states.put(OldRows.keyOf(keys, row), Optional.of(copy));
              checkRoom(bytes, copy.memoryBytes() + 200L * schema.size());
            }
          }
        });
    List<Optional<Batch>> removed = new ArrayList<>(List.of(Optional.empty()));
    try (ScratchWriter out = writer(changes)) {
      changes.forEach(
          batch -> {
            for (int row = 0; row < batch.size(); row++) {
              List<String> own = OldRows.keyOf(keyOf.of(batch), row);
              BitSet kept = keptIn(batch, row);
              if (ChangeFile.isAbsent(batch, row)) {
                removed.set(
                    0, requireNonNullElse(states.replace(own, Optional.empty()), Optional.empty()));
                out.add(batch, row);
              } else if (kept.get(schema.size()) || states.containsKey(own)) {
                Batch whole =
                    kept.isEmpty()
                        ? batch.copy(row, row + 1)
                        : filled(
                            batch,
                            row,
                            (kept.get(schema.size())
                                    ? removed.get(0)
                                    : requireNonNull(states.get(own)))
                                .orElseThrow(() -> new ReloadNeededException(LACKING)),
                            0);
                Optional<Batch> replaced = states.replace(own, Optional.of(whole));
                checkRoom(
                    bytes,
                    replaced == null
                        ? 0
                        : whole.memoryBytes() - replaced.map(Batch::memoryBytes).orElse(0L));
                out.add(whole, 0);
              } else {
                out.add(batch, row);
              }
            }
          });
      return out.finish();
    }
  }

  private static void checkRoom(long[] bytes, long more) {
    bytes[0] += more;
    if (bytes[0] > MOST_BYTES) {
      throw new ReloadNeededException("too many rows with large values changed their key");
    }
  }

  private Dataset byKey(Dataset changes, Dataset rows) throws IOException {
    Sorter sorter =
        new Sorter(context, files.aside().directory(), MergeSizing.of(context.memory()));
    Key keyOf = new Key(schema, key);
    try (Cursor stored =
            sorter.sort(rows, Ordering.unique(schema, key)).sorted().cursor(KeyRange.ALL);
        Cursor change =
            sorter
                .sort(
                    changes,
                    Ordering.keepingRepeats(
                        changes.schema(),
                        Stream.concat(key.stream(), Stream.of(ChangeFile.RANK.name())).toList()))
                .sorted()
                .cursor(KeyRange.ALL);
        ScratchWriter out = writer(changes)) {
      while (!change.atEnd()) {
        Batch own = keyOf.of(change.rows()).copy(change.row(), change.row() + 1);
        Batch state =
            stored.seek(own, 0) ? stored.rows().copy(stored.row(), stored.row() + 1) : null;
        boolean lacking = false;
        for (;
            !change.atEnd() && own.compareRows(0, keyOf.of(change.rows()), change.row()) == 0;
            change.advance()) {
          Batch batch = change.rows();
          boolean whole = keptIn(batch, change.row()).isEmpty();
          // A load lacks a row that was deleted while it ran.
          lacking = !whole && state == null;
          if (lacking && !old.loaded()) {
            break;
          }
          if (!lacking) {
            Batch next =
                whole
                    ? batch.copy(change.row(), change.row() + 1)
                    : filled(batch, change.row(), requireNonNull(state), 0);
            out.add(next, 0);
            state = ChangeFile.isAbsent(next, 0) ? null : next;
          }
        }
        if (lacking) {
          throw new ReloadNeededException(LACKING);
        }
      }
      return out.finish();
    }
  }
}
