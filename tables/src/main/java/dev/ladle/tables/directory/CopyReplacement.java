package dev.ladle.tables.directory;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Tasks;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Lock;
import dev.ladle.tables.Partition;
import dev.ladle.tables.manifest.Manifest;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Replaces without a rename. A small file in the target names the finished directory; from then on,
 * whoever holds the lock goes on copying until the target has it all.
 *
 * <p>A run that sleeps past its lease must not harm its successor's partition. So a name that the
 * successor may use is only ever written by a copy from this run's directory, which the successor
 * removes first.
 *
 * @param catalog is shown the finished directory while the target is incomplete, and then the
 *     target; null if there is none
 */
record CopyReplacement(
    Location target, Lock lock, @Nullable Consumer<Partition> catalog, Reporter reporter)
    implements Replacement {
  private static final String INTENT = "_ladle_publishing";
  private static final String REMOVAL = "remove";

  private static final String BLANK = "blank";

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
  public boolean publish(Location staging, Partition files) throws IOException {
    intend(staging);
    lock.checkHeld();
    copy(staging, files);
    end(staging, false);
    return true;
  }

  @Override
  public void remove(Location staging) throws IOException {
    staging.child(REMOVAL).writeText("");
    intend(staging);
    finish(staging);
  }

  private void intend(Location staging) throws IOException {
    byte[] name = staging.name().getBytes(UTF_8);
    staging.child(INTENT).write(name);
    lock.checkHeld();
    staging.child(INTENT).sized(name.length).copyTo(target.child(INTENT));
  }

  private Optional<Location> intended() throws IOException {
    return target.child(INTENT).readTextIfPresent().map(target.parent()::child);
  }

  @Override
  public void recover() throws IOException {
    String prefix = Staging.hidden(target, "new-").name();
    Location staging = intended().orElse(null);
    if (staging != null) {
      if (staging.name().startsWith(prefix)
          && (staging.child(REMOVAL).exists()
              || filesIn(staging).child(Manifest.FILE_NAME).exists())) {
        finish(staging);
        reporter.notice("Finished changing " + target + ", which an interrupted run had begun.");
      } else {
        dropIntent(staging);
      }
    }
    for (Location.Entry entry :
        catalog == null ? List.<Location.Entry>of() : target.parent().list()) {
      if (entry.name().startsWith(prefix)) {
        showTarget(target.parent().child(entry.name()));
      }
    }
    Staging.hidden(target, "new-").abortUploads(lock);
  }

  /** Its files are gone, which does no harm if the target was not touched yet. */
  private void dropIntent(Location staging) throws IOException {
    List<Location.Entry> entries = target.list();
    if (entries.size() > 1 && isUnfinished(entries)) {
      throw new LadleException(
          "An interrupted run was copying %s to %s, and those files are gone. Remove that"
              + " partition, and make it again.",
          staging, target);
    }
    lock.checkHeld();
    target.child(INTENT).deleteFile();
  }

  private void finish(Location staging) throws IOException {
    Location files = filesIn(staging);
    Partition finished =
        staging.child(REMOVAL).exists() ? null : Datasets.partitionAt(files).orElse(null);
    lock.checkHeld();
    if (finished == null) {
      if (!staging.child(REMOVAL).exists()) {
        throw new NoSuchFileException(files.toString());
      }
      clear(staging, List.of());
    } else if (!holds(files)) {
      copy(staging, finished);
    }
    end(staging, finished == null);
  }

  private void copy(Location staging, Partition finished) throws IOException {
    Location files = finished.location();
    List<Location.Entry> entries = files.list();
    finished.dataAmong(entries);
    // A successor may have begun to remove the directory, if this run has slept.
    List<String> names = entries.stream().map(Location.Entry::name).toList();
    List<String> last =
        Stream.concat(Stream.of(Manifest.FILE_NAME), MARKERS.stream())
            .filter(names::contains)
            .toList();
    if (last.size() < 2 || !last.contains(Manifest.FILE_NAME)) {
      throw new NoSuchFileException(files.toString());
    }
    if (catalog != null) {
      staging.child(SHOWN).writeText("");
      catalog.accept(finished);
    }
    clear(staging, names);
    Map<Integer, List<Location.Entry>> steps =
        entries.stream()
            .collect(groupingBy(entry -> last.indexOf(entry.name()), TreeMap::new, toList()));
    for (List<Location.Entry> step : steps.values()) {
      Tasks.run(
          step,
          COPIES_AT_ONCE,
          entry -> {
            files.child(entry.name()).sized(entry.bytes()).copyTo(target.child(entry.name()));
            return entry;
          });
    }
  }

  private void end(Location staging, boolean removed) throws IOException {
    lock.checkHeld();
    target.child(INTENT).deleteFile();
    if (removed && target.list().isEmpty()) {
      // Hive and Hadoop leave an empty object that stands for the directory.
      target.deleteEmpty();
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
  private void clear(Location staging, List<String> coming) throws IOException {
    List<Location.Entry> entries =
        target.list().stream()
            .filter(entry -> !entry.name().equals(INTENT))
            .sorted(Comparator.comparing(entry -> !MARKERS.contains(entry.name())))
            .toList();
    if (!entries.isEmpty()) {
      staging.child(BLANK).writeText("");
    }
    for (Location.Entry entry : entries) {
      lock.checkHeld();
      if (MARKERS.contains(entry.name())) {
        removeMarker(entry.name());
      } else if (!coming.contains(entry.name()) || entry.directory()) {
        target.child(entry.name()).delete();
      } else if (entry.isVisible()) {
        staging.child(BLANK).copyTo(target.child(entry.name()));
      }
    }
  }

  /** Every version has this name, so a run that turns out to have slept puts it back. */
  private void removeMarker(String name) throws IOException {
    target.child(name).delete();
    try {
      lock.checkHeld();
    } catch (LadleException takenOver) {
      if (intended().isEmpty()
          && Datasets.partitionAt(target)
              .filter(found -> Staging.markerOf(found.manifest()).equals(name))
              .isPresent()) {
        target.child(name).writeText("");
      }
      throw takenOver;
    }
  }

  private void showTarget(Location staging) throws IOException {
    if (catalog != null && staging.child(SHOWN).isFile()) {
      Datasets.partitionAt(target).ifPresent(catalog);
      staging.child(SHOWN).deleteFile();
    }
  }

  @Override
  public boolean needs(Location staging) throws IOException {
    return intended().equals(Optional.of(staging)) || staging.child(SHOWN).isFile();
  }
}
