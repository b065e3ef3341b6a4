package dev.ladle.cli.command;

import dev.ladle.common.run.Words;
import dev.ladle.formats.dataset.Counts;
import dev.ladle.tables.Partition;
import dev.ladle.tables.manifest.Manifest;
import dev.ladle.tables.manifest.Provenance;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** A partition that a run wrote. The names of the components are JSON fields that scripts read. */
public record PartitionSummary(
    String path,
    long rows,
    long bytes,
    int files,
    long read,
    long inserted,
    long updated,
    long unchanged,
    long deleted,
    long invalidDates,
    double seconds) {
  public static PartitionSummary of(Partition partition) {
    Manifest manifest = partition.manifest();
    Counts counts = manifest.counts();
    Provenance made = manifest.provenance();
    return new PartitionSummary(
        partition.location().toString(),
        manifest.rows(),
        manifest.bytes(),
        manifest.files().size(),
        counts.read(),
        counts.inserted(),
        counts.updated(),
        counts.unchanged(),
        counts.deleted(),
        counts.invalidDates(),
        Duration.between(made.startedAt(), made.finishedAt()).toMillis() / 1000.0);
  }

  /** Returns what became of the rows that were read. */
  public String changes() {
    return String.format(
        Locale.ROOT,
        "read %s in %.1f s: %,d inserted, %,d updated, %,d unchanged%s",
        Words.count(read, "row"),
        seconds,
        inserted,
        updated,
        unchanged,
        deleted == 0 ? "" : "; " + Words.number(deleted) + " deleted");
  }

  public String contents() {
    return Words.count(rows, "row") + ", " + Words.bytes(bytes) + " in " + path;
  }

  /** Returns the whole result of a command that writes one partition. */
  public Result asResult(String title) {
    return new Result(
        Result.SUCCESS,
        List.of(title + ": " + changes(), "  " + contents()),
        Map.of("target", this));
  }
}
