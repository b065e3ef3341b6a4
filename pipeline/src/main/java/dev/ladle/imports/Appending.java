package dev.ladle.imports;

import dev.ladle.extract.Extracted;
import dev.ladle.partition.Assembler;
import dev.ladle.partition.Counts;
import dev.ladle.partition.DataFile;
import dev.ladle.partition.Dataset;
import dev.ladle.partition.Manifest;
import dev.ladle.partition.PartNames;
import dev.ladle.partition.PartSpec;
import dev.ladle.partition.Provenance;
import dev.ladle.partition.Published;
import dev.ladle.partition.Staging;
import dev.ladle.run.LadleException;
import dev.ladle.run.Tasks;
import dev.ladle.storage.Location;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Adds rows to a directory without touching its files. They go into one file, so that one rename
 * commits them all.
 *
 * <p>That file first waits in a hidden directory of the target, beside the manifests that describe
 * it. After a crash, a file still there was not committed, and one that has left was.
 *
 * @param extended the manifest that must list the new file too; null if the target will have none
 */
record Appending(Staging staging, Contents old, @Nullable Manifest extended) implements Landing {
  private static final String PENDING = ".ladle-append";
  private static final String WHOLE = "whole";

  @Override
  public Imported.Outcome outcome() {
    return Imported.Outcome.APPENDED;
  }

  @Override
  public Location directory() throws IOException {
    return staging.scratch("read");
  }

  @Override
  public Published publish(PartSpec spec, Extracted read, Provenance provenance)
      throws IOException {
    Location target = staging.target();
    if (read.rows() == 0) {
      return new Published(target, manifest(spec, List.of(), read.counts(), provenance));
    }
    String name =
        spec.format()
            .fileName(PartNames.of(spec.format(), PartNames.IMPORTED_TEXT), old.nextNumber());
    DataFile file = Assembler.joinAll(spec, read.parts(), name);
    Manifest addition = manifest(spec, List.of(file), read.counts(), provenance);

    Location prepared = staging.scratch("append");
    spec.directory().child(name).renameTo(prepared.child(name));
    addition.write(prepared);
    if (extended != null) {
      prepared.child(WHOLE).makeDirectories();
      manifest(
              spec,
              Stream.concat(extended.files().stream(), Stream.of(file)).toList(),
              read.counts(),
              provenance.withMerging(extended.provenance().mergingOrPlain()))
          .write(prepared.child(WHOLE));
    }

    Tasks.checkNotStopped();
    staging.checkHeld();
    prepared.renameTo(target.child(PENDING));
    try {
      target.child(PENDING).child(name).renameTo(target.child(name));
    } finally {
      recover(staging);
    }
    return new Published(target, addition);
  }

  private static Manifest manifest(
      PartSpec spec, List<DataFile> files, Counts counts, Provenance provenance) {
    return Manifest.of(
        new Dataset(spec.directory(), spec.format(), spec.schema(), files, List.of(), false),
        counts,
        provenance);
  }

  /** Finishes an append that was committed, and drops one that was not. */
  static void recover(Staging staging) throws IOException {
    Location target = staging.target();
    Location pending = target.child(PENDING);
    if (!target.status().map(Location.Entry::directory).orElse(false) || !pending.exists()) {
      return;
    }
    Manifest addition =
        Manifest.read(pending)
            .orElseThrow(
                () ->
                    new LadleException(
                        pending
                            + " has lost its manifest. Check the directory's rows, then remove"
                            + " it."));
    if (!pending.child(addition.files().get(0).name()).exists()) {
      Receipts.keep(target, addition);
      Location whole = pending.child(WHOLE).child(Manifest.FILE_NAME);
      if (!whole.parent().exists()) {
        target.child(Manifest.FILE_NAME).delete();
      } else if (whole.exists()) {
        target.child(Manifest.FILE_NAME).delete();
        whole.renameTo(target.child(Manifest.FILE_NAME));
      }
    }
    // Deleted in place, it could lose its file first and so look committed.
    Location spent = staging.scratch("spent").child(PENDING);
    pending.renameTo(spent);
    spent.delete();
  }
}
