package dev.ladle.pipeline.files;

import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.RunContext;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Lock;
import dev.ladle.formats.dataset.Counts;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.ForeignText;
import dev.ladle.merger.update.RowEdit;
import dev.ladle.tables.Partition;
import dev.ladle.tables.Table;
import dev.ladle.tables.directory.Datasets;
import dev.ladle.tables.directory.DirectoryTable;
import dev.ladle.tables.directory.IcebergDirectory;
import dev.ladle.tables.directory.Staging;
import dev.ladle.tables.manifest.Manifest;
import dev.ladle.tables.manifest.Provenance;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** The {@code update} and {@code delete} commands. */
public record EditJob(RowEdit edit, ForeignText text, RunContext context) {
  /** What happened, or would happen, to one partition. */
  public record Report(Location partition, Counts counts) {
    public boolean changes() {
      return counts.updated() + counts.deleted() > 0;
    }
  }

  /** Every partition is read before any is written, so a bad row or column changes nothing. */
  public List<Report> run(Location directory, boolean allPartitions, boolean dryRun)
      throws IOException {
    IcebergDirectory.refuseAround(directory);
    if (!directory.isDirectory()) {
      Staging.recoverIfInterrupted(directory, context.reporter());
      if (!directory.isDirectory()) {
        throw new LadleException(
            directory + " is not a directory. Name a partition, or a table with --all-partitions.");
      }
    }
    if (dryRun) {
      return count(directory, allPartitions);
    }
    if (!allPartitions) {
      try (Staging staging = Staging.beginBesideOthers(directory, context.reporter())) {
        Report counted = count(directory, false).get(0);
        return List.of(counted.changes() ? rewrite(staging) : counted);
      }
    }
    // A night that is merging onto the latest snapshot would carry the old rows forward.
    Table stored = new DirectoryTable(directory);
    try (Lock table = stored.lock(context.reporter())) {
      List<Report> reports = new ArrayList<>();
      for (Report counted : count(directory, true)) {
        table.checkHeld();
        if (counted.changes()) {
          try (Staging staging = Staging.begin(counted.partition, context.reporter())) {
            reports.add(rewrite(staging));
          }
        } else {
          reports.add(counted);
        }
      }
      // An unfinished load may hold the rows that were to be removed.
      table.checkHeld();
      stored.loadDirectory().delete();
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
        reports.add(new Report(partition, edit.count(data, context)));
      } catch (LadleException e) {
        throw allPartitions && !(e instanceof UsageException)
            ? new LadleException("In " + partition + ": " + e.getMessage(), e).like(e)
            : e;
      }
    }
    text.warnIfUnused(inputs, context.reporter());
    return reports;
  }

  private static List<Location> partitions(Location directory, boolean all) throws IOException {
    List<Location.Entry> entries = directory.visibleEntries();
    long directories = entries.stream().filter(Location.Entry::directory).count();
    if (all ? directories == 0 || directories < entries.size() : directories > 0) {
      throw new UsageException(
          directory
              + (all
                  ? " must hold partitions and nothing else. Name a table's directory, or leave out"
                      + " --all-partitions."
                  : " holds partitions. Name one, or add --all-partitions."));
    }
    return all ? Datasets.partitionDirectories(directory) : List.of(directory);
  }

  private Report rewrite(Staging staging) throws IOException {
    Instant startedAt = Instant.now();
    Location partition = staging.target();
    RowEdit.Result result =
        edit.apply(Datasets.open(partition, "The directory", text), staging.directory(), context);
    staging.keepSideFiles();
    // The partition keeps its place in its table, and the record of the night that made it.
    staging.commit(
        staging
            .previous()
            .map(Partition::manifest)
            .map(old -> Manifest.of(result.data(), old.counts(), old.provenance().editedNow()))
            .orElse(
                Manifest.of(
                    result.data(),
                    result.counts(),
                    Provenance.ofFiles(edit.command(), startedAt, List.of(partition)))));
    return new Report(partition, result.counts());
  }
}
