package dev.ladle.tables.directory;

import dev.ladle.common.run.Reporter;
import dev.ladle.common.storage.Location;
import dev.ladle.tables.manifest.Manifest;
import dev.ladle.tables.manifest.Provenance;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/**
 * Tells whether a run of a saved job published. The target's manifest names the last run; a small
 * file for each job does so where there is no manifest, or another job has appended since.
 */
public final class JobCommitLog {
  private JobCommitLog() {}

  /** Returns a new name for a run of the job whose id is given. */
  public static String newRun(String jobId) {
    return jobId + "/" + UUID.randomUUID();
  }

  /** Returns the last value that the run published there, if it did. */
  public static Optional<String> lastValue(Location target, String run, Reporter reporter)
      throws IOException {
    try (Staging staging = Staging.begin(target, reporter)) {
      AppendingWrite.recover(staging);
      Optional<String> inManifest =
          ManifestJson.read(target)
              .map(manifest -> manifest.provenance().window())
              .filter(window -> run.equals(window.jobRun()))
              .map(Provenance.Window::nextLastValue);
      if (inManifest.isPresent() || !file(target, run).exists()) {
        return inManifest;
      }
      List<String> lines = file(target, run).readText().lines().toList();
      return lines.size() == 2 && lines.get(0).equals(run)
          ? Optional.of(lines.get(1))
          : Optional.empty();
    }
  }

  public static void keep(Location target, Manifest manifest) throws IOException {
    Provenance.Window window = manifest.provenance().window();
    if (window != null && window.jobRun() != null && window.nextLastValue() != null) {
      file(target, window.jobRun())
          .writeText(window.jobRun() + "\n" + window.nextLastValue() + "\n");
    }
  }

  private static Location file(Location target, String run) {
    return target.child(Staging.JOB_COMMIT_LOG + run.replaceFirst("/.*", ""));
  }
}
