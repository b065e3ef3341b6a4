package dev.ladle.extractor.read;

import dev.ladle.common.model.Consistency;
import dev.ladle.common.run.Reporter;
import dev.ladle.extractor.schema.ValueLosses;
import dev.ladle.formats.dataset.Part;
import java.util.List;

/** The files of a read, in the order of its splits. */
public record ReadResult(List<Part> parts, ValueLosses losses, Consistency consistency) {
  public long invalidDates() {
    return losses.allInvalidDates();
  }

  public long rows() {
    return parts.stream().mapToLong(part -> part.file().rows()).sum();
  }

  /** Tells of every value that was not kept exactly. */
  public void warn(Reporter reporter) {
    Part.warnOfValuesLikeNull(parts, reporter);
    losses.warn(reporter);
  }
}
