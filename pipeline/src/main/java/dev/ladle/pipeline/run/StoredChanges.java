package dev.ladle.pipeline.run;

import dev.ladle.common.rows.Key;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.LadleException;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.PartSpec;
import dev.ladle.formats.dataset.PartWriter;
import dev.ladle.formats.dataset.Workspace;
import dev.ladle.formats.registry.Formats;
import dev.ladle.merger.merge.MergeInput;
import dev.ladle.tables.Partition;
import dev.ladle.tables.manifest.Provenance;
import dev.ladle.tables.manifest.Replay;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Writes a change set's keys beside its increment's rows, and reads them back. */
public final class StoredChanges {
  private StoredChanges() {}

  static List<Replay.Removal> store(List<MergeInput> removals, Workspace out) throws IOException {
    List<Replay.Removal> stored = new ArrayList<>();
    for (MergeInput removal : removals) {
      Dataset keys = removal.data();
      if (keys.rows() > 0) {
        try (PartWriter file =
            new PartWriter(
                new PartSpec(out.directory(), Formats.DEFAULT, keys.schema(), List.of()),
                "_removed-" + stored.size())) {
          keys.forEach(
              rows -> {
                file.append(rows, 0, rows.size());
                file.endOfBatch();
              });
          stored.add(
              new Replay.Removal(
                  file.finish().file(),
                  keys.schema().columns(),
                  removal.role() == MergeInput.Role.MARK_KEYS));
        }
      }
    }
    return stored;
  }

  static List<MergeInput> removals(Partition increment) throws IOException {
    return increment.removals().stream()
        .map(
            removal ->
                new MergeInput(
                    increment.keys(removal),
                    removal.marks() ? MergeInput.Role.MARK_KEYS : MergeInput.Role.DELETE_KEYS))
        .toList();
  }

  /** Returns the keys of the rows that a period deleted or marked. */
  public static Dataset deletedKeys(Partition increment) throws IOException {
    Replay replay = increment.provenance().replay();
    Provenance.Source source = increment.provenance().source();
    if (replay == null || source == null) {
      throw new LadleException(
          "%s is no increment that lists its deleted rows. Name a partition of the table's"
              + " increments, such as ods_orders/dt=2024-03-01.",
          increment.location());
    }
    if (replay.deletes() == null && (replay.wholeTable() || replay.obstacle() != null)) {
      throw new LadleException(
          "An earlier release wrote %s, and did not list all its deleted rows. Compare the two"
              + " snapshots with ladle diff.",
          increment.location());
    }
    Schema keys = new Key(increment.manifest().schema(), source.key()).schema();
    Dataset none =
        Dataset.empty(
            increment.location(),
            Formats.DEFAULT.withInt96Zone(increment.manifest().format().int96Zone()),
            replay.removals().isEmpty() ? keys : new Schema(replay.removals().get(0).columns()));
    return none.only(replay.removals().stream().map(Replay.Removal::file).toList());
  }
}
