package dev.ladle.merger.diff;

import dev.ladle.common.model.MergeRules;
import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.Key;
import dev.ladle.common.rows.Projection;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.RunContext;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.MergeBase;
import dev.ladle.formats.dataset.PartSpec;
import dev.ladle.formats.dataset.ScratchWriter;
import dev.ladle.formats.dataset.Workspace;
import dev.ladle.formats.registry.Formats;
import dev.ladle.merger.merge.History;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;

/** Finds the keys of a snapshot's live rows that a read of the whole table lacks. */
public final class MissingKeys {
  private MissingKeys() {}

  public static Dataset of(
      MergeBase old, Dataset all, List<String> key, Workspace space, RunContext context)
      throws IOException {
    MergeRules rules = old.rules();
    Schema stored = old.data().schema();
    Schema keys =
        Projection.union(
            new Key(stored, key).schema(), new Key(all.schema(), key).schema(), "the source");
    List<String> states =
        Stream.of(
                rules.marks().keySet(),
                rules.addedColumns(),
                Stream.ofNullable(rules.changeColumn()).toList(),
                rules.history() == null
                    ? List.<String>of()
                    : List.of(History.VALID_FROM, History.VALID_TO))
            .flatMap(Collection::stream)
            .distinct()
            .toList();
    Schema compared =
        Projection.union(
            keys,
            new Key(stored, states.stream().filter(name -> stored.indexOf(name) >= 0).toList())
                .schema(),
            "the snapshot");
    LiveRows live = new LiveRows(compared, rules);
    try (ScratchWriter out =
        new ScratchWriter(
            new PartSpec(
                space.directory(),
                Formats.DEFAULT.withInt96Zone(all.format().int96Zone()),
                keys,
                key))) {
      new RowDiff(compared, key, context, space.scratch("sort"))
          .run(
              old.data(),
              all,
              new RowDiff.Listener() {
                @Override
                public void removed(Batch rows, int row, boolean repeated) throws IOException {
                  if (!repeated && live.isLive(rows, row)) {
                    out.add(rows, row);
                  }
                }
              });
      return out.finish();
    }
  }
}
