package dev.ladle.pipeline.imports;

import dev.ladle.common.model.MergeRules;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.RunContext;
import dev.ladle.common.storage.Location;
import dev.ladle.extractor.read.ReadResult;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.MergeBase;
import dev.ladle.formats.dataset.MergeResult;
import dev.ladle.formats.dataset.PartAssembler;
import dev.ladle.formats.dataset.PartNames;
import dev.ladle.formats.dataset.PartSpec;
import dev.ladle.merger.merge.MergeSpec;
import dev.ladle.pipeline.feed.ChangeSet;
import dev.ladle.tables.Partition;
import dev.ladle.tables.PendingWrite;
import dev.ladle.tables.Transaction;
import dev.ladle.tables.directory.AppendingWrite;
import dev.ladle.tables.directory.Staging;
import dev.ladle.tables.manifest.Provenance;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How an import's rows reach its target. It is chosen, and can be refused, before a row is read.
 *
 * @param base the rows to merge onto, by {@code key}; null unless it is a merge
 * @param nextNumber the number of the file that an append adds
 */
record ImportWrite(
    PendingWrite write,
    @Nullable MergeBase base,
    List<String> key,
    ImportResult.Outcome outcome,
    int nextNumber) {
  static ImportWrite choose(
      Staging staging, IfExists ifExists, ImportLayout rows, Reporter reporter) throws IOException {

    ImportWrite replacing =
        new ImportWrite(staging, null, List.of(), ImportResult.Outcome.IMPORTED, 0);
    if (!ifExists.keepsRows()) {
      staging.checkFree(ifExists.action() == IfExists.Action.REPLACE);
      return replacing;
    }
    ExistingData old = ExistingData.of(staging.target());
    old.keepCommitLog(staging);
    if (old.isEmpty()) {
      return replacing;
    }
    old.checkAccepts(rows);
    if (ifExists.action() == IfExists.Action.MERGE) {
      MergeBase base = old.asBase(rows, ifExists.oldText(), staging, reporter);
      return new ImportWrite(staging, base, ifExists.key(), ImportResult.Outcome.MERGED, 0);
    }
    PendingWrite append = new AppendingWrite(staging, old.manifestToExtend(rows, reporter));
    return new ImportWrite(
        append, null, List.of(), ImportResult.Outcome.APPENDED, old.nextNumber());
  }

  /** Fails as {@link #choose} would, and writes nothing. */
  static ImportResult.Outcome preview(
      Location target, IfExists ifExists, ImportLayout rows, Reporter reporter) throws IOException {
    if (!ifExists.keepsRows()) {
      Staging.checkFree(target, ifExists.action() == IfExists.Action.REPLACE);
      return ImportResult.Outcome.IMPORTED;
    }
    ExistingData old = ExistingData.of(target);
    if (old.isEmpty()) {
      return ImportResult.Outcome.IMPORTED;
    }
    old.checkAccepts(rows);
    if (ifExists.action() == IfExists.Action.MERGE) {
      return ImportResult.Outcome.MERGED;
    }
    old.manifestToExtend(rows, reporter);
    return ImportResult.Outcome.APPENDED;
  }

  /** Returns where the readers write. */
  Location directory() throws IOException {
    return outcome == ImportResult.Outcome.MERGED ? write.scratch("read") : write.directory();
  }

  /** Publishes the rows, tells the destination, and returns the files that this run wrote. */
  Partition commit(
      PartSpec spec, ReadResult read, Provenance made, ImportTarget destination, RunContext context)
      throws IOException {
    ChangeSet rows = ChangeSet.of(assemble(spec, read, context), read, made.startedAt());
    MergeResult written =
        base == null
            ? rows.asRead(MergeRules.PLAIN)
            : rows.mergeOnto(
                base,
                MergeSpec.upsert(key).at(made.startedAt()),
                write,
                PartNames.MERGED_TEXT,
                context);
    List<Location> inputs =
        outcome == ImportResult.Outcome.MERGED ? List.of(write.target()) : List.of();
    Provenance provenance =
        Provenance.of(made.command(), made.startedAt(), context.clock(), inputs)
            .withRead(made.source(), made.window())
            .withMerging(written.rules());
    Partition published =
        new Transaction(write).commit(written.data(), written.counts(), provenance, null);
    destination.announce(
        outcome == ImportResult.Outcome.APPENDED
            ? ExistingData.of(write.target()).published(published.manifest())
            : published);
    return published;
  }

  private Dataset assemble(PartSpec spec, ReadResult read, RunContext context) throws IOException {
    String prefix = PartNames.of(spec.format(), PartNames.IMPORTED_TEXT);
    if (outcome == ImportResult.Outcome.APPENDED) {
      Dataset none = Dataset.empty(spec.directory(), spec.format(), spec.schema());
      String name = spec.format().fileName(prefix, nextNumber);
      return read.rows() == 0
          ? none
          : none.only(List.of(PartAssembler.joinAll(spec, read.parts(), name)));
    }
    return spec.format().usesSqoopFileNames()
        ? PartAssembler.keepApart(spec, read.parts(), prefix)
        : PartAssembler.pack(spec, read.parts(), prefix, context.threads());
  }
}
