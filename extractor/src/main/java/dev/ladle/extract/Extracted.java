package dev.ladle.extract;

import dev.ladle.partition.Counts;
import dev.ladle.partition.Part;
import dev.ladle.partition.Provenance;
import dev.ladle.run.Reporter;
import dev.ladle.run.Words;
import java.util.List;

/** The files of a read, in the order of its splits. */
public record Extracted(List<Part> parts, long invalidDates, Provenance.Consistency consistency) {
  public long rows() {
    return parts.stream().mapToLong(part -> part.file().rows()).sum();
  }

  /** The counts of a partition that holds just these rows. */
  public Counts counts() {
    return new Counts(rows(), rows(), 0, 0, 0, invalidDates);
  }

  /** Tells of every value that was not kept exactly. */
  public void warn(Reporter reporter) {
    Part.warnOfValuesLikeNull(parts, reporter);
    if (invalidDates > 0) {
      reporter.warning(
          "Wrote NULL for "
              + Words.count(invalidDates, "zero or impossible date")
              + ", such as 0000-00-00 or 2024-02-31.");
    }
  }
}
