package dev.ladle.pipeline.run;

import dev.ladle.common.rows.Schema;
import dev.ladle.common.storage.Location;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.PartSpec;
import dev.ladle.formats.dataset.PartWriter;
import dev.ladle.formats.registry.Formats;
import dev.ladle.merger.merge.MergeInput;
import dev.ladle.pipeline.feed.ChangeSet;
import dev.ladle.tables.Partition;
import dev.ladle.tables.manifest.Replay;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Writes beside an increment what {@code rebuild} needs, and reads it back. */
final class Replays {
  private Replays() {}

  /** Copies the keys that a merge took out into the increment's directory. */
  static List<Replay.Removal> store(List<MergeInput> removals, Location directory)
      throws IOException {
    List<Replay.Removal> stored = new ArrayList<>();
    for (MergeInput removal : removals) {
      Dataset keys = removal.data();
      if (keys.rows() > 0) {
        try (PartWriter out =
            new PartWriter(
                new PartSpec(directory, Formats.DEFAULT, keys.schema(), List.of()),
                "_removed-" + stored.size())) {
          keys.forEach(
              rows -> {
                out.append(rows, 0, rows.size());
                out.endOfBatch();
              });
          stored.add(
              new Replay.Removal(
                  out.finish().file(),
                  keys.schema().columns(),
                  removal.role() == MergeInput.Role.MARK_KEYS));
        }
      }
    }
    return stored;
  }

  /** Returns the sides of the merge, in order. */
  static List<MergeInput> inputs(Partition increment, Replay replay) throws IOException {
    List<MergeInput> inputs = new ArrayList<>();
    for (Replay.Removal removal : replay.removals()) {
      Dataset keys =
          Dataset.empty(
                  increment.location(),
                  Formats.DEFAULT.withInt96Zone(increment.manifest().format().int96Zone()),
                  new Schema(removal.columns()))
              .only(List.of(removal.file()));
      inputs.add(
          new MergeInput(
              keys, removal.marks() ? MergeInput.Role.MARK_KEYS : MergeInput.Role.DELETE_KEYS));
    }
    return ChangeSet.inputs(inputs, increment.data(), increment.provenance().log() != null);
  }
}
