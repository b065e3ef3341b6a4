package dev.ladle.imports;

import dev.ladle.extract.Extracted;
import dev.ladle.merge.Base;
import dev.ladle.merge.Layer;
import dev.ladle.merge.MergeRules;
import dev.ladle.merge.Merged;
import dev.ladle.merge.Merger;
import dev.ladle.partition.Assembler;
import dev.ladle.partition.Counts;
import dev.ladle.partition.Dataset;
import dev.ladle.partition.Manifest;
import dev.ladle.partition.PartNames;
import dev.ladle.partition.PartSpec;
import dev.ladle.partition.Provenance;
import dev.ladle.partition.Published;
import dev.ladle.partition.Staging;
import dev.ladle.run.Engine;
import dev.ladle.run.Reporter;
import dev.ladle.sort.Sizing;
import dev.ladle.storage.Location;
import java.io.IOException;
import java.util.List;

/** One way for rows to reach the target. It is chosen, and can be refused, before a row is read. */
sealed interface Landing permits Landing.Replacing, Landing.Merging, Appending {
  static Landing choose(
      Staging staging, IfExists ifExists, Rows rows, Engine engine, Reporter reporter)
      throws IOException {
    if (!ifExists.keepsRows()) {
      staging.checkFree(ifExists.action() == IfExists.Action.REPLACE);
      return new Replacing(staging, engine);
    }
    Contents old = Contents.of(staging.target());
    old.keepReceipts(staging);
    if (old.isEmpty()) {
      return new Replacing(staging, engine);
    }
    old.checkAccepts(rows);
    return ifExists.action() == IfExists.Action.MERGE
        ? new Merging(
            staging,
            old.asBase(rows, ifExists.oldText(), staging, reporter),
            ifExists.key(),
            engine,
            reporter)
        : new Appending(staging, old, old.manifestToExtend(rows, reporter));
  }

  Imported.Outcome outcome();

  /** Where the readers write. */
  Location directory() throws IOException;

  /** Returns the files that this run wrote. */
  Published publish(PartSpec spec, Extracted read, Provenance provenance) throws IOException;

  private static Dataset assemble(PartSpec spec, Extracted read, Engine engine) throws IOException {
    return spec.format().isParquet()
        ? Assembler.pack(spec, read.parts(), PartNames.unique(), engine.slots())
        : Assembler.keepApart(spec, read.parts(), PartNames.IMPORTED_TEXT);
  }

  /** The new rows are all that the target will hold. */
  record Replacing(Staging staging, Engine engine) implements Landing {
    @Override
    public Imported.Outcome outcome() {
      return Imported.Outcome.IMPORTED;
    }

    @Override
    public Location directory() throws IOException {
      return staging.directory();
    }

    @Override
    public Published publish(PartSpec spec, Extracted read, Provenance provenance)
        throws IOException {
      return staging.publish(Manifest.of(assemble(spec, read, engine), read.counts(), provenance));
    }
  }

  /** The new rows take the place of the old ones with their keys. */
  record Merging(Staging staging, Base base, List<String> key, Engine engine, Reporter reporter)
      implements Landing {
    @Override
    public Imported.Outcome outcome() {
      return Imported.Outcome.MERGED;
    }

    @Override
    public Location directory() throws IOException {
      return staging.scratch("read");
    }

    @Override
    public Published publish(PartSpec spec, Extracted read, Provenance provenance)
        throws IOException {
      Merged merged =
          new Merger(engine, Sizing.withThreads(engine.slots()), reporter)
              .merge(
                  base,
                  List.of(new Layer(assemble(spec, read, engine), Layer.Role.TABLE_ROWS)),
                  MergeRules.upsert(key),
                  staging,
                  PartNames.MERGED_TEXT);
      Counts counts = merged.counts().plus(new Counts(0, 0, 0, 0, 0, read.invalidDates()));
      return staging.publish(
          Manifest.of(
              merged.data(),
              counts,
              Provenance.ofFiles(
                      provenance.command(), provenance.startedAt(), List.of(staging.target()))
                  .withRead(provenance.source(), provenance.window())
                  .withMerging(merged.merging())));
    }
  }
}
