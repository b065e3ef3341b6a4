package dev.ladle.cli.sync;

import dev.ladle.cli.options.RuleOptions;
import dev.ladle.merge.MergeRules;
import dev.ladle.run.UsageException;
import dev.ladle.sync.DeleteLimit;
import dev.ladle.sync.Policy;
import dev.ladle.sync.SyncRequest;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** How each night's rows meet the snapshot. */
final class PolicyOptions {
  /** {@code DELETE} is how {@code merge} spells {@code DROP}. */
  private enum Deletes {
    KEEP,
    DROP,
    DELETE,
    MARK
  }

  @Option(
      names = {"--deletes", "--when-missing"},
      paramLabel = "HOW",
      description =
          "Rows that are gone from MySQL: keep (the default), drop, or mark with the day in"
              + " deleted_dt.")
  private Deletes deletes = Deletes.KEEP;

  @Option(
      names = "--max-deleted",
      paramLabel = "N|P%",
      description = "The most rows that one night may lose (a fifth).")
  private @Nullable String maxDeleted;

  @Option(
      names = "--allow-discard",
      description =
          "Let --full start afresh without the history, marks or kept rows of the last snapshot.")
  private boolean allowDiscard;

  @Option(
      names = "--keep-dropped-shards",
      description = "Go on when a shard is gone, and keep its rows.")
  private boolean keepDroppedShards;

  @Mixin private RuleOptions rules;

  SyncRequest.OldRows oldRows() {
    return new SyncRequest.OldRows(allowDiscard, keepDroppedShards);
  }

  Policy policy() {
    if (maxDeleted != null && deletes == Deletes.KEEP) {
      throw new UsageException(
          "--max-deleted limits --deletes drop or mark. Give one of those, or leave it out.");
    }
    if (!rules.marks().isEmpty() && deletes != Deletes.MARK) {
      throw new UsageException(
          "--mark says how --deletes mark marks a row. Give that too, or leave it out.");
    }
    MergeRules.WhenMissing whenMissing =
        switch (deletes) {
          case KEEP -> MergeRules.WhenMissing.KEEP;
          case DROP, DELETE -> MergeRules.WhenMissing.DELETE;
          case MARK -> MergeRules.WhenMissing.MARK;
        };
    return new Policy(
        rules.columnRules(),
        whenMissing,
        maxDeleted == null ? DeleteLimit.DEFAULT : DeleteLimit.parse(maxDeleted),
        rules.marks(),
        rules.deleteWhen(),
        rules::tracking);
  }
}
