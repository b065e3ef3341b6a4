package dev.ladle.update;

import dev.ladle.partition.Claim;
import dev.ladle.partition.Counts;
import dev.ladle.partition.Dataset;
import dev.ladle.partition.Datasets;
import dev.ladle.partition.ForeignText;
import dev.ladle.partition.Manifest;
import dev.ladle.partition.Provenance;
import dev.ladle.partition.Staging;
import dev.ladle.run.LadleException;
import dev.ladle.run.Reporter;
import dev.ladle.run.UsageException;
import dev.ladle.storage.Location;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** The {@code update} and {@code delete} commands. */
public record EditJob(RowEdit edit, ForeignText text, Reporter reporter) {
  /** What happened, or would happen, to one partition. */
  public record Report(Location partition, Counts counts) {
    public boolean changes() {
      return counts.updated() + counts.deleted() > 0;
    }
  }

  /** Every partition is read before any is written, so a bad row or column changes nothing. */
  public List<Report> run(Location directory, boolean allPartitions, boolean dryRun)
      throws IOException {
    if (!directory.status().map(Location.Entry::directory).orElse(false)) {
      Staging.recoverIfInterrupted(directory, reporter);
      if (!directory.status().map(Location.Entry::directory).orElse(false)) {
        throw new LadleException(
            directory + " is not a directory. Name a partition, or a table with --all-partitions.");
      }
    }
    if (dryRun) {
      return count(directory, allPartitions);
    }
    if (!allPartitions) {
      try (Staging staging = Staging.beginBesideOthers(directory, reporter)) {
        Report counted = count(directory, false).get(0);
        return List.of(counted.changes() ? rewrite(staging) : counted);
      }
    }
    // A night that is merging onto the latest snapshot would carry the old rows forward.
    try (Claim table = Staging.claimTable(directory, reporter)) {
      List<Report> reports = new ArrayList<>();
      for (Report counted : count(directory, true)) {
        table.checkHeld();
        if (counted.changes()) {
          try (Staging staging = Staging.begin(counted.partition, reporter)) {
            reports.add(rewrite(staging));
          }
        } else {
          reports.add(counted);
        }
      }
      // It may hold the very rows that were to go.
      directory.child(Staging.UNFINISHED_LOAD).delete();
      return reports;
    }
  }

  private List<Report> count(Location directory, boolean allPartitions) throws IOException {
    List<Dataset> inputs = new ArrayList<>();
    List<Report> reports = new ArrayList<>();
    for (Location partition : partitions(directory, allPartitions)) {
      try {
        Dataset data = Datasets.open(partition, "The directory", text);
        inputs.add(data);
        reports.add(new Report(partition, edit.count(data)));
      } catch (LadleException e) {
        throw allPartitions && !(e instanceof UsageException)
            ? new LadleException("In " + partition + ": " + e.getMessage(), e)
            : e;
      }
    }
    text.warnIfUnused(inputs, reporter);
    return reports;
  }

  private static List<Location> partitions(Location directory, boolean all) throws IOException {
    List<Location.Entry> entries = Datasets.visibleEntries(directory);
    long directories = entries.stream().filter(Location.Entry::directory).count();
    if (all ? directories == 0 || directories < entries.size() : directories > 0) {
      throw new UsageException(
          directory
              + (all
                  ? " must hold partitions and nothing else. Name a table's directory, or leave out"
                      + " --all-partitions."
                  : " holds partitions. Name one, or add --all-partitions."));
    }
    return all
        ? entries.stream().map(entry -> directory.child(entry.name())).toList()
        : List.of(directory);
  }

  private Report rewrite(Staging staging) throws IOException {
    Instant startedAt = Instant.now();
    Location partition = staging.target();
    RowEdit.Result result =
        edit.apply(Datasets.open(partition, "The directory", text), staging.directory(), reporter);
    staging.keepJobReceipts();
    // The partition keeps its place in its table, and the record of the night that made it.
    staging.publish(
        Manifest.read(partition)
            .map(old -> Manifest.of(result.data(), old.counts(), old.provenance().editedNow()))
            .orElse(
                Manifest.of(
                    result.data(),
                    result.counts(),
                    Provenance.ofFiles(edit.command(), startedAt, List.of(partition)))));
    return new Report(partition, result.counts());
  }
}
