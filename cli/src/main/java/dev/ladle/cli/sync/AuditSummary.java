package dev.ladle.cli.sync;

import dev.ladle.common.run.Words;
import dev.ladle.tables.manifest.Audit;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/**
 * What a run's audit did. The names of the components are JSON fields.
 *
 * @param checkedSince every row has been compared with the source, or read from it, since then
 */
record AuditSummary(long compared, long mended, long unmended, @Nullable String checkedSince) {
  static AuditSummary of(Audit audit) {
    return new AuditSummary(
        audit.compared(),
        audit.mended(),
        audit.unmended(),
        audit
            .since()
            .map(moment -> moment.truncatedTo(ChronoUnit.SECONDS).toString())
            .orElse(null));
  }

  String text() {
    return "compared "
        + Words.count(compared, "row")
        + ", mended "
        + Words.number(mended)
        + (unmended == 0 ? "" : ", and left " + Words.number(unmended));
  }
}
