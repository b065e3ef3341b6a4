package dev.ladle.tables;

import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Problem;
import dev.ladle.common.run.Words;
import dev.ladle.common.storage.Location;
import dev.ladle.formats.dataset.DataFile;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.MergeBase;
import dev.ladle.formats.registry.Formats;
import dev.ladle.tables.manifest.Manifest;
import dev.ladle.tables.manifest.Provenance;
import dev.ladle.tables.manifest.Replay;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A committed set of data files, with the manifest that describes them. */
public record Partition(Location location, Manifest manifest) {
  public Provenance provenance() {
    return manifest.provenance();
  }

  /** Returns its rows, after checking that the files are exactly those in the manifest. */
  public Dataset data() throws IOException {
    // A version that has only shared files has no directory.
    return dataAmong(
        manifest.files().stream().anyMatch(file -> file.shared() == null)
            ? location.list()
            : location.listIfPresent());
  }

  /** The same, for a caller that has just listed the directory. */
  public Dataset dataAmong(List<Location.Entry> entries) throws IOException {
    Map<String, Long> found = new TreeMap<>();
    entries.stream()
        .filter(Location.Entry::isVisible)
        .forEach(entry -> found.put(entry.name(), entry.bytes()));
    for (DataFile file : manifest.files()) {
      Long bytes =
          file.shared() == null
              ? found.remove(file.name())
              : file.in(location).status().map(Location.Entry::bytes).orElse(null);
      if (file.shared() != null && (bytes == null || bytes != file.bytes())) {
        throw new LadleException(
                "%s needs the data file %s, which %s.",
                location,
                file.in(location),
                bytes == null
                    ? "is missing"
                    : "has " + Words.count(bytes, "byte") + ", not " + Words.number(file.bytes()))
            .as(Problem.SHARED_FILE_DAMAGED);
      }
      if (bytes == null) {
        throw disagrees(file.name() + " is missing");
      }
      if (bytes != file.bytes()) {
        throw disagrees(
            file.name()
                + " has "
                + Words.count(bytes, "byte")
                + ", not "
                + Words.number(file.bytes()));
      }
    }
    if (!found.isEmpty()) {
      throw disagrees(found.keySet().iterator().next() + " is not listed there");
    }
    return new Dataset(
        location,
        manifest.format(),
        manifest.schema(),
        manifest.files(),
        manifest.sortedBy(),
        false);
  }

  private LadleException disagrees(String problem) {
    return new LadleException(
        "%s disagrees with its manifest: %s. Restore the files, or remove the partition and make it"
            + " again.",
        location, problem);
  }

  /** Returns its rows, with the rules under which they were merged. */
  public MergeBase base() throws IOException {
    return new MergeBase(data(), provenance().rules());
  }

  /**
   * Returns an increment's files of keys, but for those that an earlier release's edit has lost.
   */
  public List<Replay.Removal> removals() throws IOException {
    List<Replay.Removal> found = new ArrayList<>();
    Replay replay = provenance().replay();
    for (Replay.Removal removal : replay == null ? List.<Replay.Removal>of() : replay.removals()) {
      if (location.child(removal.file().name()).isFile()) {
        found.add(removal);
      }
    }
    return found;
  }

  public Dataset keys(Replay.Removal removal) {
    return Dataset.empty(
            location,
            Formats.DEFAULT.withInt96Zone(manifest.format().int96Zone()),
            new Schema(removal.columns()))
        .only(List.of(removal.file()));
  }
}
