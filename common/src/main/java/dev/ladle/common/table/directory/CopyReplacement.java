package dev.ladle.common.table.directory;

import dev.ladle.common.manifest.Manifest;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Tasks;
import dev.ladle.common.storage.Location;
import dev.ladle.common.table.Partition;
import java.io.IOException;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Replaces without a rename. A small file in the target names the finished directory; from then on,
 * whoever holds the lock goes on copying until the target has it all.
 *
 * @param catalog is shown the finished directory while the target is incomplete, and then the
 *     target; null if there is none
 */
record CopyReplacement(Location target, @Nullable Consumer<Partition> catalog, Reporter reporter)
    implements Replacement {
  private static final String INTENT = "_ladle_publishing";
  private static final String REMOVAL = "remove";

  /** In a run's hidden directory, this says that a catalog may point there. */
  private static final String SHOWN = "shown";

  private static final int COPIES_AT_ONCE = 8;
  private static final List<String> MARKERS = List.of(Staging.SUCCESS, Staging.OPEN);

  /** True if these are the entries of a partition that is only partly there. */
  static boolean isUnfinished(List<Location.Entry> entries) {
    List<String> names = entries.stream().map(Location.Entry::name).toList();
    return names.contains(INTENT) && Collections.disjoint(names, MARKERS);
  }

  // Hive passes over a location whose own name is hidden.
  @Override
  public Location filesIn(Location staging) {
    return staging.child("files");
  }

  @Override
  public void publish(Location staging) throws IOException {
    target.child(INTENT).writeText(staging.name());
    finish(staging);
  }

  @Override
  public void remove(Location staging) throws IOException {
    staging.child(REMOVAL).writeText("");
    publish(staging);
  }

  private Optional<Location> intended() throws IOException {
    return target.child(INTENT).exists()
        ? Optional.of(target.parent().child(target.child(INTENT).readText()))
        : Optional.empty();
  }

  @Override
  public void recover() throws IOException {
    String prefix = Staging.hidden(target, "new-").name();
    Location staging = intended().orElse(null);
    if (staging != null) {
      if (!staging.name().startsWith(prefix)
          || !(staging.child(REMOVAL).exists()
              || filesIn(staging).child(Manifest.FILE_NAME).exists())) {
        throw new LadleException(
            "An interrupted run was copying %s to %s, and those files are gone. Remove that"
                + " partition, and make it again.",
            staging, target);
      }
      finish(staging);
      reporter.notice("Finished changing " + target + ", which an interrupted run had begun.");
    }
    for (Location.Entry entry :
        catalog == null ? List.<Location.Entry>of() : target.parent().list()) {
      if (entry.name().startsWith(prefix)) {
        showTarget(target.parent().child(entry.name()));
      }
    }
    Staging.hidden(target, "new-").abortUploads();
  }

  private void finish(Location staging) throws IOException {
    Location files = filesIn(staging);
    Partition finished =
        staging.child(REMOVAL).exists() ? null : Datasets.partitionAt(files).orElseThrow();
    if (finished == null) {
      clear();
    } else if (!holds(files)) {
      finished.data();
      if (catalog != null) {
        staging.child(SHOWN).writeText("");
        catalog.accept(finished);
      }
      clear();
      List<String> names = files.list().stream().map(Location.Entry::name).toList();
      List<String> last =
          Stream.concat(Stream.of(Manifest.FILE_NAME), MARKERS.stream())
              .filter(names::contains)
              .toList();
      for (List<String> step :
          List.of(
              names.stream().filter(name -> !last.contains(name)).toList(),
              last.subList(0, 1),
              last.subList(1, last.size()))) {
        Tasks.run(
            step,
            COPIES_AT_ONCE,
            name -> {
              files.child(name).copyTo(target.child(name));
              return name;
            });
      }
    }
    target.child(INTENT).delete();
    if (finished == null) {
      // Hive and Hadoop leave an empty object that stands for the directory.
      target.delete();
    }
    showTarget(staging);
  }

  private boolean holds(Location files) throws IOException {
    Location manifest = target.child(Manifest.FILE_NAME);
    return manifest.exists()
        && !isUnfinished(target.list())
        && manifest.readText().equals(files.child(Manifest.FILE_NAME).readText());
  }

  /**
   * The markers go first and the old files before any new one comes, so no reader sees a row twice.
   */
  private void clear() throws IOException {
    List<String> names =
        target.list().stream()
            .map(Location.Entry::name)
            .filter(name -> !name.equals(INTENT))
            .sorted(Comparator.comparing(name -> !MARKERS.contains(name)))
            .toList();
    for (String name : names) {
      target.child(name).delete();
    }
  }

  private void showTarget(Location staging) throws IOException {
    if (catalog != null && staging.child(SHOWN).exists()) {
      Datasets.partitionAt(target).ifPresent(catalog);
      staging.child(SHOWN).delete();
    }
  }

  @Override
  public boolean needs(Location staging) throws IOException {
    return intended().equals(Optional.of(staging)) || staging.child(SHOWN).exists();
  }
}
