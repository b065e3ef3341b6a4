package dev.ladle.tables.directory;

import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Tasks;
import dev.ladle.common.storage.Location;
import dev.ladle.formats.dataset.DataFile;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.tables.Partition;
import dev.ladle.tables.PendingWrite;
import dev.ladle.tables.manifest.Manifest;
import dev.ladle.tables.manifest.Provenance;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Adds one file to a directory without touching the others, so that the file's arrival commits it.
 *
 * <p>The file first waits in a hidden directory of the target, beside the manifests that describe
 * it. After a crash, a file that has left it, or whose copy is in the target, was committed.
 *
 * @param extended the manifest that must list the new file too; null if the target will have none
 */
public record AppendingWrite(Staging staging, @Nullable Manifest extended) implements PendingWrite {
  private static final String PENDING = ".ladle-append";
  private static final String WHOLE = "whole";

  @Override
  public Location target() {
    return staging.target();
  }

  @Override
  public Optional<Partition> previous() {
    return Optional.empty();
  }

  @Override
  public Location directory() throws IOException {
    return staging.scratch("read");
  }

  @Override
  public Location scratch(String name) throws IOException {
    return staging.scratch(name);
  }

  /** The manifest lists the one new file, or none. */
  @Override
  public Partition commit(Manifest addition) throws IOException {
    Location target = target();
    if (addition.files().isEmpty()) {
      return new Partition(target, addition);
    }
    String name = addition.files().get(0).name();
    Location prepared =
        target.renamesAtomically() ? staging.scratch("append") : target.child(PENDING);
    directory().child(name).renameTo(prepared.child(name));

    if (extended != null) {
      List<DataFile> files = new ArrayList<>(extended.files());
      files.addAll(addition.files());
      Dataset whole = addition.layout().empty(target).only(files);
      Provenance provenance = addition.provenance().withMerging(extended.provenance().rules());
      prepared.child(WHOLE).makeDirectories();
      ManifestJson.write(Manifest.of(whole, addition.counts(), provenance), prepared.child(WHOLE));
    }
    ManifestJson.write(addition, prepared);
    Tasks.checkNotStopped();
    staging.checkHeld();
    if (target.renamesAtomically()) {
      prepared.renameTo(target.child(PENDING));
    }
    try {
      target.child(PENDING).child(name).renameTo(target.child(name));
    } finally {
      recover(staging);
    }
    return new Partition(target, addition);
  }

  /** Finishes an append that was committed, and drops one that was not. */
  public static void recover(Staging staging) throws IOException {
    Location target = staging.target();
    Location pending = target.child(PENDING);
    if (!target.isDirectory() || !pending.exists()) {
      return;
    }
    Optional<Manifest> addition = ManifestJson.read(pending);
    staging.checkHeld();
    if (target.renamesAtomically()) {
      Manifest found =
          addition.orElseThrow(
              () ->
                  new LadleException(
                      pending
                          + " has lost its manifest. Check the directory's rows, then remove it."));
      if (!fileOf(found, pending).exists()) {
        finish(found, target);
      }
      // If it were deleted in place, it could lose its file first and so look committed.
      Location spent = staging.scratch("spent").child(PENDING);
      pending.renameTo(spent);
      spent.delete();
    } else {
      if (addition.isPresent() && fileOf(addition.get(), target).exists()) {
        finish(addition.get(), target);
      }
      // The manifest is written last and deleted first, so without it there is nothing to finish.
      pending.child(Manifest.FILE_NAME).delete();
      pending.delete();
    }
  }

  private static Location fileOf(Manifest addition, Location directory) {
    return directory.child(addition.files().get(0).name());
  }

  private static void finish(Manifest addition, Location target) throws IOException {
    JobCommitLog.keep(target, addition);
    addition.format().writeIndex(fileOf(addition, target));
    Location manifest = target.child(Manifest.FILE_NAME);
    Location whole = target.child(PENDING).child(WHOLE).child(Manifest.FILE_NAME);
    if (!whole.parent().exists()) {
      manifest.delete();
    } else if (!target.renamesAtomically()) {
      whole.copyTo(manifest);
    } else if (whole.exists()) {
      manifest.delete();
      whole.renameTo(manifest);
    }
  }

  @Override
  public void close() {
    staging.close();
  }
}
