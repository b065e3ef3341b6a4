package dev.ladle.cli.sync;

import dev.ladle.pipeline.plan.Gates;
import dev.ladle.pipeline.source.AuditShare;
import dev.ladle.pipeline.source.DeleteLimit;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** What a period must pass before it is published. */
final class GateOptions {
  @Option(
      names = "--assert",
      paramLabel = "SQL",
      description = "Publish only if no new or changed row makes this false, as in 'amount >= 0'.")
  private List<String> assertions = new ArrayList<>();

  @Option(
      names = "--max-changed",
      paramLabel = "N|P%",
      description = "Publish only if no more rows than this are inserted, updated or deleted.")
  private @Nullable String maxChanged;

  @Option(
      names = "--verify-first",
      description = "Publish only if the new partition agrees with the source.")
  private boolean verifyFirst;

  @Option(
      names = "--audit",
      paramLabel = "N|P%|off",
      description =
          "How many rows each day compares with the source and mends (1,000,000 or a thirtieth,"
              + " whichever is more).")
  private @Nullable String audit;

  AuditShare audit() {
    return audit == null ? AuditShare.DEFAULT : AuditShare.parse(audit);
  }

  Gates gates() {
    return new Gates(
        assertions,
        maxChanged == null ? null : DeleteLimit.parse(maxChanged, "--max-changed"),
        verifyFirst);
  }
}
