package dev.ladle.extract;

import dev.ladle.mapping.Losses;
import dev.ladle.partition.Counts;
import dev.ladle.partition.Part;
import dev.ladle.partition.Provenance;
import dev.ladle.run.Reporter;
import java.util.List;

/** The files of a read, in the order of its splits. */
public record Extracted(List<Part> parts, Losses losses, Provenance.Consistency consistency) {
  public long invalidDates() {
    return losses.allInvalidDates();
  }

  public long rows() {
    return parts.stream().mapToLong(part -> part.file().rows()).sum();
  }

  /** The counts of a partition that holds just these rows. */
  public Counts counts() {
    return new Counts(rows(), rows(), 0, 0, 0, invalidDates());
  }

  /** Tells of every value that was not kept exactly. */
  public void warn(Reporter reporter) {
    Part.warnOfValuesLikeNull(parts, reporter);
    losses.warn(reporter);
  }
}
